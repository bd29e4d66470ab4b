// One run, as both the page and the report draw it. This holds the selection and the moment that its parts share.

class RunView {
  /**
   * @param {FabricJson} fabric
   * @param {Source} source
   */
  constructor(fabric, source) {
    byId("run").hidden = false;
    this.source = source;
    this.map = new FabricMap(fabric, (node, port) => this.select(node, port));
    this.panel = new NodePanel(this);
    this.timeline = new Timeline();
    const { machines, joined } = this.map.layout;
    /** A machine's name stands for its first adapter. */
    this.nodes = new Map([...machines].map(([name, adapters]) => [name, adapters[0]]));
    fabric.names.forEach((name, node) => {
      this.nodes.set(name, node);
    });
    /** @type {{run: RunJson, picture: PictureJson} | null} */
    this.shown = null;
    /** @type {number | null} the moment that the user has chosen; null for the present, or for the whole of an ended run */
    this.chosen = null;
    /** @type {FrameJson | null} */
    this.frame = null;
    this.awaitingFrame = false;
    const hosts = fabric.names.length - fabric.switches.length;
    byId("size").textContent = [
      ...(joined ? [counted(machines.size, "machine")] : []),
      counted(hosts, joined ? "adapter" : "host"),
      counted(fabric.switches.length, "switch", "switches"),
    ].join(", ");
    const slider = field("moment");
    slider.oninput = () =>
      this.choose(slider.value === slider.max ? null : (this.reached() * slider.valueAsNumber) / Number(slider.max));
    slider.onchange = () => this.panel.showState();
    byId("no-moment").onclick = () => this.goTo(null);
    byId("colour").oninput = () => this.drawMap();
    byId("find").oninput = () => this.find(field("find").value.trim());
    byId("output-filter").oninput = () => this.shown && showOutput(this, this.shown.picture.output);
    window.onresize = () => this.choose(this.chosen);
  }

  /**
   * @param {RunJson} run
   * @param {PictureJson} picture
   */
  show(run, picture) {
    const { series } = picture;
    // The frame of the chosen moment widens as a run goes on.
    this.frame = picture.reached_s === this.reached() ? this.frame : this.frame && { ...this.frame, stale: true };
    this.shown = { run, picture };
    document.title = `${run.run_id} · rdmasim`;
    byId("run-name").textContent = run.run_id;
    byId("clock").textContent = `${seconds(run.simulated_s)} of ${figure(run.planned_duration_s ?? run.duration_s)} s`;
    showVerdict(run, picture.stall);
    showTiles(
      run.summary?.metrics ?? metricsSoFar(series),
      series.apps.map((app) => app.name),
      run.summary !== undefined,
    );
    showSteps(this, series);
    showWorstHosts(this, series.worst_hosts);
    showOutput(this, picture.output);
    this.choose(this.chosen);
  }

  reached() {
    return this.shown?.picture.reached_s ?? 0;
  }

  /** The time that the map and the panel show. */
  moment() {
    return this.chosen ?? this.reached();
  }

  /** A figure that changes whenever any connection does. */
  connectionChanges() {
    const columns = this.shown?.picture.series.columns ?? {};
    const counts = ["established", "lost", "failed"].map((change) => sum(columns[`connections.${change}`] ?? []));
    return [...counts, this.shown?.picture.spans.length, this.shown?.run.state];
  }

  printedLines() {
    const output = this.shown?.picture.output;
    return output ? [...output.first, ...output.last] : [];
  }

  /** @param {string} name */
  nodeNamed(name) {
    return this.nodes.get(name) ?? -1;
  }

  /**
   * Makes a link that shows a node on the map, or just text if there is no such node.
   * @param {string} name
   * @param {number | null} time
   */
  nodeLink(name, time) {
    return this.nodes.has(name) ? linkButton(name, () => this.goTo(time, this.nodeNamed(name))) : name;
  }

  /**
   * Turns the names of nodes in a sentence into links.
   * @param {string} text
   * @param {number} time
   */
  withNodeLinks(text, time) {
    return text.split(/([A-Za-z][\w./-]*\w)/).map((word) => this.nodeLink(word, time));
  }

