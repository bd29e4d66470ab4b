// Where each node goes on the map: levels of switches from the top down, and then the hosts in blocks. A block holds the
// hosts of one leaf, which stands above it, or in a fabric of machines with several adapters those of one machine.

/** @typedef {{port: number, peer: number, peerPort: number}} Plug */
/** @typedef {{leaf: number, machine: string, hosts: number[]}} Block `leaf` is -1 if no switch stands above it. */

class Layout {
  static TALLEST = 560;
  static TALLEST_WITH_LARGE_CELLS = 360;

  /** @param {FabricJson} fabric */
  constructor(fabric) {
    this.names = fabric.names;
    this.switches = new Set(fabric.switches);
    /** @type {Plug[][]} */
    this.ports = fabric.names.map(() => []);
    for (let at = 0; at < fabric.cables.length; at += 4) {
      const [a, aPort, b, bPort] = fabric.cables.slice(at, at + 4);
      this.ports[a].push({ port: aPort, peer: b, peerPort: bPort });
      this.ports[b].push({ port: bPort, peer: a, peerPort: aPort });
    }
    for (const ports of this.ports) {
      ports.sort((one, other) => one.port - other.port);
    }
    const hosts = [...this.names.keys()].filter((node) => !this.switches.has(node));
    /** The adapters of each machine, by its name. */
    this.machines = Layout.grouped(hosts, (host) => this.machineOf(host));
    this.joined = this.machines.size < hosts.length;
    const inSwitches = new Set(fabric.aggregation_nodes);
    const leaves = this.leavesOf(hosts.filter((host) => !inSwitches.has(host)));
    /** @type {Block[]} */
    this.blocks = this.joined
      ? [...this.machines].map(([machine, adapters]) => ({ leaf: -1, machine, hosts: adapters }))
      : this.blocksUnder(leaves, hosts);
    this.levels = [...this.levelsAbove(leaves), ...(this.joined ? [[...leaves].sort((a, b) => a - b)] : [])].filter(
      (level) => level.length > 0,
    );
    this.x = new Float32Array(this.names.length);
    this.y = new Float32Array(this.names.length);
    this.cell = 0;
    this.height = 0;
    /** Whether a level takes several lines, so that its cables would be a tangle. */
    this.wrapped = false;
    /** Whether all hosts stand in one line, so that there is room for their cables. */
    this.inOneLine = false;
  }

  /**
   * @template K
   * @param {number[]} nodes
   * @param {(node: number) => K} keyOf
   */
  static grouped(nodes, keyOf) {
    /** @type {Map<K, number[]>} */
    const groups = new Map();
    for (const node of nodes) {
      const key = keyOf(node);
      (groups.get(key) ?? groups.set(key, []).get(key))?.push(node);
    }
    return groups;
  }

  /**
   * An adapter of a machine that has several is named MACHINE/DEVICE.
   * @param {number} node
   */
  machineOf(node) {
    return this.names[node].split("/")[0];
  }

  /**
   * Returns the adapters of a node's machine, or for a switch just the switch.
   * @param {number} node
   */
  siblingsOf(node) {
    return this.machines.get(this.machineOf(node)) ?? [node];
  }

  /** @param {number} host */
  switchOf(host) {
    return this.ports[host].find((end) => this.switches.has(end.peer))?.peer ?? -1;
  }

  /**
   * Returns the switches that have hosts. A spine may have a few too, but it is cabled to leaves that have far more.
   * @param {number[]} hosts
   */
  leavesOf(hosts) {
    const bySwitch = Layout.grouped(hosts, (host) => this.switchOf(host));
    const hostsOn = (/** @type {number} */ node) => bySwitch.get(node)?.length ?? 0;
    const isSpine = (/** @type {number} */ node) =>
      this.ports[node].filter((end) => hostsOn(end.peer) > 2 * hostsOn(node)).length > hostsOn(node);
    return new Set([...bySwitch.keys()].filter((node) => node >= 0 && !isSpine(node)));
  }

