// The page of a server: following and steering the run that the address names, or else the first page.

/**
 * @param {string} path the run's
 * @param {FabricJson} fabric
 * @param {Injector} injector
 * @returns {Source}
 */
function serverSource(path, fabric, injector) {
  /** @type {(name: string, time: number) => Node} */
  const replayed = (name, time) =>
    later(async () => {
      /** @type {{until_s: number, divergence: string | null, state: Record<string, TableJson[]>}} */
      const answer = await ask(`${path}/replay?node=${encodeURIComponent(name)}&until=${time.toFixed(9)}s`);
      return [
        answer.divergence ? el("p.bad", answer.divergence) : el("h3", `Its state at ${seconds(answer.until_s)}`),
        ...answer.state[name].flatMap(({ title, columns, rows }) => [
          el("p.caption", `${title}: ${figure(rows.length)}`),
          rows.length === 0
            ? ""
            : el(
                "div.scroll",
                table(
                  columns,
                  rows.map((row) => row.map(String)),
                ),
              ),
        ]),
      ];
    });
  return {
    frame: (time) => ask(`${path}/frame?at=${time.toFixed(9)}s`),
    peers: (machine) => ask(`${path}/peers?node=${encodeURIComponent(machine)}`),
    ladder: (name) => ask(`${path}/ladder?connection=${encodeURIComponent(name)}`),
    state: (node, time) => {
      const state = () => replayed(fabric.names[node], time);
      const offer = el(
        "p",
        linkButton("Execute its shard again for its counters and queues", () => offer.replaceWith(state())),
      );
      return fabric.switches.includes(node) ? offer : state();
    },
    faultForm: (map) => injector.form(map),
  };
}

/** @param {string} path the run's */
function wireControls(path) {
  byId("pause").onclick = guarded(() => call(`${path}/${byId("pause").textContent?.toLowerCase()}`, post()));
  byId("pace").onchange = guarded(() => call(`${path}/pace?value=${field("pace").value}`, post()));
  byId("stop").onclick = guarded(() => once(byId("stop"), "Stopping…", () => call(`${path}/stop`, post())));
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

/**
 * @param {RunView} view
 * @param {string} path the run's
 */
async function explain(view, path) {
  const run = /** @type {RunJson} */ (view.shown?.run);
  const again = (/** @type {string} */ label) => linkButton(label, () => explain(view, path));
  /** @type {(explanation: CausesJson | null, remark: Node | string) => void} */
  const show = (explanation, remark) => {
    // An answer for a run that has ended meanwhile must not replace the final one.
    if (view.shown?.run.state === run.state) {
      showCauses(view, run, explanation, remark);
    }
  };
  show(null, el("p.quiet", "Looking for causes…"));
  await ask(`${path}/causes`).then(
    (causes) =>
      show(
        causes,
        run.state === "running" ? el("p", `As of ${seconds(run.simulated_s)}. `, again("Explain again")) : "",
      ),
    (failure) => show(null, el("p.bad", `${failure.message} `, again("Try again"))),
  );
}

/**
 * Draws the run until it will not change again, and tells whether it got that far.
 * @param {RunView} view
 * @param {string} path the run's
 * @param {Injector} injector
 */
async function follow(view, path, injector) {
  for (;;) {
    const began = performance.now();
    try {
      /** @type {PictureJson & {run: RunJson, complete: boolean}} */
      const picture = await ask(`${path}/picture`, { signal: AbortSignal.timeout(20_000) });
      view.show(picture.run, picture);
      showControls(picture.run);
      byId("run").classList.toggle("reading", picture.run.state !== "running" && !picture.complete);
      await injector.follow(picture.run);
      if (picture.complete) {
        return true;
      }
    } catch (failure) {
      const { message } = /** @type {Error} */ (failure);
      if (isRefusal(failure, UNAUTHORIZED)) {
        // The form for the token has taken the run's place, and the run's state is no longer known.
        byId("state").hidden = true;
        return false;
      }
      if (isRefusal(failure, NOT_FOUND)) {
        showState("deleted", "The run has been deleted", [el("p.bad", message)]);
        byId("controls").hidden = byId("delete").hidden = byId("links").hidden = byId("first-cause").hidden = true;
        return false;
      }
      // The server or the broker may be restarting. The run goes on meanwhile.
      showState("unreachable", "No news of the run", [el("p.bad", `Cause: ${message}. The page keeps trying.`)]);
    }
    // A large picture is asked for less often, so that drawing it leaves the browser time to respond.
    await sleep(Math.min(5000, Math.max(500, 3 * (performance.now() - began))));
  }
}

/** @param {string} id */
async function showRun(id) {
  const path = pathOf(id);
  byId("all-runs").hidden = false;
  /** @type {[FabricJson, FaultFormJson[]]} */
  const [fabric, forms] = await Promise.all([ask(`${path}/fabric`), ask("fault-forms")]);
  const injector = new Injector(path, forms);
  const view = new RunView(fabric, serverSource(path, fabric, injector));
  byId("links").replaceChildren(
    downloadLink("scenario", `${path}/scenario`, `${id}.yaml`),
    downloadLink("export", `${path}/export`, `${id}.rdmasim`),
  );
  byId("delete").hidden = false;
  byId("delete").onclick = guarded(() =>
    once(byId("delete"), "deleting…", async () => {
      if (await deleteRun(id, view.shown?.run.state === "running")) {
        location.href = ".";
      }
    }),
  );
  wireControls(path);
  const warnings = sessionStorage.getItem(`warnings of ${id}`);
  Object.assign(byId("warnings"), { hidden: !warnings, textContent: warnings });
  byId("first-cause").replaceChildren(
    el(
      "p",
      linkButton("Explain the failures so far", () => explain(view, path)),
    ),
  );
  if (await follow(view, path, injector)) {
    byId("links").append(view.shown?.run.summary ? downloadLink("report", `${path}/report`, `${id}.html`) : "");
    await explain(view, path);
  }
}

wireSignIn();
guarded(() => {
  const id = new URLSearchParams(location.search).get("run");
  return id ? showRun(id) : showHome();
})();
