// The fabric on a canvas: a cell for each node, shaded by its load unless something is wrong with it.

/** @typedef {Plug & {node: number}} Cable */

/**
 * What shades the nodes. The lists are by node.
 * @typedef {object} Shades
 * @property {number[]} load
 * @property {number[]} troubles
 * @property {string} period the time that they are of, in words
 * @property {{load: number[], troubles: number[]} | null} peaks for one moment of a run, the most that a host and a switch
 *   had at any moment, so that moments can be compared
 */

const TROUBLE = {
  down: { colour: "#d62f2f", label: "link down" },
  inactive: { colour: "#f0a020", label: "not active yet" },
  held: { colour: "#8e44ad", label: "under another fault" },
};

const FAILURE_DOT = "#e8590c";

class FabricMap {
  /** More cables than this are a grey wash, so they are drawn only when selected or down. */
  static MOST_CABLES = 1500;

  /**
   * @param {FabricJson} fabric
   * @param {(node: number, port: number) => void} onSelect the port is 0 unless a cable was clicked
   */
  constructor(fabric, onSelect) {
    this.layout = new Layout(fabric);
    this.managers = new Set(fabric.managers);
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
    this.selected = { node: -1, port: 0 };
    this.width = 0;
    this.byLoad = true;
    /** @type {Shades} */
    this.shades = { load: [], troubles: [], period: "", peaks: null };
    /** @type {Map<number, Span[]>} */
    this.spans = new Map();
    this.allCables = [...fabric.names.keys()]
      .flatMap((node) => this.cablesOf(node))
      .filter((end) => end.peer > end.node);
    /** @type {Cable[]} */
    this.drawnCables = [];
    this.canvas.onclick = (event) => {
      const hit = this.hit(event.offsetX, event.offsetY);
      if (hit) {
        onSelect(hit.node, hit.port);
      }
    };
    this.canvas.onmousemove = (event) => this.hint(event.offsetX, event.offsetY);
    this.canvas.onmouseleave = () => this.hint(-100, -100);
  }

  /**
   * @param {Span[]} spans
   * @param {number} time
   * @param {Shades} shades
   * @param {boolean} byLoad
   */
  show(spans, time, shades, byLoad) {
    this.shades = shades;
    this.byLoad = byLoad;
    this.spans = new Map();
    for (const span of spans.filter(([, , , from, until]) => from <= time && (until < 0 || time < until))) {
      this.spans.set(span[0], [...(this.spans.get(span[0]) ?? []), span]);
    }
    this.draw();
  }

  /**
   * The state of a port that is not active, or for port 0 the fault that holds the node.
   * @param {number} node
   * @param {number} port
   */
  stateOf(node, port) {
    return this.spans.get(node)?.find((span) => span[1] === port)?.[2];
  }

  /**
   * @param {number} node
   * @returns {Cable[]}
   */
  cablesOf(node) {
    return (this.layout.ports[node] ?? []).map((end) => ({ node, ...end }));
  }

  /** @param {number} node */
  amountsOf(node) {
    const troubles = counted(this.shades.troubles[node] ?? 0, "failure or drop", "failures and drops");
    return `${bitRate(this.shades.load[node] ?? 0)} sent, ${troubles}`;
  }

