// The panel beside the map. It shows the selected node or cable as it was at the map's moment.

class NodePanel {
  /** @param {RunView} view */
  constructor(view) {
    this.view = view;
    this.map = view.map;
    this.names = view.map.layout.names;
    this.amounts = el("p.quiet");
    this.ports = el("div.scroll");
    this.connections = el("div");
    this.printed = el("div");
    this.state = el("div");
    /** @type {PeersJson | string} the connections of the selected machine, or why they are not known */
    this.peers = "";
    /** The selection and the run's progress for which the connections were last asked for. */
    this.askedFor = "";
    this.asking = false;
    this.clear("Click a node or a cable.");
  }

  /** @param {string} message */
  clear(message) {
    byId("node").replaceChildren(el("p.quiet", message));
  }

  /** Shows what the map has selected. */
  open() {
    const { node, port } = this.map.selected;
    const isHost = port === 0 && !this.map.layout.switches.has(node);
    this.peers = "Asking…";
    this.askedFor = "";
    byId("node").replaceChildren(
      el("h2", port > 0 ? "Cable" : this.names[node]),
      port > 0 ? "" : this.amounts,
      this.view.source.faultForm(this.map),
      this.ports,
      ...(isHost ? [this.connections, this.printed] : []),
      port > 0 ? "" : this.state,
    );
    this.showState();
  }

  /** Asks for the node's state at the map's moment. That is costly, so it waits until typing or sliding has paused. */
  showState() {
    const { node, port } = this.map.selected;
    const waiting = el("div");
    this.state.replaceChildren(waiting);
    setTimeout(() => {
      if (waiting.isConnected && port === 0) {
        waiting.replaceWith(this.view.source.state(node, this.view.moment()));
      }
    }, 300);
  }

  update() {
    const { node, port } = this.map.selected;
    if (node < 0) {
      return;
    }
    const role = this.map.managers.has(node) ? " It runs a subnet manager." : "";
    this.amounts.textContent = `${this.map.amountsOf(node)} ${this.map.shades.period}.${role}`;
    if (port > 0) {
      this.showCable(node, port);
      return;
    }
    const adapters = this.map.layout.siblingsOf(node);
    this.showPorts(adapters);
    if (!this.map.layout.switches.has(node)) {
      this.askForPeers();
      this.showConnections(adapters);
      const lines = this.view.printedLines().filter((line) => adapters.includes(line.node));
      refill(this.printed, [node, lines.at(-1)], () =>
        lines.length > 0 ? [el("h3", "What its apps printed"), el("div.scroll", printout(lines, null))] : [],
      );
    }
  }

  /** @param {Cable} cable */
  portState({ node, port }) {
    const state = this.map.stateOf(node, port);
    return state ? el("span.bad", state) : "ACTIVE";
  }

  /**
   * @param {number} node
   * @param {number} port
   */
  end(node, port) {
    return linkButton(`${this.names[node]}:${port}`, () => this.view.select(node));
  }

  /**
   * Lists the cable with those that run beside it, which the map draws as one line.
   * @param {number} node
   * @param {number} port
   */
  showCable(node, port) {
    const peer = this.map.cablesOf(node).find((cable) => cable.port === port)?.peer;
    const cables = this.map.cablesOf(node).filter((cable) => cable.peer === peer);
    refill(this.ports, [node, port, cables.map((cable) => this.map.stateOf(node, cable.port))], () => [
      table(
        ["from", "to", "state", ""],
        cables.map((cable) => [
          this.end(node, cable.port),
          this.end(cable.peer, cable.peerPort),
          this.portState(cable),
          cable.port === port ? el("b", "selected") : linkButton("select", () => this.view.select(node, cable.port)),
        ]),
      ),
    ]);
  }

