// What the server can tell of a node and of a connection, by executing their hosts again.

/**
 * Makes an element that is filled when the server's answer arrives.
 * @param {() => Promise<Node[]>} content
 */
function later(content) {
  const place = el("div", el("p.quiet", "Asking…"));
  content().then(
    (nodes) => place.replaceChildren(...nodes),
    (failure) => place.replaceChildren(el("p.bad", failure.message)),
  );
  return place;
}

/**
 * @param {string} run the run's path
 * @param {string} name
 * @param {boolean} isSwitch
 * @param {number} time
 */
function nodeDetails(run, name, isSwitch, time) {
  const node = encodeURIComponent(name);
  const state = () =>
    later(async () => {
      /** @type {{until_s: number, divergence: string | null, state: Record<string, TableJson[]>}} */
      const replayed = await ask(`${run}/replay?node=${node}&until=${time.toFixed(9)}s`);
      return [
        el(
          replayed.divergence ? "p.bad" : "p.quiet",
          replayed.divergence ?? `As it was at ${seconds(replayed.until_s)}:`,
        ),
        ...replayed.state[name].flatMap(({ title, columns, rows }) => [
          el("h3", `${title}: ${figure(rows.length)}`),
          ...(rows.length > 0
            ? [
                table(
                  columns,
                  rows.map((row) => row.map(String)),
                ),
              ]
            : []),
        ]),
      ];
    });
  if (isSwitch) {
    const offer = el(
      "p",
      linkButton("Execute its shard again for its counters and queues", () => offer.replaceWith(state())),
    );
    return el("div", offer);
  }
  const connections = later(async () => {
    /** @type {ConnectionJson[]} */
    const all = await ask(`${run}/connections?node=${node}`);
    all.sort((one, other) => Number(one.state === "up") - Number(other.state === "up") || other.losses - one.losses);
    const rows = all.map((each) => [
      linkButton(each.name, () => showLadder(run, each.name)),
      each.peer,
      each.state === "up" ? "up" : el("span.bad", each.state),
      each.losses,
    ]);
    return [
      el("h3", `connections: ${figure(all.length)}`),
      el("div.scroll.connections", rows.length > 0 ? table(["connection", "to", "last seen", "losses"], rows) : ""),
    ];
  });
  return el("div", connections, state());
}

/**
 * @param {string} run
 * @param {string} name
 */
function showLadder(run, name) {
  const card = byId("ladder");
  const close = linkButton("close", () => {
    card.hidden = true;
  });
  const drawing = later(async () => {
    /** @type {LadderJson} */
    const ladder = await ask(`${run}/ladder?connection=${encodeURIComponent(name)}`);
    const rungs = Object.assign(el("div"), { id: "rungs" });
    const data = Object.assign(document.createElement("input"), { type: "checkbox" });
    data.oninput = () =>
      drawRungs(
        rungs,
        ladder.rungs.filter((rung) => data.checked || rung.lost || !rung.text.includes(" psn ")),
      );
    data.oninput(new InputEvent("input"));
    return [
      el("label", data, " with the data packets that arrived"),
      el("div.rung", el("span"), el("b", ladder.active), el("span"), el("b", ladder.passive)),
      rungs,
    ];
  });
  card.replaceChildren(el("div.bar", el("h2", `Connection ${name}`), close), drawing);
  card.hidden = false;
  card.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLElement} place
 * @param {LadderJson["rungs"]} rungs
 */
function drawRungs(place, rungs) {
  const most = 3000;
  const drawn = rungs
    .slice(0, most)
    .map(({ time_s, place: where, text, lost }) =>
      el(
        "div.rung",
        el("span.quiet", time_s.toFixed(6)),
        el("span", where === "ACTIVE" ? text : ""),
        where.startsWith("TO_") ? el(`span.message.${where}${lost ? ".bad" : ""}`, text) : el("span"),
        el(lost ? "span.bad" : "span", where === "PASSIVE" ? text : lost),
      ),
    );
  place.replaceChildren(
    ...drawn,
    rungs.length > most
      ? el("p.quiet", `and ${figure(rungs.length - most)} more; 'rdmasim events --ladder' draws them all`)
      : "",
  );
}