  draw() {
    const { layout, canvas } = this;
    if (canvas.clientWidth !== this.width) {
      this.width = canvas.clientWidth;
      layout.fit(this.width);
    }
    canvas.width = this.width * devicePixelRatio;
    canvas.height = layout.height * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.font = `${layout.cell < 32 ? 9 : 11}px system-ui, sans-serif`;
    if (layout.joined) {
      this.drawMachines(pen);
    }
    this.drawCables(pen);
    const tops = [this.topOf(false), this.topOf(true)];
    const named = [this.namesFit(pen, false), this.namesFit(pen, true)];
    layout.names.forEach((_, node) => {
      const kind = layout.switches.has(node) ? 1 : 0;
      this.drawNode(pen, node, tops[kind], named[kind]);
    });
    if (this.selected.node >= 0 && this.selected.port === 0) {
      const size = Math.max(layout.cell, 11);
      pen.strokeStyle = "#000";
      pen.lineWidth = 2;
      pen.strokeRect(layout.x[this.selected.node] - size / 2, layout.y[this.selected.node] - size / 2, size, size);
    }
    this.legend(tops);
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawCables(pen) {
    const { layout, selected } = this;
    const isTrunk = (/** @type {Cable} */ end) => layout.switches.has(end.node) && layout.switches.has(end.peer);
    const shown = this.allCables.filter((end) => layout.inOneLine || isTrunk(end));
    const plain = layout.wrapped || shown.length > FabricMap.MOST_CABLES ? [] : shown;
    const down = shown.filter((end) => this.stateOf(end.node, end.port) === "DOWN").slice(0, FabricMap.MOST_CABLES);
    const chosen =
      selected.port > 0
        ? this.cablesOf(selected.node).filter((end) => end.port === selected.port)
        : (selected.node < 0 ? [] : layout.siblingsOf(selected.node)).flatMap((node) => this.cablesOf(node));
    this.drawLines(pen, plain, plain.length > 100 ? "#d5dbe3" : "#aab4c0", 1);
    this.drawLines(pen, chosen, "#17212e", selected.port > 0 ? 4 : 1);
    this.drawLines(pen, down, TROUBLE.down.colour, 2);
    this.drawnCables = [...chosen, ...down, ...plain];
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Cable[]} cables
   * @param {string} colour
   * @param {number} width
   */
  drawLines(pen, cables, colour, width) {
    pen.beginPath();
    for (const { node, peer } of cables) {
      pen.moveTo(this.layout.x[node], this.layout.y[node]);
      pen.lineTo(this.layout.x[peer], this.layout.y[peer]);
    }
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }

  /**
   * Draws a frame around the adapters of each machine, with its name if there is room.
   * @param {CanvasRenderingContext2D} pen
   */
  drawMachines(pen) {
    const { x, y, cell, blocks } = this.layout;
    const label = cell >= 12 ? 13 : 0;
    pen.lineWidth = 1;
    pen.strokeStyle = "#aab4c0";
    for (const { machine, hosts } of blocks) {
      const left = x[hosts[0]] - cell / 2 - 1;
      const top = y[hosts[0]] - cell / 2 - 1 - label;
      const width = Math.max(...hosts.map((host) => x[host])) + cell / 2 + 1 - left;
      const height = y[hosts[hosts.length - 1]] + cell / 2 + 1 - top;
      pen.fillStyle = "#f3f5f8";
      pen.fillRect(left, top, width, height);
      pen.strokeRect(left, top, width, height);
      if (label > 0) {
        pen.fillStyle = "#1c2530";
        pen.fillText(machine, left + width / 2, top + 8, width);
      }
    }
  }

  /**
   * Returns the value that gets the darkest shade. Switches have their own, as each carries many hosts' traffic. The
   * subnet managers and the busiest hundredth are left out, because they would make all the others pale.
   * @param {boolean} switches
   */
  topOf(switches) {
    const measure = this.byLoad ? "load" : "troubles";
    const values = this.shades[measure]
      .filter((value, node) => value > 0 && this.layout.switches.has(node) === switches && !this.managers.has(node))
      .sort((one, other) => other - one);
    return this.shades.peaks?.[measure][switches ? 1 : 0] ?? values[Math.floor(values.length / 100)] ?? 0;
  }

  /**
   * Returns how dark a value is, from 0 to 1. A run's moments differ by orders of magnitude, so their scale is logarithmic.
   * @param {number} value
   * @param {number} top
   */
  darkness(value, top) {
    const share = value === 0 ? 0 : Math.min(1, value / top);
    return share === 0 ? 0 : Math.max(0.12, this.shades.peaks ? 1 + Math.log10(share) / 4 : Math.sqrt(share));
  }

  /** @param {number} node */
  labelOf(node) {
    return this.layout.names[node].replace(/^.*\/(mlx\d_)?/, "");
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {boolean} switches
   */
  namesFit(pen, switches) {
    const { names, cell } = this.layout;
    return (
      cell >= 16 &&
      names.every(
        (_, node) =>
          this.layout.switches.has(node) !== switches || pen.measureText(this.labelOf(node)).width <= cell * 1.05,
      )
    );
  }

  /**
   * A switch keeps its shade while some of its ports work, and gets a frame for the others.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} node
   * @param {number} top
   * @param {boolean} named
   */
  drawNode(pen, node, top, named) {
    const { layout, shades } = this;
    const spans = this.spans.get(node) ?? [];
    const ports = spans.filter((span) => span[1] > 0);
    const portTrouble = ports.some((span) => span[2] === "DOWN") ? TROUBLE.down : ports.length > 0 && TROUBLE.inactive;
    const whole =
      (ports.length === layout.ports[node].length && portTrouble) || (spans.length > ports.length && TROUBLE.held);
    const size = layout.cell - Math.max(1, Math.round(layout.cell / 10));
    const [left, upper] = [Math.round(layout.x[node] - size / 2), Math.round(layout.y[node] - size / 2)];
    const darkness = this.darkness((this.byLoad ? shades.load : shades.troubles)[node] ?? 0, top);
    pen.fillStyle = whole ? whole.colour : FabricMap.shade(darkness, layout.switches.has(node));
    pen.fillRect(left, upper, size, size);
    if (portTrouble && !whole) {
      pen.strokeStyle = portTrouble.colour;
      pen.lineWidth = size > 8 ? 2 : 1;
      pen.strokeRect(left, upper, size, size);
    }
    if (named) {
      pen.fillStyle = whole || darkness > 0.55 ? "#fff" : "#1c2530";
      pen.fillText(this.labelOf(node), left + size / 2, upper + size / 2 + 1, size - 2);
    }
    if (this.byLoad && shades.peaks && shades.troubles[node] > 0) {
      const dot = Math.max(2, Math.round(size / 3.5));
      pen.fillStyle = FAILURE_DOT;
      pen.fillRect(left + size - dot, upper, dot, dot);
    }
  }

  /**
   * @param {number} darkness
   * @param {boolean} isSwitch
   */
  static shade(darkness, isSwitch) {
    return `hsl(${isSwitch ? "172 45%" : "214 65%"} ${91 - 56 * darkness}%)`;
  }

  /** @param {number[]} tops */
  legend(tops) {
    const { peaks, period } = this.shades;
    const entries = [
      ...["hosts", "switches"].map((kind, at) => ({
        colour: `linear-gradient(90deg, ${FabricMap.shade(0, at > 0)}, ${FabricMap.shade(1, at > 0)})`,
        label: `${kind}: 0 to ${this.byLoad ? bitRate(tops[at]) : figure(tops[at])}`,
      })),
      ...(this.byLoad && peaks ? [{ colour: FAILURE_DOT, label: "failures or drops" }] : []),
      ...Object.values(TROUBLE),
    ];
    byId("legend").replaceChildren(
      el("b", `${this.byLoad ? "Load" : "Failures and drops"} ${period}`),
      ...entries.map(({ colour, label }) => {
        const swatch = el("i.swatch");
        swatch.style.background = colour;
        return el("span", swatch, label);
      }),
    );
  }

  /**
   * Returns the node or else the drawn cable at a point. For a node the port is 0.
   * @param {number} x
   * @param {number} y
   * @returns {Cable | undefined}
   */
  hit(x, y) {
    const node = this.layout.nodeAt(x, y);
    if (node >= 0) {
      return { node, port: 0, peer: node, peerPort: 0 };
    }
    const distance = (/** @type {Cable} */ cable) => this.layout.distance(cable, x, y);
    return this.drawnCables.filter((cable) => distance(cable) <= 6).sort((a, b) => distance(a) - distance(b))[0];
  }

  /** @param {Cable} cable */
  nameOf({ node, port, peer, peerPort }) {
    return `${this.layout.names[node]}:${port} – ${this.layout.names[peer]}:${peerPort}`;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  hint(x, y) {
    const hit = this.hit(x, y);
    const tip = byId("tip");
    tip.hidden = !hit;
    this.canvas.style.cursor = hit ? "pointer" : "";
    if (hit) {
      const states = (this.spans.get(hit.node) ?? [])
        .filter(([, port]) => hit.port === 0 || port === hit.port)
        .slice(0, 4)
        .map(([, port, what]) => (port > 0 ? `port ${port} ${what}` : what));
      const title = hit.port > 0 ? [this.nameOf(hit)] : [this.layout.names[hit.node], this.amountsOf(hit.node)];
      tip.textContent = [...title, ...states].join("\n");
      tip.style.left = `${Math.max(0, Math.min(x + 12, this.width - tip.offsetWidth))}px`;
      tip.style.top = `${y + 16}px`;
    }
  }
}
