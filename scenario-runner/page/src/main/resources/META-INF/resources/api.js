// The REST API. The token, if the server wants one, lasts as long as the tab.

/**
 * @param {string} path under api/
 * @param {string} [body] makes it a POST
 */
async function call(path, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { "Content-Type": "application/yaml", ...(token ? { Authorization: `Bearer ${token}` } : {}) },
    body,
  });
  byId("sign-in").hidden = response.status !== 401;
  if (!response.ok) {
    const problem = await response
      .json()
      .catch(() => ({ error: `the server answered ${response.status} ${response.statusText}` }));
    throw new Error(problem.error);
  }
  return response;
}

/**
 * @param {string} path
 * @param {string} [body]
 */
async function ask(path, body) {
  return (await call(path, body)).json();
}

/**
 * Wraps the action of a click, so that the page shows its error.
 * @param {() => Promise<unknown>} action
 */
function guarded(action) {
  return (/** @type {Event | undefined} */ event = undefined) => {
    event?.preventDefault();
    showProblem("");
    action().catch((failure) => showProblem(failure.message));
  };
}

/** @param {string} text */
function showProblem(text) {
  Object.assign(byId("problem"), { hidden: !text, textContent: text });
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