  /**
   * Selects the node with this name, whatever its case, or else the only one whose name holds the text.
   * @param {string} text
   */
  find(text) {
    const wanted = text.toLowerCase();
    const near = [...this.nodes.keys()].filter((name) => name.toLowerCase().includes(wanted));
    const name = this.nodes.has(text) ? text : near.find((each) => each.length === text.length || near.length === 1);
    if (name !== undefined) {
      this.select(this.nodeNamed(name));
    } else if (text) {
      this.map.selected = { node: -1, port: 0 };
      this.drawMap();
      const several = `${figure(near.length)} names hold “${text}”: ${near.slice(0, 12).join(", ")}`;
      this.panel.clear(near.length === 0 ? `No node is named “${text}”.` : several + (near.length > 12 ? ", …" : ""));
    }
  }

  /**
   * @param {number} node
   * @param {number} port selects the cable in this port, and not the node
   */
  select(node, port = 0) {
    this.map.selected = { node, port };
    this.panel.open();
    this.drawMap();
  }

  /**
   * Brings the map into sight, at a moment.
   * @param {number | null} time
   * @param {number} node one to select as well
   */
  goTo(time, node = -1) {
    this.choose(time);
    if (node >= 0) {
      this.select(node);
    } else {
      this.panel.showState();
    }
    byId("fabric").scrollIntoView({ block: "nearest" });
  }

  /** @param {StepJson} step */
  zoomTo(step) {
    const lasted = Math.max((step.end_s ?? step.at_s) - step.at_s, step.longest_recovery_s) + step.longest_wait_s;
    const length = lasted || step.until_s - step.at_s;
    this.timeline.zoom([Math.max(0, step.at_s - length / 2), step.at_s + 2 * length]);
    byId("charts").scrollIntoView();
  }

  /** @param {number | null} time */
  choose(time) {
    if (!this.shown) {
      return;
    }
    const slider = field("moment");
    const running = this.shown.run.state === "running";
    this.chosen = time === null ? null : Math.min(time, this.reached());
    slider.valueAsNumber = (Number(slider.max) * this.moment()) / (this.reached() || 1) || (time === null ? 1000 : 0);
    byId("moment-text").textContent = seconds(this.moment());
    Object.assign(byId("no-moment"), { textContent: running ? "Now" : "Whole run", disabled: time === null });
    this.drawMap();
    this.timeline.show(this.shown.picture, this.chosen);
    this.askForFrame();
  }

  /** Asks for the chosen moment's frame, with one request at a time. */
  async askForFrame() {
    const { chosen, frame } = this;
    if (
      chosen === null ||
      this.awaitingFrame ||
      (frame && !frame.stale && frame.from_s <= chosen && chosen < frame.until_s)
    ) {
      return;
    }
    this.awaitingFrame = true;
    this.frame = await this.source.frame(chosen).catch(() => null);
    this.awaitingFrame = false;
    this.drawMap();
    if (this.chosen !== chosen) {
      this.askForFrame();
    }
  }

  /**
   * @param {RunJson} run
   * @param {PictureJson} picture
   * @returns {Shades}
   */
  shades(run, picture) {
    const { frame } = this;
    if (this.chosen === null || !frame) {
      const period = run.summary ? "over the whole run" : "as of now";
      return { load: picture.load, troubles: picture.troubles, period, peaks: null };
    }
    const sampled = picture.load_is_exact ? "" : " (load estimated from the services' reports)";
    return {
      load: frame.load,
      troubles: frame.troubles,
      period: `from ${seconds(frame.from_s)} to ${seconds(frame.until_s)}${sampled}`,
      peaks: { load: picture.peak_load, troubles: picture.peak_troubles },
    };
  }

  drawMap() {
    if (this.shown) {
      const { run, picture } = this.shown;
      this.map.show(picture.spans, this.moment(), this.shades(run, picture), field("colour").value === "load");
      if (picture.abridged) {
        byId("legend").append(el("span.bad", "The run has too many changes of state, so the later ones are missing."));
      }
      this.panel.update();
    }
  }
}
