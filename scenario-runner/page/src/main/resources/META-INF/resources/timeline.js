// The charts of a run. They share one range of time, which zooming changes.

class Timeline {
  constructor() {
    /** @type {Map<string, Chart>} by title */
    this.charts = new Map();
    /** @type {PictureJson | null} */
    this.picture = null;
    /** @type {number | null} */
    this.moment = null;
    /** @type {number[] | null} null while the whole run is shown */
    this.zoomed = null;
    byId("zoom-in").onclick = () => this.scale(1 / 4);
    byId("zoom-out").onclick = () => this.scale(4);
    byId("zoom-whole").onclick = () => this.zoom(null);
    byId("zoom").onchange = () => {
      const range = [Number(field("zoom-from").value), Number(field("zoom-until").value)];
      this.zoom(range[0] < range[1] ? range : range[0] < this.end() ? [range[0], this.end()] : this.zoomed);
    };
  }

  end() {
    return this.picture?.series.until_s || 1;
  }

  range() {
    return this.zoomed ?? [0, this.end()];
  }

  /** @param {number[] | null} range */
  zoom(range) {
    const narrowest = 4 * (this.picture?.series.step_s ?? 0);
    const width = range ? Math.max(range[1] - range[0], narrowest) : this.end();
    const from = Math.max(0, Math.min(range?.[0] ?? 0, this.end() - width));
    this.zoomed = width < this.end() ? [from, from + width] : null;
    this.draw();
  }

  /**
   * Zooms about the map's moment if that is in sight, and otherwise about the middle.
   * @param {number} factor
   */
  scale(factor) {
    const [from, until] = this.range();
    const middle =
      this.moment !== null && from <= this.moment && this.moment <= until ? this.moment : (from + until) / 2;
    const half = ((until - from) * factor) / 2;
    this.zoom([middle - half, middle + half]);
  }

  /**
   * @param {PictureJson} picture
   * @param {number | null} moment
   */
  show(picture, moment) {
    this.picture = picture;
    this.moment = moment;
    this.draw();
  }

  draw() {
    if (!this.picture) {
      return;
    }
    const { series } = this.picture;
    const range = this.range();
    ["zoom-from", "zoom-until"].forEach((id, at) => {
      if (document.activeElement !== field(id)) {
        field(id).value = String(Number(range[at].toPrecision(6)));
      }
    });
    field("zoom-whole").disabled = field("zoom-out").disabled = !this.zoomed;
    const wanted = chartsOf(this.picture, range);
    const charts = wanted.map(({ title }) => this.chart(title));
    refill(
      byId("plots"),
      wanted.map(({ title }) => title),
      () => (charts.length > 0 ? charts.map((chart) => chart.element) : [el("p.quiet", "No app has done anything.")]),
    );
    const marks = series.steps.map((step) => ({
      label: stepLabel(step),
      from: step.at_s,
      until: step.end_s ?? step.at_s,
      colour: "#c62f2f",
    }));
    if (this.moment !== null) {
      marks.push({ label: "", from: this.moment, until: this.moment, colour: "#17212e" });
    }
    charts.forEach((chart, at) => {
      chart.show(wanted[at].times, wanted[at].lines, range, marks);
    });
  }

  /** @param {string} title */
  chart(title) {
    const chart = this.charts.get(title) ?? new Chart(title, (range) => this.zoom(range));
    this.charts.set(title, chart);
    return chart;
  }
}

/** @param {StepJson} step */
function stepLabel(step) {
  return step.of > 1 ? `${step.fault}/${step.step}` : String(step.fault);
}

/** Makes the lines of the charts from a series' columns. A column that is missing or all 0 gives no line. */
class Lines {
  /** @param {Buckets} buckets */
  constructor(buckets) {
    this.buckets = buckets;
  }

  /**
   * @param {string} title
   * @param {...Line[]} lines
   */
  chart(title, ...lines) {
    return { title, times: this.buckets.times, lines: lines.flat() };
  }

