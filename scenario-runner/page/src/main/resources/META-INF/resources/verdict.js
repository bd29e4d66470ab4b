// How a run came out, and why: its verdict, its expectations, its root causes, its findings and its metrics.

/**
 * Returns the word for a run's state. A run passes only if it has expectations to meet.
 * @param {RunJson} run
 */
function stateOf({ state, paused, stopped, summary }) {
  if (summary) {
    return stopped ? "stopped" : !summary.passed ? "failed" : summary.expectations.length > 0 ? "passed" : "finished";
  }
  return state === "running" && paused ? "paused" : state;
}

/**
 * @param {string} state
 * @param {string} title
 * @param {(Node | string)[]} details
 */
function showState(state, title, details) {
  Object.assign(byId("state"), { hidden: false, textContent: state, className: `pill ${state}` });
  byId("verdict").className = `card ${state}`;
  const key = [title, details.map((detail) => (typeof detail === "string" ? detail : detail.textContent))];
  refill(byId("outcome"), key, () => [el("h2", title), ...details]);
}

/**
 * @param {RunJson} run
 * @param {string | undefined} stall why a run that has not ended makes no progress
 */
function showVerdict(run, stall) {
  const { summary } = run;
  if (run.error) {
    showState("failed", `The run failed at ${seconds(run.simulated_s)}`, [el("p.bad.reason", run.error)]);
  } else if (stall) {
    showState("stalled", "The run cannot go on", [
      el("p.bad", `Cause: ${stall}. It goes on if a service takes the shard within a minute, and fails otherwise.`),
    ]);
  } else if (!summary) {
    showState(stateOf(run), run.paused ? "Paused" : "Running", []);
  } else {
    const all = [...summary.expectations].sort((one, other) => Number(one.passed) - Number(other.passed));
    const failed = all.filter((verdict) => !verdict.passed).length;
    const result =
      all.length === 0
        ? "no expectations were set"
        : failed > 0
          ? `${figure(failed)} of ${counted(all.length, "expectation")} did not hold`
          : `${figure(all.length)} of ${counted(all.length, "expectation")} held`;
    const word = stateOf(run);
    const start = run.stopped ? `Stopped at ${seconds(run.simulated_s)}` : word[0].toUpperCase() + word.slice(1);
    const lines = all.map(({ metric, expected, actual, passed }) =>
      el(passed ? "li.held" : "li.bad", el("code", metric), ` is ${figure(actual)}, expected ${expected}`),
    );
    const shown = lines.length > 6 ? 5 : 6;
    showState(word, `${start}: ${result}`, [
      el("ul.expectations", ...lines.slice(0, shown)),
      lines.length > shown
        ? el("details", el("summary", `${lines.length - shown} more`), el("ul.expectations", ...lines.slice(shown)))
        : "",
    ]);
    byId("metrics").hidden = false;
    refill(byId("metrics"), summary.digest, () => [
      el("summary", `Metrics that are not 0; seed ${summary.seed}, digest ${summary.digest}`),
      table(
        ["metric", "value"],
        Object.entries(summary.metrics).filter(([, value]) => value !== 0),
        Infinity,
      ),
    ]);
  }
}

/**
 * Shows the worst cause beside the verdict, and all of them further down.
 * @param {RunView} view
 * @param {RunJson} run
 * @param {CausesJson | null} explanation
 * @param {Node | string} remark stands below the worst cause, or in its place
 */
function showCauses(view, run, explanation, remark) {
  const findings = (run.summary?.findings ?? []).map((finding) =>
    el("div.cause", el("h3", `Finding: ${finding.kind} × ${figure(finding.count)}`), el("p", finding.message)),
  );
  const causes = explanation?.causes ?? [];
  const all = byId("findings");
  const count = `${counted(explanation?.failures ?? 0, "failure")}, ${counted(explanation?.roots ?? 0, "root cause")}`;
  const toAll = (/** @type {string} */ label) =>
    el(
      "p",
      linkButton(`${label} ↓`, () => all.scrollIntoView()),
    );
  byId("first-cause").replaceChildren(
    ...(causes.length > 0
      ? [causeCard(view, causes[0], "First cause: ", 1), toAll(count)]
      : findings.length > 0
        ? [findings[0].cloneNode(true), toAll(counted(findings.length, "finding"))]
        : [explanation ? el("p.quiet", "No failure was recorded.") : ""]),
    remark,
  );
  if (causes.length > 0 && view.map.selected.node < 0 && !field("find").value) {
    view.select(view.nodeNamed(causes[0].examples[0].node));
  }
  all.hidden = causes.length + findings.length === 0;
  all.replaceChildren(
    el(
      "h2",
      explanation ? `${count}${explanation.roots > causes.length ? `; the worst ${causes.length}` : ""}` : "Findings",
    ),
    ...causes.map((cause, at) => causeCard(view, cause, `${at + 1}. `, cause.examples.length)),
    ...findings,
  );
}

/**
 * @param {RunView} view
 * @param {CausesJson["causes"][number]} cause
 * @param {string} prefix
 * @param {number} examples how many to show
 */
function causeCard(view, cause, prefix, examples) {
  const symptoms = Object.entries(cause.symptoms).map(([symptom, count]) => `${symptom}: ${figure(count)}`);
  return el(
    "div.cause",
    el("h3", prefix, cause.summary),
    el("p.quiet", symptoms.join(", ")),
    ...cause.examples.slice(0, examples).map(({ time_s, node, connection, chain }) =>
      el(
        "div.example",
        ...chain.map((link, at) =>
          el("div", at > 0 ? el("span.quiet", "because ") : "", ...view.withNodeLinks(link, time_s)),
        ),
        el(
          "div.bar",
          linkButton(`Show ${node} at ${seconds(time_s)}`, () => view.goTo(time_s, view.nodeNamed(node))),
          connection ? linkButton(`Ladder of ${connection}`, () => showLadder(view.source, connection, time_s)) : "",
        ),
      ),
    ),
    ...cause.remedies.slice(0, examples > 1 ? undefined : 2).map((remedy) => el("p", el("b", "Remedy: "), remedy)),
  );
}
