// Where each node goes on the map: levels of switches from the top down, and each leaf above a block of its hosts.

class Layout {
  /** @param {FabricJson} fabric */
  constructor(fabric) {
    this.names = fabric.names;
    this.switches = new Set(fabric.switches);
    /** @type {{port: number, peer: number, peerPort: number}[][]} */
    this.ports = fabric.names.map(() => []);
    for (let at = 0; at < fabric.cables.length; at += 4) {
      const [a, aPort, b, bPort] = fabric.cables.slice(at, at + 4);
      this.ports[a].push({ port: aPort, peer: b, peerPort: bPort });
      this.ports[b].push({ port: bPort, peer: a, peerPort: aPort });
    }
    for (const ports of this.ports) {
      ports.sort((one, other) => one.port - other.port);
    }
    this.blocks = this.hostsByLeaf();
    this.levels = this.upperLevels();
    this.x = new Float32Array(this.names.length);
    this.y = new Float32Array(this.names.length);
    this.cell = 0;
    this.height = 0;
    this.wrapped = false;
  }

  /** Hosts without a switch are under the leaf -1. */
  hostsByLeaf() {
    /** @type {Map<number, number[]>} */
    const blocks = new Map();
    this.names.forEach((_, host) => {
      if (!this.switches.has(host)) {
        const leaf = this.ports[host].find((end) => this.switches.has(end.peer))?.peer ?? -1;
        blocks.set(leaf, [...(blocks.get(leaf) ?? []), host]);
      }
    });
    return blocks;
  }

  upperLevels() {
    const placed = new Set(this.blocks.keys());
    const levels = [];
    for (let level = [...placed].filter((leaf) => leaf >= 0); level.length > 0; ) {
      const above = level.flatMap((node) => this.ports[node].map((end) => end.peer));
      level = [...new Set(above)].filter((node) => this.switches.has(node) && !placed.has(node)).sort((a, b) => a - b);
      for (const node of level) {
        placed.add(node);
      }
      levels.unshift(level);
    }
    return [[...this.switches].filter((node) => !placed.has(node)), ...levels].filter((level) => level.length > 0);
  }

  /**
   * Chooses the largest cell size with which the map is no taller than a screen.
   * @param {number} width
   */
  fit(width) {
    for (this.cell = 28; this.place(width) > 620 && this.cell > 3; ) {
      this.cell--;
    }
  }

  /** @param {number} width */
  place(width) {
    const cell = this.cell;
    const across = Math.floor(width / cell);
    const most = Math.max(...[...this.blocks.values()].map((hosts) => hosts.length));
    const rows = Math.min(
      most,
      Math.max(Math.ceil(Math.sqrt(most)), Math.min(20, Math.ceil((most * this.blocks.size) / across) * 2)),
    );
    const columns = Math.ceil(most / rows);
    const slot = columns > 1 ? columns + 1 : 1;
    const perBand = Math.max(1, Math.floor(across / slot));
    this.wrapped = this.blocks.size > perBand || this.levels.some((level) => level.length > across);
    const gap = this.wrapped ? Math.max(10, cell) : 56;
    let top = 2;
    for (const level of this.levels) {
      top +=
        this.spread(level.length, across, width, (index, x, line) => this.put(level[index], x, top + line * cell)) *
          cell +
        gap;
    }
    const blocks = [...this.blocks];
    const band = (Math.ceil(most / columns) + 1.6) * cell;
    const bands = this.spread(blocks.length, perBand, width, (index, x, line) => {
      const [leaf, hosts] = blocks[index];
      this.put(leaf, x, top + line * band);
      hosts.forEach((host, at) => {
        this.put(
          host,
          x + ((at % columns) - (columns - 1) / 2) * cell,
          top + line * band + (1.2 + Math.floor(at / columns)) * cell,
        );
      });
    });
    this.height = top + bands * band;
    return this.height;
  }

  /**
   * Shares items out evenly over as few lines as hold them, and returns how many those are.
   * @param {number} count
   * @param {number} perLine
   * @param {number} width
   * @param {(index: number, x: number, line: number) => void} put
   */
  spread(count, perLine, width, put) {
    const lines = Math.ceil(count / perLine);
    const each = Math.ceil(count / lines);
    for (let index = 0; index < count; index++) {
      put(index, (((index % each) + 0.5) * width) / each, Math.floor(index / each));
    }
    return lines;
  }

  /**
   * @param {number} node
   * @param {number} x
   * @param {number} top
   */
  put(node, x, top) {
    if (node >= 0) {
      this.x[node] = x;
      this.y[node] = top + this.cell / 2;
    }
  }

  /**
   * The node under a point, or -1.
   * @param {number} x
   * @param {number} y
   */
  nodeAt(x, y) {
    return this.names.findIndex(
      (_, node) => Math.abs(this.x[node] - x) <= this.cell / 2 && Math.abs(this.y[node] - y) <= this.cell / 2,
    );
  }
}