  /**
   * @param {string} column
   * @param {() => Line} line
   */
  ifAny(column, line) {
    return this.buckets.series.columns[column]?.some((value) => value > 0) ? [line()] : [];
  }

  /**
   * @param {string} label
   * @param {string} column
   */
  rate(label, column, format = compact, area = false) {
    return this.ifAny(column, () => ({ label, values: this.buckets.perSecond(column), format, area }));
  }

  /**
   * @param {string} prefix
   * @param {(reason: string) => string} label
   */
  byReason(prefix, label) {
    return Object.keys(this.buckets.series.columns)
      .filter((column) => column.startsWith(prefix))
      .flatMap((column) => this.rate(label(column.slice(prefix.length)), column));
  }

  /**
   * Makes a dot for each bucket that has a time. Those that would lie on the axis are left out.
   * @param {string} label
   * @param {string} column
   */
  longest(label, column) {
    return this.ifAny(column, () => {
      const times = this.buckets.greatest(column).slice(0, -1);
      const least = greatest(times) / 50;
      return {
        label,
        values: [...times.map((time) => (time > least ? time : null)), null],
        format: duration,
        dots: true,
      };
    });
  }

  /** @param {string} prefix an app's */
  latency(prefix) {
    const [mean, waiting] = [`${prefix}latency.mean_s`, `${prefix}waiting.max_s`];
    return [
      ...this.ifAny(mean, () => ({ label: "mean", values: this.buckets.mean(mean, `${prefix}ops`), format: duration })),
      ...this.ifAny(waiting, () => ({
        label: "oldest waiting",
        values: this.buckets.greatest(waiting),
        format: duration,
      })),
      ...this.longest("slowest", `${prefix}latency.max_s`),
    ];
  }
}

/**
 * Returns the charts that have something to show in some part of the run.
 * @param {PictureJson} picture
 * @param {number[]} range
 */
function chartsOf({ series, reject_reasons }, [from, until]) {
  const fine = new Lines(new Buckets(series, from, until, 400));
  // Throughput is averaged over longer, or each heartbeat would be a spike.
  const coarse = new Lines(new Buckets(series, from, until, 70));
  const changes = Object.entries({ established: "#1f62b8", failed: "#b8860b", lost: "#c62f2f" }).flatMap(
    ([change, colour]) => fine.rate(change, `connections.${change}`).map((line) => ({ ...line, colour })),
  );
  const up = { label: "fewest up", values: fine.buckets.least("connections.up"), format: figure, whole: true };
  const apps = series.apps.map(({ name, prefix }) => ({
    throughput: coarse.chart(
      `${name}: throughput`,
      coarse.rate("operations per second", `${prefix}ops`),
      coarse.rate("bit rate", `${prefix}bytes`, bitRate, true),
    ),
    latency: fine.chart(`${name}: latency and stalls`, fine.latency(prefix)),
    errors: fine.chart(
      `${name}: errors per second`,
      fine.rate("errors", `${prefix}errors`),
      fine.rate("programs that failed", `apps.${name}.failed`),
    ),
  }));
  return [
    fine.chart("Connections up", changes.length > 0 ? [up] : []),
    fine.chart("Connections made, failed and lost per second", changes),
    ...apps.flatMap((app) => (app.latency.lines.length > 0 ? [app.throughput, app.latency] : [])),
    ...apps.map((app) => app.errors),
    fine.chart("Recovery time", fine.longest("longest that ended", "recovery.max_s")),
    fine.chart(
      "Rejects per second",
      fine.byReason("cm.rej.", (reason) => `${reason} ${reject_reasons[reason] ?? ""}`),
    ),
    fine.chart("Drops per second", fine.byReason("packets.dropped.", String)),
    ...apps.flatMap((app) => (app.latency.lines.length > 0 ? [] : [app.throughput])),
  ].filter((chart) => chart.lines.length > 0);
}
