// Draws the sweep whose data is in this file.

/**
 * @typedef {{mean: number, worst: number, by_seed: (number | null)[]}} SweepSpread
 * @typedef {{values: string[], passed: boolean[], findings: string, metrics: Record<string, SweepSpread>}} SweepVariant
 * @typedef {{variant: number, seed: string, cause: string, command: string}} SweepFailure
 * @typedef {{name: string, paths: string[], seeds: string[], shown: string[], better_high: string[],
 *   variants: SweepVariant[], failures: SweepFailure[]}} SweepJson
 */

{
  /** @type {SweepJson} */
  const sweep = JSON.parse(byId("data").textContent ?? "");

  /** A chart has no room for more variants than this. The table has the rest. */
  const MOST_BARS = 100;

  /** A path's last key names it, unless another path ends in the same. */
  const lastKeys = sweep.paths.map((path) => path.slice(path.lastIndexOf(".") + 1));
  const keys = new Set(lastKeys).size === lastKeys.length ? lastKeys : sweep.paths;

  /** @param {SweepVariant} variant */
  const label = (variant) => variant.values.map((value, at) => `${keys[at]}=${value}`).join(", ") || "all seeds";

  /** @param {SweepVariant} variant */
  const failedRuns = (variant) => variant.passed.filter((passed) => !passed).length;

  /** @param {SweepSpread | undefined} spread */
  const summary = (spread) => {
    if (!spread) {
      return "-";
    }
    const [mean, worst] = [figure(spread.mean), figure(spread.worst)];
    return mean === worst ? mean : `${mean} (${worst})`;
  };

  /**
   * Draws a variant's mean as a bar, and its seeds as dots. Seeds that would cover each other share a dot.
   * @param {SweepVariant} variant
   * @param {string} metric
   * @param {number} most the value at the right edge
   */
  const track = (variant, metric, most) => {
    const spread = variant.metrics[metric];
    const bar = el("b");
    bar.style.width = `${(100 * (spread?.mean ?? 0)) / most}%`;
    /** @type {Map<string, HTMLElement>} */
    const dots = new Map();
    spread?.by_seed.forEach((value, at) => {
      const passed = variant.passed[at];
      const place = `${passed} ${Math.round((200 * (value ?? 0)) / most)}`;
      if (value !== null && !dots.has(place)) {
        const dot = el(passed ? "i.seed" : "i.seed.broken");
        dot.title = `seed ${sweep.seeds[at]}: ${figure(value)}`;
        dot.style.left = `${(100 * value) / most}%`;
        dot.style.top = failedRuns(variant) % variant.passed.length === 0 ? "7px" : passed ? "2px" : "12px";
        dots.set(place, dot);
      }
    });
    return el("div.spread-track", bar, ...dots.values());
  };

  /** @param {string} metric */
  const chart = (metric) => {
    const variants = sweep.variants.slice(0, MOST_BARS);
    const values = variants.flatMap((variant) => variant.metrics[metric]?.by_seed ?? []);
    const most = values.reduce((/** @type {number} */ greatest, value) => Math.max(greatest, value ?? 0), 0) || 1;
    const direction = sweep.better_high.includes(metric) ? "The least is the worst." : "The greatest is the worst.";
    const cut = sweep.variants.length > MOST_BARS ? ` These are the first ${MOST_BARS} variants.` : "";
    return el(
      "section.card",
      el("h2", metric),
      el("p.quiet", direction + cut),
      el(
        "div.spread",
        ...variants.flatMap((variant) => [
          el("span", label(variant)),
          track(variant, metric, most),
          el("span", summary(variant.metrics[metric])),
        ]),
        el("span"),
        el("div.spread-axis.quiet", el("span", "0"), el("span", compact(most))),
        el("span"),
      ),
    );
  };

  const runs = sweep.variants.length * sweep.seeds.length;
  const failed = sweep.variants.reduce((sum, variant) => sum + failedRuns(variant), 0);
  document.title = `${sweep.name}: rdmasim sweep`;
  byId("sweep-name").textContent = sweep.name;
  byId("sweep-verdict").textContent =
    `${figure(failed || runs)} of ${figure(runs)} runs ${failed ? "failed" : "passed"}`;
  byId("sweep-verdict").classList.toggle("broken", failed > 0);

  byId("comparison").append(
    table(
      [...keys, "passed", ...sweep.shown, "findings"],
      sweep.variants.map((variant) => [
        ...variant.values,
        el(
          failedRuns(variant) ? "b.bad" : "span",
          `${variant.passed.length - failedRuns(variant)}/${variant.passed.length}`,
        ),
        ...sweep.shown.map((metric) => summary(variant.metrics[metric])),
        variant.findings,
      ]),
    ),
  );

  byId("spreads").append(...sweep.shown.map(chart));
  const more = /** @type {HTMLSelectElement} */ (byId("more-metrics"));
  const others = new Set(sweep.variants.flatMap((variant) => Object.keys(variant.metrics)));
  more.append(...[...others].filter((metric) => !sweep.shown.includes(metric)).map((metric) => new Option(metric)));
  more.hidden = more.length === 1;
  more.onchange = () => {
    byId("spreads").prepend(chart(more.value));
    more.remove(more.selectedIndex);
    more.selectedIndex = 0;
  };

  byId("sweep-failures").hidden = failed === 0;
  byId("sweep-failures").append(
    ...sweep.failures.flatMap(({ variant, seed, cause, command }) => [
      el("h3", `${sweep.paths.length > 0 ? `${label(sweep.variants[variant])}, seed` : "Seed"} ${seed}`),
      el("p.bad", cause),
      el("code", command),
    ]),
    failed > sweep.failures.length
      ? el("p.quiet", `And ${figure(failed - sweep.failures.length)} more, which the command's output lists.`)
      : "",
  );
}
