// The fabric on a canvas: a cell for each node, shaded by its load unless something is wrong with it.

const TROUBLE = {
  down: { colour: "#d62f2f", label: "link down" },
  inactive: { colour: "#f0a020", label: "not active yet" },
  held: { colour: "#8e44ad", label: "under another fault" },
};

class FabricMap {
  /**
   * @param {FabricJson} fabric
   * @param {(node: number) => void} onSelect
   */
  constructor(fabric, onSelect) {
    this.layout = new Layout(fabric);
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
    this.selected = -1;
    this.width = 0;
    this.byLoad = true;
    /** @type {number[]} */
    this.values = [];
    /** @type {Map<number, Span[]>} */
    this.spans = new Map();
    this.canvas.onclick = (event) => {
      const node = this.layout.nodeAt(event.offsetX, event.offsetY);
      if (node >= 0) {
        onSelect(node);
      }
    };
    this.canvas.onmousemove = (event) => this.hint(event.offsetX, event.offsetY);
    this.canvas.onmouseleave = () => this.hint(-100, -100);
  }

  /**
   * @param {PictureJson} picture
   * @param {number} time
   * @param {boolean} byLoad
   */
  show(picture, time, byLoad) {
    this.byLoad = byLoad;
    this.values = byLoad ? picture.load : picture.troubles;
    this.spans = new Map();
    for (const span of picture.spans.filter(([, , , from, until]) => from <= time && (until < 0 || time < until))) {
      this.spans.set(span[0], [...(this.spans.get(span[0]) ?? []), span]);
    }
    this.draw();
  }

  /**
   * A port's state, or for port 0 the fault that holds the node.
   * @param {number} node
   * @param {number} port
   */
  stateOf(node, port) {
    return this.spans.get(node)?.find((span) => span[1] === port)?.[2];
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
    const trunks = [...layout.switches].flatMap((node) =>
      layout.ports[node]
        .filter((end) => end.peer > node && layout.switches.has(end.peer))
        .map((end) => ({ node, ...end })),
    );
    this.cables(pen, layout.wrapped || trunks.length > 1500 ? [] : trunks, "#dde2e8", 1);
    this.cables(
      pen,
      trunks.filter((end) => this.stateOf(end.node, end.port)),
      TROUBLE.down.colour,
      1.5,
    );
    this.cables(
      pen,
      (layout.ports[this.selected] ?? []).map((end) => ({ node: this.selected, ...end })),
      "#17212e88",
      1,
    );
    const scales = [this.scaleOf(false), this.scaleOf(true)];
    layout.names.forEach((_, node) => {
      this.cell(pen, node, scales[layout.switches.has(node) ? 1 : 0]);
    });
    this.legend(scales);
  }

  /**
   * Returns the load that gets the darkest shade. Switches have their own scale, as each carries many hosts' traffic.
   * @param {boolean} switches
   */
  scaleOf(switches) {
    return this.values.reduce(
      (most, value, node) => (this.layout.switches.has(node) === switches ? Math.max(most, value) : most),
      0,
    );
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {{node: number, peer: number}[]} cables
   * @param {string} colour
   * @param {number} width
   */
  cables(pen, cables, colour, width) {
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
   * A switch keeps its shade while some of its ports work, and gets a frame for the others.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} node
   * @param {number} scale
   */
  cell(pen, node, scale) {
    const { layout } = this;
    const isSwitch = layout.switches.has(node);
    const spans = this.spans.get(node) ?? [];
    const ports = spans.filter((span) => span[1] > 0);
    const portTrouble = ports.some((span) => span[2] === "DOWN")
      ? TROUBLE.down
      : ports.length > 0
        ? TROUBLE.inactive
        : null;
    const whole =
      ports.length === layout.ports[node].length && portTrouble
        ? portTrouble
        : spans.length > ports.length
          ? TROUBLE.held
          : null;
    const size = layout.cell - Math.max(1, Math.round(layout.cell / 7));
    const [left, top] = [Math.round(layout.x[node] - size / 2), Math.round(layout.y[node] - size / 2)];
    pen.fillStyle = whole?.colour ?? FabricMap.shade(scale === 0 ? 0 : this.values[node] / scale, isSwitch);
    pen.fillRect(left, top, size, size);
    if (node === this.selected || (portTrouble && !whole)) {
      pen.strokeStyle = node === this.selected ? "#000" : (portTrouble?.colour ?? "");
      pen.lineWidth = 2;
      pen.strokeRect(left, top, size, size);
    }
  }

  /**
   * @param {number} share
   * @param {boolean} isSwitch
   */
  static shade(share, isSwitch) {
    return `hsl(${isSwitch ? "172 45%" : "214 65%"} ${90 - 58 * Math.sqrt(share)}%)`;
  }

  /** @param {number} value */
  amount(value) {
    return this.byLoad ? bitRate(value) : figure(value);
  }

  /** @param {number[]} scales */
  legend(scales) {
    const entries = [
      ...["hosts", "switches"].map((kind, at) => ({
        colour: `linear-gradient(90deg, ${FabricMap.shade(0, at > 0)}, ${FabricMap.shade(1, at > 0)})`,
        label: `${kind}, 0 to ${this.amount(scales[at])}`,
      })),
      ...Object.values(TROUBLE),
    ];
    byId("legend").replaceChildren(
      ...entries.map(({ colour, label }) => {
        const swatch = el("i.swatch");
        swatch.style.background = colour;
        return el("span", swatch, label);
      }),
    );
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  hint(x, y) {
    const node = this.layout.nodeAt(x, y);
    const tip = byId("tip");
    tip.hidden = node < 0;
    if (node >= 0) {
      const troubles = (this.spans.get(node) ?? [])
        .slice(0, 4)
        .map(([, port, what]) => (port > 0 ? `port ${port} ${what}` : what));
      tip.textContent = [`${this.layout.names[node]}: ${this.amount(this.values[node] ?? 0)}`, ...troubles].join("\n");
      tip.style.left = `${Math.min(x + 12, this.width - tip.offsetWidth)}px`;
      tip.style.top = `${y + 16}px`;
    }
  }
}
