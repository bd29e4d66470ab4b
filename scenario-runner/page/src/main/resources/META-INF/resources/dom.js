// Building the page. Text only ever enters it as text, so no name can become markup.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} name a tag, then its classes, as in "p.quiet"
 * @param {...(Node | string | number)} children
 */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.map((child) => (typeof child === "number" ? figure(child) : child)));
  return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
function linkButton(label, action) {
  return Object.assign(el("button.link", label), { type: "button", onclick: action });
}

/** @type {WeakMap<HTMLElement, string>} */
const drawnStates = new WeakMap();

/**
 * Fills an element only if what it shows has changed. Otherwise a button could be replaced in the middle of a click.
 * @param {HTMLElement} element
 * @param {unknown} state everything on which the content depends
 * @param {() => (Node | string)[]} content
 */
function refill(element, state, content) {
  const key = JSON.stringify(state);
  if (drawnStates.get(element) !== key) {
    drawnStates.set(element, key);
    element.replaceChildren(...content());
  }
}

/**
 * Makes an element that is filled when an answer arrives.
 * @param {() => Promise<(Node | string)[]>} content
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
 * @param {string[]} columns
 * @param {(Node | string | number)[][]} rows
 * @param {number} most how many rows are drawn
 */
function table(columns, rows, most = 500) {
  const drawn = el(
    "table",
    el("tr", ...columns.map((name) => el("th", name))),
    ...rows.slice(0, most).map((row) => el("tr", ...row.map((cell) => el("td", cell)))),
  );
  return el("div", drawn, rows.length > most ? el("p.quiet", `and ${figure(rows.length - most)} more`) : "");
}

/** @param {number} value */
function figure(value) {
  return value.toLocaleString(
    "en-US",
    Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 },
  );
}

/** @param {number} value */
function compact(value) {
  return value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
}

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} nouns
 */
function counted(count, noun, nouns = `${noun}s`) {
  return `${figure(count)} ${count === 1 ? noun : nouns}`;
}

/**
 * Formats a moment of a run.
 * @param {number} time
 */
function seconds(time) {
  return `${time.toFixed(time > 0 && time < 0.1 ? 6 : 3)} s`;
}

/**
 * Formats a length of time in the unit that suits it.
 * @param {number} time in seconds
 */
function duration(time) {
  const step = time === 0 || time >= 1 ? 0 : Math.min(3, Math.ceil(-Math.log10(time) / 3));
  return `${figure(time * 1000 ** step)} ${["s", "ms", "µs", "ns"][step]}`;
}

/** @param {number} bytesPerSecond */
function bitRate(bytesPerSecond) {
  const step = Math.min(4, Math.floor(Math.log10(Math.max(1, bytesPerSecond * 8)) / 3));
  return `${compact((bytesPerSecond * 8) / 1000 ** step)} ${["", "k", "M", "G", "T"][step]}b/s`;
}