  /** @param {number[]} adapters */
  showPorts(adapters) {
    const { node } = this.map.selected;
    const cables = adapters.flatMap((adapter) => this.map.cablesOf(adapter));
    const fault = this.map.stateOf(node, 0);
    const several = adapters.length > 1;
    const adapterOf = (/** @type {Cable} */ cable) => {
      const device = this.names[cable.node].split("/")[1];
      return cable.node === node ? el("b", device) : linkButton(device, () => this.view.select(cable.node));
    };
    refill(this.ports, [node, 0, fault, cables.map((cable) => this.map.stateOf(cable.node, cable.port))], () => [
      fault ? el("p.bad", `It is under a fault: ${fault}.`) : "",
      several ? el("h3", `Machine ${this.map.layout.machineOf(node)} has ${adapters.length} adapters`) : "",
      table(
        [...(several ? ["adapter"] : []), "port", "state", "cabled to", ""],
        cables.map((cable) => [
          ...(several ? [adapterOf(cable)] : []),
          cable.port,
          this.portState(cable),
          this.end(cable.peer, cable.peerPort),
          linkButton("cable", () => this.view.select(cable.node, cable.port)),
        ]),
      ),
    ]);
  }

  /** Asks again whenever a connection of the run has changed, with one request at a time. */
  async askForPeers() {
    const machine = () => this.map.layout.machineOf(this.map.selected.node);
    const asked = machine();
    const wanted = JSON.stringify([asked, this.view.connectionChanges()]);
    if (this.asking || wanted === this.askedFor) {
      return;
    }
    this.asking = true;
    this.askedFor = wanted;
    const peers = await this.view.source.peers(asked).catch((failure) => String(failure.message));
    this.asking = false;
    if (this.map.selected.node >= 0 && machine() === asked) {
      this.peers = peers;
    }
    this.update();
  }

  /** @param {number[]} adapters */
  showConnections(adapters) {
    const { peers, view } = this;
    if (typeof peers === "string") {
      refill(this.connections, peers, () => [el("p.quiet", peers)]);
      return;
    }
    const own = adapters.map((adapter) => this.names[adapter]);
    const other = (/** @type {PairJson} */ pair) => (own.includes(pair.host) ? pair.peer : pair.host);
    const rows = peers.connections
      .map((connection) => ({ name: connection.name, with: other(connection), ...this.stateOf(connection) }))
      .sort((one, next) => Number(one.state === "up") - Number(next.state === "up") || next.losses - one.losses);
    const ladderLink = (/** @type {string} */ label, /** @type {string} */ name) =>
      linkButton(label, () => showLadder(view.source, name, view.moment()));
    refill(this.connections, [rows, peers.pairs], () => [
      el("h3", rows.length === 0 && peers.pairs.length > 0 ? "Peers" : `Connections: ${figure(rows.length)}`),
      rows.length === 0
        ? ""
        : el(
            "div.scroll.connections",
            table(
              ["ladder", "with", "state", "losses"],
              rows.map((row) => [
                ladderLink(row.name, row.name),
                row.with,
                ["up", "closed", "not yet"].includes(row.state) ? row.state : el("span.bad", row.state),
                row.losses,
              ]),
            ),
          ),
      peers.pairs.length === 0
        ? ""
        : el(
            "p.bar.pairs",
            "Ladder of all that passed to and from",
            ...peers.pairs.slice(0, 50).map((pair) => ladderLink(other(pair), `${pair.host}:${pair.peer}`)),
          ),
    ]);
  }

  /**
   * Returns a connection's state at the map's moment. An app may not notice for long that a port is down.
   * @param {ConnectionJson} connection
   */
  stateOf(connection) {
    const changes = connection.changes.filter((change) => change.time_s <= this.view.moment());
    const state = changes.at(-1)?.state ?? "not yet";
    const cutOff = [connection.host, connection.peer].find((name) => {
      const cables = this.map.cablesOf(this.view.nodeNamed(name));
      return cables.length > 0 && cables.every((cable) => this.map.stateOf(cable.node, cable.port));
    });
    return {
      state: state === "up" && cutOff ? `cut off at ${cutOff}` : state,
      losses: changes.filter((change) => change.lost).length,
    };
  }
}