  /**
   * @param {Set<number>} leaves
   * @param {number[]} hosts
   */
  blocksUnder(leaves, hosts) {
    const byLeaf = Layout.grouped(hosts, (host) => (leaves.has(this.switchOf(host)) ? this.switchOf(host) : -1));
    const others = byLeaf.get(-1) ?? [];
    byLeaf.delete(-1);
    const blocks = [...byLeaf].map(([leaf, members]) => ({ leaf, machine: "", hosts: members }));
    const size = Math.max(2, ...blocks.map((block) => block.hosts.length));
    for (let at = 0; at < others.length; at += size) {
      blocks.push({ leaf: -1, machine: "", hosts: others.slice(at, at + size) });
    }
    return blocks;
  }

  /** @param {Set<number>} leaves */
  levelsAbove(leaves) {
    const placed = new Set(leaves);
    const levels = [];
    for (let level = [...leaves]; level.length > 0; ) {
      const above = level.flatMap((node) => this.ports[node].map((end) => end.peer));
      level = [...new Set(above)].filter((node) => this.switches.has(node) && !placed.has(node)).sort((a, b) => a - b);
      for (const node of level) {
        placed.add(node);
      }
      levels.unshift(level);
    }
    return [[...this.switches].filter((node) => !placed.has(node)), ...levels];
  }

  /**
   * Chooses the largest cell size with which the map fits a screen. Somewhat smaller cells are worth it if no level then
   * has to wrap.
   * @param {number} width
   */
  fit(width) {
    for (const mayWrap of [false, true]) {
      for (this.cell = mayWrap ? 28 : 44; this.cell >= (mayWrap ? 3 : 9); this.cell--) {
        this.place(width);
        if (
          this.height <= (this.cell > 26 ? Layout.TALLEST_WITH_LARGE_CELLS : Layout.TALLEST) &&
          (mayWrap || !this.wrapped)
        ) {
          return;
        }
      }
    }
    this.cell++;
  }

  /** @param {number} width */
  place(width) {
    const { cell, blocks } = this;
    const across = Math.max(1, Math.floor(width / cell));
    const most = Math.max(1, ...blocks.map((block) => block.hosts.length));
    const roomy = Math.floor(across / blocks.length) - 1;
    const narrowest = this.joined ? Math.ceil(Math.sqrt(most)) : Math.ceil(most / 20);
    const rows = Math.ceil(most / Math.min(most, Math.max(roomy, narrowest)));
    const columns = Math.ceil(most / rows);
    const perBand = Math.max(1, Math.floor(across / (columns > 1 || this.joined ? columns + 0.6 : 1)));
    this.wrapped = (blocks.length > perBand && !this.joined) || this.levels.some((level) => level.length > across);
    this.inOneLine = rows === 1 && blocks.length <= perBand;
    const gap = this.wrapped ? Math.max(8, cell) : 48;
    let top = 2;
    for (const level of this.levels) {
      const lines = Layout.spread(level.length, across, width, (index, x, line) =>
        this.put(level[index], x, top + line * cell),
      );
      top += lines * cell + gap;
    }
    const head = this.joined ? Math.min(16, cell) : cell + (this.inOneLine ? gap : cell / 5);
    const band = head + (rows + 0.4) * cell;
    const bands = Layout.spread(blocks.length, perBand, width, (index, x, line) => {
      const { leaf, hosts } = blocks[index];
      const wide = Math.min(columns, hosts.length);
      this.put(leaf, x, top + line * band);
      hosts.forEach((host, at) => {
        this.put(
          host,
          x + ((at % wide) - (wide - 1) / 2) * cell,
          top + line * band + head + Math.floor(at / wide) * cell,
        );
      });
    });
    this.height = top + bands * band;
  }

  /**
   * Shares items out evenly over as few lines as hold them, and returns how many those are.
   * @param {number} count
   * @param {number} perLine
   * @param {number} width
   * @param {(index: number, x: number, line: number) => void} put
   */
  static spread(count, perLine, width, put) {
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

  /**
   * Returns how far a point is from a cable's line.
   * @param {Cable} cable
   * @param {number} x
   * @param {number} y
   */
  distance({ node, peer }, x, y) {
    const [dx, dy] = [this.x[peer] - this.x[node], this.y[peer] - this.y[node]];
    const along = ((x - this.x[node]) * dx + (y - this.y[node]) * dy) / (dx * dx + dy * dy || 1);
    const share = Math.max(0, Math.min(1, along));
    return Math.hypot(this.x[node] + share * dx - x, this.y[node] + share * dy - y);
  }
}
