// The tables below the charts: the effect of each step of a fault, the worst hosts, and what the apps printed.

/** @type {[string, (harm: HarmJson) => number, (value: number) => string][]} */
const HARMS = [
  ["longest wait", (harm) => harm.longest_wait_s, duration],
  ["app errors", (harm) => harm.errors, figure],
  ["connections lost", (harm) => harm.lost, figure],
  ["failed attempts", (harm) => harm.failed, figure],
  ["unrecovered", (harm) => harm.unrecovered, figure],
  ["longest time down", (harm) => harm.longest_recovery_s, duration],
];

/**
 * Makes a table whose rows go on with the kinds of harm that any of them has. A bar behind each figure shows its share of
 * the column's greatest.
 * @template {HarmJson} T
 * @param {T[]} items
 * @param {string[]} columns
 * @param {(item: T) => (Node | string | number)[]} cells
 */
function harmTable(items, columns, cells) {
  const harms = HARMS.map(([name, value, format]) => ({
    name,
    value,
    format,
    most: greatest(items.map(value)),
  })).filter((harm) => harm.most > 0);
  const rows = items.map((item) => [
    ...cells(item),
    ...harms.map(({ value, format, most }) => {
      const cell = el(value(item) > 0 ? "span.share" : "span.share.quiet", value(item) > 0 ? format(value(item)) : "–");
      cell.style.backgroundSize = `${(100 * value(item)) / most}% 100%`;
      return cell;
    }),
  ]);
  return el("div.scroll.tall", table([...columns, ...harms.map((harm) => harm.name)], rows, rows.length));
}

/**
 * @param {RunView} view
 * @param {SeriesJson} series
 */
function showSteps(view, { steps, step_count, columns }) {
  const card = byId("steps");
  const scrolled = card.querySelector(".scroll")?.scrollTop ?? 0;
  const hasConnections = columns["connections.established"].some((count) => count > 0);
  const cells = (/** @type {StepJson} */ step) => [
    el("span", stepLabel(step), step.worst ? el("span.tag", "worst") : ""),
    step.do,
    linkButton(seconds(step.at_s), () => view.goTo(step.at_s)),
    el(
      "span.targets",
      ...step.targets.slice(0, 3).map((name) => view.nodeLink(name, step.at_s)),
      step.target_count > 3 ? `and ${figure(step.target_count - 3)} more` : "",
    ),
    step.end_s === null ? "" : duration(step.end_s - step.at_s),
    linkButton("zoom", () => view.zoomTo(step)),
    ...(hasConnections ? [step.fewest_up] : []),
  ];
  card.hidden = steps.length === 0;
  // While a run goes on, the end and the rates of its last step change all the time, but the table does not show them.
  const shown = steps.map(({ until_s, ops_per_s, ...rest }) => rest);
  refill(card, shown, () => [
    el("h2", "Faults, and the effect of each step"),
    steps.length < step_count ? el("p.quiet", `These are the worst of ${figure(step_count)} steps.`) : "",
    harmTable(
      steps,
      [
        steps.some((step) => step.of > 1) ? "fault/step" : "fault",
        "does",
        "at",
        "to",
        "for",
        "charts",
        ...(hasConnections ? ["fewest up"] : []),
      ],
      cells,
    ),
  ]);
  card.querySelector(".scroll")?.scrollTo({ top: scrolled });
}

/**
 * @param {RunView} view
 * @param {SeriesJson["worst_hosts"]} hosts
 */
function showWorstHosts(view, hosts) {
  byId("worst-hosts").hidden = hosts.length === 0;
  refill(byId("worst-hosts"), hosts, () => [
    el("h2", "Worst hosts"),
    harmTable(hosts, ["host"], ({ host }) => [view.nodeLink(host, null)]),
  ]);
}

/**
 * @param {RunView} view
 * @param {PictureJson["output"]} output
 */
function showOutput(view, { first, omitted, last }) {
  const filter = field("output-filter").value.trim().toLowerCase();
  const machineOf = (/** @type {LineJson} */ line) => view.map.layout.machineOf(line.node);
  const part = (/** @type {LineJson[]} */ lines) =>
    printout(
      lines.filter((line) => `${machineOf(line)} ${line.app} ${line.text}`.toLowerCase().includes(filter)),
      (line) => view.nodeLink(machineOf(line), line.time_s),
    );
  byId("output").hidden = first.length === 0;
  refill(byId("printed"), [filter, first.length, omitted, last.length], () => [
    part(first),
    omitted > 0 ? el("p.quiet", `${figure(omitted)} lines are left out here. The run's output.txt has them all.`) : "",
    part(last),
  ]);
}

/**
 * @param {LineJson[]} lines
 * @param {((line: LineJson) => Node | string) | null} hostOf null if all are of one host
 */
function printout(lines, hostOf) {
  return el(
    "div.printout",
    ...lines.map((line) =>
      el(
        "div",
        el("span.quiet", line.time_s.toFixed(6)),
        hostOf ? el("span", hostOf(line)) : "",
        el("span.quiet", line.app),
        el("span", line.text),
      ),
    ),
  );
}
