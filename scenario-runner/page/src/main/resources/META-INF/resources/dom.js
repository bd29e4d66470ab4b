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
  const button = el("button.link", label);
  button.onclick = action;
  return button;
}

/**
 * @param {string[]} columns
 * @param {(Node | string | number)[][]} rows
 */
function table(columns, rows) {
  const most = 500;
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

/** @param {number} time */
function seconds(time) {
  return `${time.toFixed(time > 0 && time < 1 ? 6 : 3)} s`;
}

/** @param {number} bytesPerSecond */
function bitRate(bytesPerSecond) {
  const step = Math.min(4, Math.floor(Math.log10(Math.max(1, bytesPerSecond * 8)) / 3));
  return `${compact((bytesPerSecond * 8) / 1000 ** step)} ${["", "k", "M", "G", "T"][step]}b/s`;
}
