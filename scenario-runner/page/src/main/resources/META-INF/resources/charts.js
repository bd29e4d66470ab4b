// The charts, with a line where each fault begins.

const SERIES_COLOURS = ["#1f62b8", "#d9661f", "#1d7a46", "#8e44ad", "#b8860b", "#0f8b99", "#c62f2f", "#5f6b7a"];

/** @type {["connections" | "attempts" | "rejects" | "drops" | "recovery", string][]} */
const CHARTS = [
  ["connections", "Connections up"],
  ["attempts", "Connect attempts per second"],
  ["recovery", "Recovery time, in seconds"],
  ["rejects", "Rejects per second, by reason"],
  ["drops", "Drops per second, by reason"],
];

class Chart {
  /**
   * @param {string} title
   * @param {boolean} dots for values that are not a course over time
   */
  constructor(title, dots) {
    this.frame = el("div");
    this.card = el("section.card", el("h2", title), this.frame);
    this.dots = dots;
    this.shape = "";
    /** @type {uPlot | null} */
    this.plot = null;
    /** @type {Blow[]} */
    this.faults = [];
  }

  /**
   * @param {PictureJson} picture
   * @param {Series} series
   * @param {number} duration
   */
  show(picture, series, duration) {
    const data = [picture.times, ...Object.values(series)];
    const shape = JSON.stringify([Object.keys(series), duration, this.frame.clientWidth]);
    this.faults = picture.faults;
    if (shape === this.shape) {
      this.plot?.setData(data);
      return;
    }
    this.shape = shape;
    this.plot?.destroy();
    this.frame.replaceChildren(data.length > 1 ? "" : el("p.quiet", "None."));
    this.plot = data.length > 1 ? new uPlot(this.options(Object.keys(series), duration), data, this.frame) : null;
  }

  /**
   * @param {string[]} names
   * @param {number} duration
   */
  options(names, duration) {
    const axis = { stroke: "#5f6b7a", grid: { stroke: "#eef1f4", width: 1 }, ticks: { show: false } };
    /** @type {(format: (value: number) => string) => (plot: uPlot, values: number[]) => string[]} */
    const labels = (format) => (_, values) => values.map(format);
    /** @type {(plot: uPlot, least: number, most: number) => number[]} */
    const fromZero = (_, __, most) => [0, most > 0 ? most * 1.18 : 1];
    return {
      width: this.frame.clientWidth,
      height: 170,
      cursor: { sync: { key: "time" }, drag: { x: false } },
      scales: { x: { time: false, range: [0, duration] }, y: { range: fromZero } },
      axes: [
        { ...axis, size: 26, values: labels((time) => `${figure(time)} s`) },
        { ...axis, size: 48, values: labels(compact) },
      ],
      series: [
        { label: "time" },
        ...names.map((label, at) => {
          const colour = SERIES_COLOURS[at % SERIES_COLOURS.length];
          return {
            label,
            stroke: colour,
            width: 1.5,
            points: { show: this.dots, fill: colour },
            ...(this.dots ? { paths: () => null } : {}),
          };
        }),
      ],
      hooks: { drawAxes: [(/** @type {uPlot} */ plot) => this.mark(plot)] },
    };
  }

  /** @param {uPlot} plot */
  mark(plot) {
    const { ctx: pen, bbox } = plot;
    let free = 0;
    pen.save();
    pen.font = `${10 * devicePixelRatio}px sans-serif`;
    pen.textAlign = "left";
    pen.textBaseline = "top";
    for (const [fault, , time] of [...this.faults].sort((one, other) => one[2] - other[2])) {
      const x = Math.round(plot.valToPos(time, "x", true));
      pen.fillStyle = "#c62f2f44";
      pen.fillRect(x, bbox.top, devicePixelRatio, bbox.height);
      if (x >= free) {
        pen.fillStyle = "#c62f2f";
        pen.fillText(String(fault), x + 2, bbox.top);
        free = x + pen.measureText(`${fault} `).width + 2;
      }
    }
    pen.restore();
  }
}
