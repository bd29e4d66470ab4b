// A run's outcome: its expectations, findings, root causes and metrics.

/**
 * @param {RunJson} run
 * @param {ExplanationJson | null} explanation
 * @param {Node} otherwise what to show in place of an explanation
 */
function showFindings(run, explanation, otherwise) {
  const summary = run.summary;
  const failed = summary?.expectations.filter((verdict) => !verdict.passed) ?? [];
  byId("findings").replaceChildren(
    el("h2", "Findings and root causes"),
    ...(run.error ? [el("p.bad", run.error)] : []),
    ...failed.map((verdict) =>
      el("p.bad", `${verdict.metric} is ${figure(verdict.actual)}, expected ${verdict.expected}`),
    ),
    ...(summary?.findings ?? []).map((finding) =>
      el("div.cause", el("h3", `${finding.kind} × ${figure(finding.count)}`), el("p", finding.message)),
    ),
    ...(explanation?.causes ?? []).slice(0, 50).map(causeCard),
    explanation
      ? el("p.quiet", `${figure(explanation.failures)} failures; root causes: ${figure(explanation.causes.length)}`)
      : otherwise,
  );
  byId("metrics").hidden = !summary;
  if (summary) {
    const moved = Object.entries(summary.metrics).filter(([, value]) => value !== 0);
    byId("metrics").replaceChildren(
      el("summary", `Metrics; seed ${summary.seed}, digest ${summary.digest}`),
      table(["metric", "value"], moved),
    );
  }
}

/** @param {ExplanationJson["causes"][number]} cause */
function causeCard(cause) {
  return el(
    "div.cause",
    el("h3", cause.summary),
    el(
      "p.quiet",
      Object.entries(cause.symptoms)
        .map(([symptom, count]) => `${symptom}: ${figure(count)}`)
        .join(", "),
    ),
    el("ul", ...cause.examples.slice(0, 2).map((example) => el("li", example.chain.join("\nbecause ")))),
    ...cause.remedies.map((remedy) => el("p", el("b", "Remedy: "), remedy)),
  );
}
