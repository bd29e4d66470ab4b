// The headline figures. Each is a metric, and bears its name.

/**
 * Returns the metrics that a run has before its end, from the series whose columns bear their names.
 * @param {SeriesJson} series
 */
function metricsSoFar({ columns }) {
  const counts = Object.keys(columns).filter((name) =>
    /^(cm|packets)\.|\.(lost|failed|established|ops|errors)$/.test(name),
  );
  const longest = Object.keys(columns).filter((name) => /(recovery|latency)\.max_s$/.test(name));
  return {
    ...Object.fromEntries(counts.map((name) => [name, sum(columns[name])])),
    "connections.up": columns["connections.up.last"].at(-1) ?? 0,
    ...Object.fromEntries(longest.map((name) => [name, greatest(columns[name])])),
  };
}

/**
 * @param {Record<string, number>} metrics
 * @param {string[]} apps
 * @param {boolean} final whether the run has finished. Only then is it known which connections are really up.
 */
function showTiles(metrics, apps, final) {
  const value = (/** @type {string} */ name) =>
    Object.assign(el("span", name.endsWith("_s") ? duration(metrics[name] ?? 0) : figure(metrics[name] ?? 0)), {
      title: name,
    });
  /** @type {(name: string, words: string, look?: string) => HTMLElement[]} */
  const ifAny = (name, words, look = "span.bad") => (metrics[name] > 0 ? [el(look, value(name), ` ${words}`)] : []);
  /** @type {(name: string, label: string, notes: HTMLElement[]) => HTMLElement} */
  const tile = (name, label, notes) => el("div.card", el("b", value(name)), el("div", label), el("small", ...notes));
  const commonest = (/** @type {string} */ prefix, /** @type {string} */ words) =>
    Object.keys(metrics)
      .filter((name) => name.startsWith(prefix))
      .sort((one, other) => metrics[other] - metrics[one])
      .slice(0, 1)
      .flatMap((name) => ifAny(name, words + name.slice(prefix.length), "span"));
  const connections = () => [
    tile("connections.up", "connections up", [
      final ? el("span", "of ", value("connections.wanted")) : el("span", "as their apps know it"),
      ...ifAny("connections.half_open", "half-open"),
      ...ifAny("connections.stalled", "stalled"),
    ]),
    tile("connections.lost", "connections lost", []),
    tile("recovery.max_s", "longest recovery", [
      ...ifAny("connections.unrecovered", "unrecovered"),
      ...(final ? [] : [el("span", "of those that are back")]),
    ]),
    tile("connections.failed", "failed attempts", []),
  ];
  const ofApp = (/** @type {string} */ app) =>
    tile(`apps.${app}.ops`, `${app} operations`, [
      ...ifAny(`apps.${app}.latency.max_s`, "at worst", "span"),
      ...ifAny(`apps.${app}.errors`, metrics[`apps.${app}.errors`] === 1 ? "error" : "errors"),
      ...ifAny(`apps.${app}.unfinished`, "unfinished"),
    ]);
  const ofPrograms = (/** @type {string} */ app) =>
    tile(`apps.${app}.succeeded`, `${app} succeeded`, [
      ...ifAny(`apps.${app}.failed`, "failed"),
      ...ifAny(`apps.${app}.running`, "still running", "span"),
    ]);
  const any = (/** @type {string[]} */ ...names) => names.some((name) => metrics[name] > 0);
  refill(byId("tiles"), metrics, () => [
    ...(any("connections.wanted", "connections.established", "connections.failed") ? connections() : []),
    tile("cm.rej", "rejects", commonest("cm.rej.", "for reason ")),
    tile("packets.dropped", "packets dropped", commonest("packets.dropped.", "")),
    ...apps.filter((app) => any(`apps.${app}.started`)).map(ofPrograms),
    ...apps
      .filter((app) => any(...["latency.max_s", "errors", "unfinished"].map((name) => `apps.${app}.${name}`)))
      .slice(0, 8)
      .map(ofApp),
  ]);
}
