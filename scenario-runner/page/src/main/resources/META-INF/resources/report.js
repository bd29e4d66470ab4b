// Draws the run whose data is in this file.

/** @type {ReportJson} */
const report = JSON.parse(byId("data").textContent ?? "");

/** @type {Source} */
const reportSource = {
  frame: async (time) => report.frames.find((frame) => time < frame.until_s) ?? report.frames[report.frames.length - 1],
  peers: async (machine) => {
    if (!report.hosts) {
      throw new Error(`The run is too large for its report to list connections. In its folder, run:
rdmasim events . --node ${machine} --type 'connection.*'`);
    }
    const isOwn = (/** @type {PairJson} */ pair) =>
      [pair.host, pair.peer].some((name) => name.split("/")[0] === machine);
    return { connections: report.hosts.connections.filter(isOwn), pairs: report.hosts.pairs.filter(isOwn) };
  },
  ladder: async (name) => {
    const command = `rdmasim events . --connection ${name} --ladder`;
    const remark = `A report holds the events and the packets that were dropped. For every packet, run this in its folder: ${command}`;
    const connection = report.hosts?.connections.find((each) => each.name === name);
    const rungs = (connection?.changes ?? []).map(({ time_s, state, lost }) => ({
      time_s,
      place: /** @type {const} */ ("ACTIVE"),
      text: lost ? `lost: ${state}` : state,
      lost: "",
      data: false,
    }));
    return name in report.ladders
      ? { ...report.ladders[name], remark }
      : {
          active: connection?.host ?? "",
          passive: connection?.peer ?? "",
          rungs,
          remark: `A report holds the ladders of its root causes. For this one, run this in its folder: ${command}`,
        };
  },
  state: (node, time) =>
    el(
      "div",
      el("p.quiet", "For its queues, ids and timers, run this in the run's folder:"),
      el("code", `rdmasim replay . --node ${report.fabric.names[node]} --until ${time.toFixed(6)}s`),
    ),
  faultForm: () => "",
};

const view = new RunView(report.fabric, reportSource);
view.show(report.run, report.picture);
showCauses(
  view,
  report.run,
  report.explanation,
  report.explanation ? "" : el("p.quiet", "The run has too many events to explain here: use 'rdmasim explain'."),
);
