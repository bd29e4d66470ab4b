// The first page: starting a run, and the list of runs.

/** The form that starts a run. It never overwrites what the user has written. */
class Starter {
  static DEFAULT = "small-storm.yaml";

  /** @param {string[]} names the scenarios that the server offers */
  constructor(names) {
    this.text = field("yaml");
    this.list = field("shipped");
    /** The scenario that the text began as. It names the run, and files are found from its folder. */
    this.origin = "";
    this.edited = false;
    this.list.replaceChildren(new Option("your own text", ""), ...names.map((name) => new Option(name, name)));
    this.list.onchange = guarded(() => this.choose(this.list.value));
    this.text.onbeforeinput = () => {
      if ((this.text.selectionEnd ?? 0) - (this.text.selectionStart ?? 0) >= this.text.value.trimEnd().length) {
        this.origin = "";
      }
    };
    this.text.oninput = () => this.keep(this.text.value, this.origin);
    byId("starter").onsubmit = guarded(() => once(byId("start"), "Starting…", () => this.start()));
    /** @type {{text: string, origin: string} | null} */
    const draft = JSON.parse(sessionStorage.getItem("draft") ?? "null");
    if (draft?.text.trim()) {
      this.text.value = draft.text;
      this.keep(draft.text, draft.origin);
    } else if (names.includes(Starter.DEFAULT)) {
      guarded(() => this.choose(Starter.DEFAULT))();
    }
  }

  /**
   * Takes the text as the user's own, which is then there again after a reload or a run.
   * @param {string} text
   * @param {string} origin
   */
  keep(text, origin) {
    this.edited = text.trim() !== "";
    this.origin = origin;
    this.list.value = "";
    byId("kept").hidden = true;
    sessionStorage.setItem("draft", JSON.stringify({ text, origin }));
  }

  /** @param {string} name */
  async choose(name) {
    byId("kept").hidden = true;
    if (!name) {
      return;
    }
    const text = await (await call(`scenarios/${encodeURI(name)}`)).text();
    const replace = () => {
      sessionStorage.removeItem("draft");
      Object.assign(this, { origin: name, edited: false });
      this.text.value = text;
      this.list.value = name;
      byId("kept").hidden = true;
    };
    if (this.edited) {
      this.list.value = "";
      byId("kept").replaceChildren("Your own text is kept. ", linkButton(`Replace it with ${name}`, replace));
      byId("kept").hidden = false;
    } else {
      replace();
    }
  }

  async start() {
    if (!this.text.value.trim()) {
      throw new Error("The scenario is empty. Write one, or choose one from the list.");
    }
    const given = Object.entries({
      scenario: this.origin,
      seed: field("seed").value.trim(),
      pace: field("first-pace").value.trim(),
    }).filter(([, value]) => value);
    /** @type {{run_id: string, warnings: string[]}} */
    const started = await ask(`runs?${new URLSearchParams(given)}`, post(this.text.value));
    sessionStorage.setItem(`warnings of ${started.run_id}`, started.warnings.join("\n"));
    location.search = `run=${started.run_id}`;
  }
}

/** @param {ListedJson} run */
function listedRun(run) {
  const state = run.state !== "finished" || !run.verdict ? run.state : run.passed ? "passed" : "failed";
  const running = ["running", "paused"].includes(state);
  const remove = linkButton(
    "delete",
    guarded(() => once(remove, "deleting…", async () => (await deleteRun(run.run_id, running)) && listRuns())),
  );
  const facts = [
    run.started && new Date(run.started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }),
    run.duration_s > 0 && `${figure(run.simulated_s)} of ${figure(run.duration_s)} s`,
    run.verdict,
  ];
  return el(
    "li",
    el(
      "div.bar",
      Object.assign(el("a.grow", run.run_id), { href: `?run=${encodeURIComponent(run.run_id)}` }),
      el(`span.pill.${state}`, state),
      remove,
    ),
    el("div.quiet", facts.filter(Boolean).join(" · ")),
  );
}

async function listRuns() {
  /** @type {ListedJson[]} */
  const runs = await ask("overview");
  refill(byId("runs"), runs, () => [runs.length > 0 ? el("ul", ...runs.map(listedRun)) : el("p.quiet", "None yet.")]);
  return runs;
}

async function showHome() {
  /** @type {string[]} */
  const names = await ask("scenarios");
  byId("home").hidden = false;
  new Starter(names);
  while (!byId("home").hidden) {
    const runs = document.hidden ? [] : await listRuns().catch((failure) => listFailed(failure));
    await sleep(runs.some((run) => run.state === "unread") ? 100 : 3000);
  }
}

/**
 * @param {Error} failure
 * @returns {ListedJson[]}
 */
function listFailed(failure) {
  refill(byId("runs"), failure.message, () => [el("p.bad", `${failure.message}; trying again`)]);
  return [];
}
