// A run's series, merged into as many buckets as a chart has room for. Each kind of column merges in its own way, so that
// neither a short dip nor a short stall is lost at any zoom.

class Buckets {
  /**
   * @param {SeriesJson} series
   * @param {number} from
   * @param {number} until
   * @param {number} most how many buckets there may be
   */
  constructor(series, from, until, most) {
    this.series = series;
    const rowsInEach = Buckets.rowsInEach(series.step_s, (until - from) / most);
    const width = series.step_s * rowsInEach;
    const first = Math.floor(from / width);
    const count = Math.max(0, Math.ceil(Math.min(until, series.until_s) / width - 1e-9) - first);
    /** When each bucket begins, and then when the last one ends. */
    this.times = Array.from({ length: count + 1 }, (_, at) => Math.min((first + at) * width, series.until_s));
    /** @type {number[][]} the rows of each bucket. Rows in which nothing happens may be missing from the series. */
    this.rows = Array.from({ length: count }, () => []);
    this.rowBefore = -1;
    series.time_s.forEach((time, row) => {
      const bucket = Math.floor(Math.round(time / series.step_s) / rowsInEach) - first;
      this.rowBefore = bucket < 0 ? row : this.rowBefore;
      this.rows[bucket]?.push(row);
    });
  }

  /**
   * Returns how many rows make a bucket at least this wide. The width is a round time, because heartbeats and other
   * periodic work would beat against any other.
   * @param {number} step
   * @param {number} least
   */
  static rowsInEach(step, least) {
    const decade = 10 ** Math.floor(Math.log10(Math.max(step, least)));
    const rows = [1, 2, 5, 10, 20].map((factor) => (factor * decade) / step);
    const round = rows.find((count) => count * step >= least * 0.999 && Math.abs(count - Math.round(count)) < 1e-6);
    return Math.max(1, Math.round(round ?? Math.ceil(least / step)));
  }

  /**
   * Returns a value for each of `times`. The last repeats the one before it, and ends its step.
   * @template {number | null} T
   * @param {(rows: number[], bucket: number) => T} value
   */
  each(value) {
    const values = this.rows.map(value);
    return [...values, ...values.slice(-1)];
  }

  /** @param {string} name a column of counts */
  perSecond(name) {
    const counts = this.series.columns[name];
    return this.each((rows, at) => sum(rows.map((row) => counts[row])) / (this.times[at + 1] - this.times[at]));
  }

  /** @param {string} name */
  greatest(name) {
    const values = this.series.columns[name];
    return this.each((rows) => greatest(rows.map((row) => values[row])));
  }

  /**
   * @param {string} name
   * @param {string} weightName
   */
  mean(name, weightName) {
    const [values, weights] = [this.series.columns[name], this.series.columns[weightName]];
    return this.each((rows) => {
      const weight = sum(rows.map((row) => weights[row]));
      return weight === 0 ? null : sum(rows.map((row) => values[row] * weights[row])) / weight;
    });
  }

  /** @param {string} name a column of the least level in each row, beside which `NAME.last` has the level at its end */
  least(name) {
    const [least, last] = [this.series.columns[name], this.series.columns[`${name}.last`]];
    let level = last[this.rowBefore] ?? 0;
    const values = this.rows.map((rows) => {
      const lowest = rows.length === 0 ? level : Math.min(...rows.map((row) => least[row]));
      level = last[rows[rows.length - 1]] ?? level;
      return lowest;
    });
    return [...values, level];
  }
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** @param {number[]} values */
function greatest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}
