// Injecting faults into a run: from a form for the selected node or cable, or from a line of YAML.

/** @typedef {{key: string, name: string, label: string}} Target the key of a fault that names it, and that key's value */

class Injector {
  /**
   * @param {string} path the run's
   * @param {FaultFormJson[]} forms
   */
  constructor(path, forms) {
    this.path = path;
    this.forms = forms;
    this.running = true;
    /** The kind that was last chosen, which the next form offers first. */
    this.kind = "";
    /** @type {{answer: number, status: HTMLElement}[]} the faults that wait, each with the place of its answer */
    this.queued = [];
    byId("injector").onsubmit = (event) => {
      event.preventDefault();
      once(byId("inject"), "Inject", () => this.send(field("fault").value, byId("injected")));
    };
  }

  /**
   * @param {string} fault
   * @param {HTMLElement} status where to say what becomes of it
   */
  async send(fault, status) {
    try {
      Injector.say(status, "quiet", "Sending…");
      const answered = (await this.answers()).length;
      /** @type {{at_s: number | null}} */
      const { at_s } = await ask(`${this.path}/faults`, post(fault));
      if (at_s === null) {
        this.queued.push({ answer: Math.max(answered, ...this.queued.map((each) => each.answer + 1)), status });
        Injector.say(status, "quiet", "The fault is queued until the run goes on.");
      } else {
        Injector.report(status, { at_s, refusal: "" });
      }
    } catch (failure) {
      Injector.say(status, "bad", /** @type {Error} */ (failure).message);
    }
  }

  /** @returns {Promise<InjectionJson[]>} */
  answers() {
    return ask(`${this.path}/injections`);
  }

  /**
   * Reports the answers to the faults that were queued, once the run has gone on.
   * @param {RunJson} run
   */
  async follow(run) {
    this.running = run.state === "running";
    if (!this.running) {
      document.querySelector("#node form")?.remove();
    }
    if (this.queued.length > 0 && !run.paused) {
      const answers = await this.answers();
      for (const { answer, status } of this.queued.filter((each) => each.answer < answers.length)) {
        Injector.report(status, answers[answer]);
      }
      this.queued = this.queued.filter((each) => each.answer >= answers.length);
    }
  }

  /**
   * @param {HTMLElement} status
   * @param {InjectionJson} answer
   */
  static report(status, { at_s, refusal }) {
    Injector.say(status, refusal ? "bad" : "good", refusal || `The fault begins at ${seconds(at_s)}.`);
  }

  /**
   * @param {HTMLElement} status
   * @param {string} className
   * @param {string} textContent
   */
  static say(status, className, textContent) {
    Object.assign(status, { className, textContent });
  }

  /**
   * Returns what a fault may name for the map's selection: a cable, a switch, or an adapter and its whole machine.
   * @param {FabricMap} map
   * @returns {Target[]}
   */
  static targetsOf({ layout, selected: { node, port } }) {
    const name = layout.names[node];
    const machine = layout.machineOf(node);
    if (port > 0) {
      return [{ key: "links", name: `${name}:${port}`, label: `${name}:${port}` }];
    }
    return [
      { key: layout.switches.has(node) ? "switches" : "hosts", name, label: name },
      ...(machine === name ? [] : [{ key: "hosts", name: machine, label: `all of ${machine}` }]),
    ];
  }

  /**
   * Makes the form for the map's selection, with the kinds of fault that can act on it.
   * @param {FabricMap} map
   */
  form(map) {
    if (!this.running) {
      return "";
    }
    const targets = Injector.targetsOf(map);
    const forms = this.forms.filter(
      (form) => form.targets.includes(targets[0].key) && (!form.needs_manager || map.managers.has(map.selected.node)),
    );
    const kind = Injector.choice(
      "do",
      forms.map((form) => new Option(form.name, form.name, false, form.name === this.kind)),
    );
    const target = Injector.choice(
      "target",
      targets.map((each) => new Option(each.label)),
    );
    const [description, fields, status] = [el("p.quiet"), el("div.fields"), el("p")];
    const button = el("button.primary", "Inject");
    const showKind = () => {
      const form = forms[kind.selectedIndex];
      this.kind = form.name;
      description.textContent = form.description;
      fields.replaceChildren(...[Injector.AT, ...form.fields].map(Injector.input));
    };
    kind.onchange = showKind;
    showKind();
    status.setAttribute("role", "status");
    const form = el(
      "form.fault",
      el("div.bar", kind, el("span", "on ", targets.length > 1 ? target : targets[0].label), el("span.grow"), button),
      description,
      fields,
      status,
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      const { key, name } = targets[target.selectedIndex];
      const fault = { do: kind.value, [key]: name, ...Injector.valuesIn(fields) };
      once(button, "Inject", () => this.send(JSON.stringify(fault), status));
    };
    return form;
  }

  /** @type {FaultFormJson["fields"][number]} */
  static AT = {
    key: "at",
    doc: "How long after now the fault begins.",
    required: false,
    usual: "now",
    example: "1s",
    choices: [],
  };

  /**
   * @param {string} name
   * @param {HTMLOptionElement[]} options
   */
  static choice(name, options) {
    const select = Object.assign(document.createElement("select"), { name, ariaLabel: name });
    select.append(...options);
    return select;
  }

  /** @param {FaultFormJson["fields"][number]} key */
  static input({ key, doc, required, usual, example, choices }) {
    // Most faults last to the end of the run by default, which is seldom what someone who tries one out wants.
    const value = key === "for" ? "1s" : required ? example : "";
    const input =
      choices.length > 0
        ? Injector.choice(key, [
            ...(required ? [] : [new Option(usual, "")]),
            ...choices.filter((choice) => choice !== usual).map((choice) => new Option(choice)),
          ])
        : Object.assign(el("input"), {
            name: key,
            value,
            required,
            placeholder: usual || (example && `e.g. ${example}`),
          });
    const label = key === "at" ? "at (from now)" : key;
    return Object.assign(el("label", el("span.quiet", label), input), {
      title: example ? `${doc} For example: ${example}` : doc,
    });
  }

  /**
   * Returns the keys that have been filled in. The name OUTER.INNER stands for a key of a nested mapping.
   * @param {HTMLElement} fields
   */
  static valuesIn(fields) {
    /** @type {Record<string, unknown>} */
    const values = {};
    const inputs = /** @type {HTMLInputElement[]} */ ([...fields.querySelectorAll("input, select")]);
    for (const input of inputs.filter((each) => each.value.trim())) {
      const [outer, inner] = input.name.split(".");
      values[outer] = inner ? { ...Object(values[outer]), [inner]: input.value.trim() } : input.value.trim();
    }
    return values;
  }
}
