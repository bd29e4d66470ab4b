// The REST API. The token, if the server wants one, lasts as long as the tab.

const UNAUTHORIZED = 401;
const NOT_FOUND = 404;

/** The server's answer to a request that it did not fulfil. */
class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path under api/
 * @param {RequestInit} request
 */
async function call(path, request = {}) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}`, {
    headers: { "Content-Type": "application/yaml", ...(token ? { Authorization: `Bearer ${token}` } : {}) },
    ...request,
  }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.status === UNAUTHORIZED) {
    askForToken(token !== null);
  }
  if (!response.ok) {
    const problem = await response
      .json()
      .catch(() => ({ error: `the server answered ${response.status} ${response.statusText}` }));
    throw new Refusal(response.status, problem.error);
  }
  return response;
}

/**
 * @param {string} path
 * @param {RequestInit} request
 */
async function ask(path, request = {}) {
  return (await call(path, request)).json();
}

/** @param {string} body */
function post(body = "") {
  return { method: "POST", body };
}

/** @param {string} id */
function pathOf(id) {
  return `runs/${encodeURIComponent(id)}`;
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((wake) => setTimeout(wake, milliseconds));
}

/**
 * @param {unknown} failure
 * @param {number} status
 */
function isRefusal(failure, status) {
  return failure instanceof Refusal && failure.status === status;
}

/** @param {boolean} wrong whether a token has been tried */
function askForToken(wrong) {
  sessionStorage.removeItem("token");
  byId("home").hidden = byId("run").hidden = byId("sign-out").hidden = true;
  byId("sign-in").hidden = false;
  if (wrong) {
    byId("token-problem").textContent = "Wrong token.";
  }
  field("token").select();
}

function wireSignIn() {
  byId("sign-out").hidden = sessionStorage.getItem("token") === null;
  byId("sign-out").onclick = () => {
    sessionStorage.clear();
    location.reload();
  };
  byId("sign-in").onsubmit = guarded(async () => {
    const token = field("token").value.trim();
    // A header can hold nothing else, so the browser would refuse to send it.
    if (/^[ -~]+$/.test(token)) {
      sessionStorage.setItem("token", token);
      await call("scenarios");
      location.reload();
    } else {
      askForToken(true);
      byId("token-problem").append(" It has a character that no token has, such as a curly quote.");
    }
  });
}

/**
 * Wraps the action of a click, so that the page shows its error.
 * @param {() => Promise<unknown>} action
 */
function guarded(action) {
  return (/** @type {Event | undefined} */ event = undefined) => {
    event?.preventDefault();
    showProblem("");
    action().catch((failure) => showProblem(isRefusal(failure, UNAUTHORIZED) ? "" : failure.message));
  };
}

/**
 * Runs a button's action unless it is running already. The button stays disabled for as long as a double click takes.
 * @param {HTMLElement} element
 * @param {string} meanwhile what the button says while the action runs
 * @param {() => Promise<unknown>} action
 */
async function once(element, meanwhile, action) {
  const button = /** @type {HTMLButtonElement} */ (element);
  if (button.disabled) {
    return;
  }
  const label = button.textContent;
  const doubleClick = sleep(500);
  Object.assign(button, { disabled: true, textContent: meanwhile });
  try {
    await action();
  } finally {
    doubleClick.then(() => Object.assign(button, { disabled: false, textContent: label }));
  }
}

/** @param {string} text */
function showProblem(text) {
  Object.assign(byId("problem"), { hidden: !text, textContent: text });
}

/**
 * Deletes a run if the user confirms it, and tells whether they did.
 * @param {string} id
 * @param {boolean} running
 */
async function deleteRun(id, running) {
  const confirmed = confirm(`${running ? "This run has not ended. " : ""}Delete ${id} from the broker, for good?`);
  if (confirmed) {
    await call(`${pathOf(id)}?force=${running}`, { method: "DELETE" });
  }
  return confirmed;
}

/**
 * Makes a link that downloads through a script, because a plain link would not send the token.
 * @param {string} label
 * @param {string} path
 * @param {string} name
 */
function downloadLink(label, path, name) {
  return Object.assign(el("a", label), {
    href: `api/${path}`,
    download: name,
    onclick: sessionStorage.getItem("token")
      ? guarded(async () =>
          Object.assign(el("a"), {
            href: URL.createObjectURL(await (await call(path)).blob()),
            download: name,
          }).click(),
        )
      : null,
  });
}
