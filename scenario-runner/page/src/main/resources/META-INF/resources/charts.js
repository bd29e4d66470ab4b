// One chart over time. It knows nothing of runs.

const SERIES_COLOURS = ["#1f62b8", "#d9661f", "#1d7a46", "#8e44ad", "#b8860b", "#0f8b99", "#c62f2f", "#5f6b7a"];

/** The distances between the ticks of an axis of whole numbers. */
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((power) => [1, 2, 5].map((factor) => factor * 10 ** power));

/**
 * @typedef {object} Line
 * @property {string} label
 * @property {(number | null)[]} values
 * @property {(value: number) => string} format
 * @property {string} [colour] for a line whose colour must not depend on which other lines there are
 * @property {boolean} [dots] for values that are not a course over time
 * @property {boolean} [area] whether it is a shaded area, whose axis is on the right
 * @property {boolean} [whole] whether its values are whole numbers
 */

/** @typedef {{label: string, from: number, until: number, colour: string}} Mark a line at `from`, and a bar to `until` */

class Chart {
  /**
   * @param {string} title
   * @param {(range: number[] | null) => void} onZoom is given null for the whole range
   */
  constructor(title, onZoom) {
    this.frame = el("div");
    this.element = el("figure", el("figcaption", title), this.frame);
    this.onZoom = onZoom;
    this.shape = "";
    /** @type {uPlot | null} */
    this.plot = null;
    this.range = [0, 1];
    /** @type {Mark[]} */
    this.marks = [];
    this.frame.ondblclick = () => onZoom(null);
  }

  /**
   * @param {number[]} times
   * @param {Line[]} lines
   * @param {number[]} range
   * @param {Mark[]} marks in the order of time
   */
  show(times, lines, range, marks) {
    const data = [times, ...lines.map((line) => line.values)];
    const shape = JSON.stringify([lines.map((line) => line.label), this.frame.clientWidth]);
    this.range = range;
    this.marks = marks;
    if (shape === this.shape) {
      this.plot?.setData(data);
    } else {
      this.shape = shape;
      this.plot?.destroy();
      this.plot = new uPlot(this.options(lines), data, this.frame);
    }
  }

  /** @param {Line[]} lines */
  options(lines) {
    const axis = {
      stroke: "#5f6b7a",
      font: "11px system-ui, sans-serif",
      grid: { stroke: "#eef1f4", width: 1 },
      ticks: { show: false },
    };
    /** @type {(format: (value: number) => string) => (plot: uPlot, values: number[]) => string[]} */
    const labels = (format) => (_, values) => values.map(format);
    /** @type {(format: (value: number) => string) => (plot: uPlot, value: number | null) => string} */
    const reading = (format) => (_, value) => (value === null ? "" : format(value));
    /** @type {(plot: uPlot, least: number, most: number) => number[]} */
    const fromZero = (_, __, most) => [0, most > 0 ? most * 1.2 : 1];
    const time = (/** @type {number} */ value) => `${Number(value.toPrecision(9))} s`;
    const right = lines.find((line) => line.area);
    return {
      width: this.frame.clientWidth,
      height: 160,
      padding: [4, right ? 0 : 18, 0, 0],
      cursor: { sync: { key: "time" }, y: false, drag: { x: true, y: false, setScale: false } },
      scales: { x: { time: false, range: () => this.range }, y: { range: fromZero }, right: { range: fromZero } },
      axes: [
        { ...axis, size: 24, space: 70, values: labels(time) },
        { ...axis, size: 54, values: labels(lines[0].format), ...(lines[0].whole ? { incrs: WHOLE_STEPS } : {}) },
        ...(right
          ? [{ ...axis, scale: "right", side: 1, size: 66, grid: { show: false }, values: labels(right.format) }]
          : []),
      ],
      series: [
        { label: "", value: reading((value) => `at ${time(value)}`) },
        ...lines.map((line, at) => ({
          label: line.label,
          scale: line.area ? "right" : "y",
          stroke: line.area ? "#1f62b833" : (line.colour ?? SERIES_COLOURS[at % SERIES_COLOURS.length]),
          fill: line.area ? "#1f62b822" : undefined,
          width: 1.5,
          value: reading(line.format),
          points: { show: line.dots === true, size: 5, fill: SERIES_COLOURS[at % SERIES_COLOURS.length] },
          paths: line.dots ? () => null : uPlot.paths.stepped({ align: 1 }),
        })),
      ],
      hooks: {
        drawAxes: [(/** @type {uPlot} */ plot) => this.drawMarks(plot)],
        setSelect: [(/** @type {uPlot} */ plot) => this.zoomToSelection(plot)],
      },
    };
  }

  /** @param {uPlot} plot */
  zoomToSelection(plot) {
    const { left, width } = plot.select;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    // The charts share their cursor, so each gets the selection. Only that under the pointer acts on it.
    if (width > 4 && plot.cursor.event) {
      this.onZoom([plot.posToVal(left, "x"), plot.posToVal(left + width, "x")]);
    }
  }

  /** @param {uPlot} plot */
  drawMarks(plot) {
    const { ctx: pen, bbox } = plot;
    const pixel = devicePixelRatio;
    const place = (/** @type {number} */ time) =>
      Math.round(Math.max(bbox.left, Math.min(bbox.left + bbox.width, plot.valToPos(time, "x", true))));
    const visible = this.marks.filter((mark) => mark.until >= this.range[0] && mark.from <= this.range[1]);
    let free = 0;
    pen.save();
    pen.font = `${10 * pixel}px system-ui, sans-serif`;
    pen.textAlign = "left";
    pen.textBaseline = "top";
    for (const { label, from, until, colour } of visible) {
      const x = place(from);
      pen.fillStyle = colour;
      pen.globalAlpha = label ? 0.2 : 1;
      pen.fillRect(x, bbox.top, place(until) - x, 3 * pixel);
      if (from >= this.range[0]) {
        pen.fillRect(x, bbox.top, pixel, bbox.height);
      }
      pen.globalAlpha = 1;
      if (label && x >= free) {
        pen.fillText(label, x + 2 * pixel, bbox.top + 4 * pixel);
        free = x + pen.measureText(`${label}  `).width + 2 * pixel;
      }
    }
    pen.restore();
  }
}
