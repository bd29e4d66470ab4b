// One run, as both the page and the report draw it.

class RunView {
  /**
   * @param {FabricJson} fabric
   * @param {(node: number, time: number) => Node} details what to show of a node below its ports
   */
  constructor(fabric, details) {
    byId("run").hidden = false;
    this.fabric = fabric;
    this.details = details;
    this.map = new FabricMap(fabric, (node) => this.select(node));
    this.charts = CHARTS.map(([name, title]) => new Chart(title, name === "recovery"));
    this.faults = el("div.scroll");
    this.ports = el("div");
    /** @type {{run: RunJson, picture: PictureJson} | null} */
    this.shown = null;
    byId("charts").replaceChildren(
      ...this.charts.map((chart) => chart.card),
      el("section.card", el("h2", "Faults"), this.faults),
    );
    byId("colour").oninput = () => this.drawMap();
    byId("moment").oninput = () => this.drawMap();
    byId("moment").onchange = () => this.select(this.map.selected);
    byId("find").oninput = () => this.select(fabric.names.indexOf(field("find").value.trim()));
    window.onresize = () => this.shown && this.show(this.shown.run, this.shown.picture);
  }

  /**
   * @param {RunJson} run
   * @param {PictureJson} picture
   */
  show(run, picture) {
    const newFaults = picture.faults.length !== this.shown?.picture.faults.length;
    this.shown = { run, picture };
    this.heading(run);
    this.tiles(picture);
    this.drawMap();
    CHARTS.forEach(([name], at) => {
      this.charts[at].show(picture, picture[name], run.duration_s);
    });
    if (newFaults) {
      const rows = picture.faults.map(([fault, action, time, nodes]) => [
        fault,
        action,
        linkButton(seconds(time), () => this.goTo(time)),
        nodes,
      ]);
      this.faults.replaceChildren(
        rows.length > 0 ? table(["fault", "does", "at", "nodes"], rows) : el("p.quiet", "None."),
        picture.abridged ? el("p.quiet", "There are too many to draw them all.") : "",
      );
    }
  }

  /** The time that the map shows. */
  moment() {
    return ((this.shown?.picture.reached_s ?? 0) * field("moment").valueAsNumber) / 1000;
  }

  /** @param {number} time */
  goTo(time) {
    field("moment").valueAsNumber = Math.floor((1000 * time) / (this.shown?.picture.reached_s || 1)) + 1;
    this.drawMap();
    this.select(this.map.selected);
  }

  /** @param {number} node */
  select(node) {
    if (node >= 0) {
      this.map.selected = node;
      this.drawMap();
      byId("node").replaceChildren(el("h2", this.fabric.names[node]), this.ports, this.details(node, this.moment()));
    }
  }

  /** @param {RunJson} run */
  heading(run) {
    const state = run.summary
      ? run.summary.passed
        ? "passed"
        : "failed"
      : run.paused && run.state === "running"
        ? "paused"
        : run.state;
    document.title = `${run.run_id} · rdmasim`;
    byId("run-name").textContent = run.run_id;
    Object.assign(byId("state"), { hidden: false, textContent: state, className: state });
    byId("clock").textContent = `${seconds(run.simulated_s)} of ${figure(run.duration_s)} s`;
  }

  /** @param {PictureJson} picture */
  tiles(picture) {
    /** @param {(number | null)[][]} rates */
    const total = (rates) =>
      Math.round(
        rates.flat().reduce((/** @type {number} */ sum, rate) => sum + (rate ?? 0), 0) * (picture.times[0] ?? 0),
      );
    const tiles = {
      hosts: this.fabric.names.length - this.fabric.switches.length,
      switches: this.fabric.switches.length,
      "connections up": picture.connections.up.at(-1) ?? 0,
      "failed attempts": total([picture.attempts.failed]),
      rejects: total(Object.values(picture.rejects)),
      "packets dropped": total(Object.values(picture.drops)),
      "longest recovery": `${figure(Math.max(0, ...picture.recovery.longest.map((time) => time ?? 0)))} s`,
    };
    byId("tiles").replaceChildren(
      ...Object.entries(tiles).map(([label, value]) => el("div.card", el("b", value), el("span.quiet", label))),
    );
  }

  drawMap() {
    if (!this.shown) {
      return;
    }
    const { map } = this;
    byId("moment-text").textContent = seconds(this.moment());
    map.show(this.shown.picture, this.moment(), field("colour").value === "load");
    const ports = (map.layout.ports[map.selected] ?? []).map((end) => ({
      ...end,
      state: map.stateOf(map.selected, end.port),
    }));
    const drawn = JSON.stringify([map.selected, ports, map.stateOf(map.selected, 0)]);
    // The table is redrawn only when it changes, or a button could be replaced in the middle of a click.
    if (this.ports.dataset.drawn !== drawn) {
      this.ports.dataset.drawn = drawn;
      const rows = ports.map(({ port, peer, peerPort, state }) => [
        port,
        state ? el("span.bad", state) : "ACTIVE",
        linkButton(`${this.fabric.names[peer]}:${peerPort}`, () => this.select(peer)),
      ]);
      const fault = map.stateOf(map.selected, 0);
      this.ports.replaceChildren(
        fault ? el("p.bad", `under a fault: ${fault}`) : "",
        table(["port", "state", "cabled to"], rows),
      );
    }
  }
}
