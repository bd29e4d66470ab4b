// Draws the run whose data is in this file.

{
  /** @type {{run: RunJson, fabric: FabricJson, picture: PictureJson, explanation: ExplanationJson | null}} */
  const { run, fabric, picture, explanation } = JSON.parse(byId("data").textContent ?? "");
  const view = new RunView(fabric, (node, time) =>
    el(
      "div",
      el(
        "p",
        `It sent ${bitRate(picture.load[node])} on average, and saw ${figure(picture.troubles[node])} failures and drops.`,
      ),
      el("p.quiet", "For its queue pairs, ids and timers, in the run's folder:"),
      el("code", `rdmasim replay . --node ${fabric.names[node]} --until ${time.toFixed(6)}s`),
    ),
  );
  view.show(run, picture);
  showFindings(run, explanation, el("p.quiet", "The run has too many events to explain here: use 'rdmasim explain'."));
}
