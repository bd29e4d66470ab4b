// The page of a server: starting a run, and following and steering the one that the address names.

async function showHome() {
  byId("home").hidden = false;
  const shipped = field("shipped");
  const load = guarded(async () => {
    field("yaml").value = shipped.value ? await (await call(`scenarios/${encodeURI(shipped.value)}`)).text() : "";
  });
  /** @type {string[]} */
  const names = await ask("scenarios");
  shipped.replaceChildren(
    new Option("paste your own", ""),
    ...names.map((name) => new Option(name, name, false, name === "small-storm.yaml")),
  );
  shipped.onchange = load;
  load();
  byId("starter").onsubmit = guarded(async () => {
    const given = Object.entries({
      scenario: shipped.value,
      seed: field("seed").value,
      pace: field("first-pace").value,
    }).filter(([, value]) => value.trim());
    /** @type {{run_id: string, warnings: string[]}} */
    const started = await ask(`runs?${new URLSearchParams(given)}`, field("yaml").value);
    sessionStorage.setItem(started.run_id, started.warnings.join("\n"));
    location.search = `run=${started.run_id}`;
  });
  /** @type {{run_id: string}[]} */
  const runs = await ask("runs");
  byId("runs").replaceChildren(
    ...runs.map(({ run_id }) =>
      el("li", Object.assign(el("a", run_id), { href: `?run=${encodeURIComponent(run_id)}` })),
    ),
  );
}

/** @param {string} run the run's path */
function wireControls(run) {
  byId("pause").onclick = guarded(() => call(`${run}/${byId("pause").textContent?.toLowerCase()}`, ""));
  byId("pace").onchange = guarded(() => call(`${run}/pace?value=${field("pace").value}`, ""));
  byId("stop").onclick = guarded(() => call(`${run}/stop`, ""));
  byId("injector").onsubmit = guarded(async () => {
    /** @type {{at_s: number | null}} */
    const { at_s } = await ask(`${run}/faults`, field("fault").value);
    byId("injected").textContent = at_s === null ? "queued until the run goes on" : `begins at ${seconds(at_s)}`;
  });
}

/** @param {RunJson} run */
function showControls(run) {
  byId("controls").hidden = run.state !== "running";
  byId("pause").textContent = run.paused ? "Resume" : "Pause";
  const choices = /** @type {HTMLSelectElement} */ (byId("pace"));
  const pace = String(run.pace ?? 0);
  if (![...choices.options].some((option) => option.value === pace)) {
    choices.add(new Option(`${pace}×`, pace));
  }
  if (document.activeElement !== choices) {
    choices.value = pace;
  }
}

/** @param {string} id */
async function showRun(id) {
  const path = `runs/${encodeURIComponent(id)}`;
  /** @type {FabricJson} */
  const fabric = await ask(`${path}/fabric`);
  const view = new RunView(fabric, (node, time) =>
    nodeDetails(path, fabric.names[node], fabric.switches.includes(node), time),
  );
  const links = [
    Object.assign(el("a", "all runs"), { href: "." }),
    downloadLink("scenario", `${path}/scenario`, `${id}.yaml`),
    downloadLink("export", `${path}/export`, `${id}.rdmasim`),
  ];
  byId("links").replaceChildren(...links);
  wireControls(path);
  showProblem(sessionStorage.getItem(id) ?? "");
  /** @type {RunJson} */
  let run = await ask(path);
  const explain = async () => {
    showFindings(run, null, el("p.quiet", "Looking for causes…"));
    showFindings(run, await ask(`${path}/explain`), el("p"));
    byId("findings").append(run.state === "running" ? linkButton("Explain again", guarded(explain)) : "");
  };
  showFindings(run, null, el("p", linkButton("Explain the failures so far", guarded(explain))));
  for (let cutOff = false; ; await new Promise((wake) => setTimeout(wake, 700))) {
    try {
      /** @type {PictureJson & {run: RunJson, complete: boolean}} */
      const picture = await ask(`${path}/picture`);
      run = picture.run;
      view.show(run, picture);
      showControls(run);
      if (cutOff) {
        showProblem("");
      }
      cutOff = false;
      if (picture.complete) {
        break;
      }
    } catch (failure) {
      // The server or the broker may be restarting. The run goes on meanwhile.
      cutOff = true;
      showProblem(`${/** @type {Error} */ (failure).message}; trying again`);
    }
  }
  byId("links").append(run.summary ? downloadLink("report", `${path}/report`, `${id}.html`) : "");
  await explain();
}

byId("sign-in").onsubmit = guarded(async () => {
  sessionStorage.setItem("token", field("token").value.trim());
  location.reload();
});

guarded(() => {
  const id = new URLSearchParams(location.search).get("run");
  return id ? showRun(id) : showHome();
})();
