// The ladder diagram of a connection, in a sheet over the lower part of the window.

/**
 * @param {Source} source
 * @param {string} name
 * @param {number} time the diagram opens at the last rung up to this time
 */
function showLadder(source, name, time) {
  const sheet = byId("ladder");
  const close = () => {
    sheet.hidden = true;
  };
  const withData = Object.assign(document.createElement("input"), { type: "checkbox" });
  const option = Object.assign(el("label", withData, " with the first data packets"), { hidden: true });
  const drawing = later(async () => {
    const ladder = await source.ladder(name);
    const rungs = Object.assign(el("div"), { id: "rungs" });
    const draw = () =>
      drawRungs(
        rungs,
        ladder.rungs.filter((rung) => withData.checked || rung.lost || !rung.data),
        time,
      );
    withData.oninput = draw;
    option.hidden = !ladder.rungs.some((rung) => rung.data && !rung.lost);
    draw();
    return [
      ladder.remark ? el("p.quiet", ladder.remark) : "",
      el("div.rung.heads", el("span"), el("b", ladder.active), el("span"), el("b", ladder.passive)),
      rungs,
    ];
  });
  const closer = Object.assign(el("button", "Close"), { onclick: close });
  const title = name.includes(":") ? `Between ${name.replace(":", " and ")}` : `Connection ${name}`;
  sheet.replaceChildren(el("div.bar", el("h2.grow", title), option, closer), drawing);
  sheet.hidden = false;
  sheet.onkeydown = (event) => (event.key === "Escape" ? close() : undefined);
  closer.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement} place
 * @param {LadderJson["rungs"]} rungs
 * @param {number} time
 */
function drawRungs(place, rungs, time) {
  const most = 3000;
  const current = Math.max(0, rungs.filter((rung) => rung.time_s <= time).length - 1);
  const first = Math.max(0, Math.min(current - most / 2, rungs.length - most));
  const drawn = rungs
    .slice(first, first + most)
    .map(({ time_s, place: where, text, lost }) =>
      el(
        "div.rung",
        el("span.quiet", time_s.toFixed(6)),
        el("span", where === "ACTIVE" ? text : ""),
        where.startsWith("TO_") ? el(`span.message.${where}${lost ? ".bad" : ""}`, text) : el("span"),
        el(lost ? "span.bad" : "span", where === "PASSIVE" ? text : lost),
      ),
    );
  const omitted = `${figure(rungs.length - most)} are left out; 'rdmasim events --ladder' draws them all.`;
  place.replaceChildren(...drawn, rungs.length > most ? el("p.quiet", omitted) : "");
  const marked = drawn[current - first];
  marked?.classList.add("current");
  requestAnimationFrame(() => {
    place.scrollTop = (marked?.offsetTop ?? 0) - place.clientHeight * 0.7;
  });
}
