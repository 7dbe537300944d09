// What all views share: calls to the server, its key, and messages.

export const $ = (selector) => document.querySelector(selector);

let key = sessionStorage.getItem("key") ?? "";
let underWay = 0;
let messageTimer;

export function say(text, isProblem = false) {
  Object.assign($("#message"), { textContent: text, hidden: !text, className: isProblem ? "problem" : "" });
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => ($("#message").hidden = true), isProblem ? 12000 : 5000);
}

// Makes a listener that shows whatever goes wrong in `action`.
export function reporting(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    try {
      await action(event);
    } catch (error) {
      if (error.name !== "AbortError") say(error.message, true);
    }
  };
}

// Without `fields` it is a GET. Text goes in the body, so that no history or proxy log holds it.
export async function call(path, fields, signal) {
  const request = fields && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...fields, api_key: key }),
  };
  document.body.classList.toggle("busy", ++underWay > 0);
  try {
    const response = await fetch(path, { ...request, signal }).catch((error) => {
      throw signal?.aborted ? error : new Error("The server does not answer. Is hiero serve still running?");
    });
    if (response.ok) return await response.json();
    const answer = await response.json().catch(() => ({ error: response.statusText }));
    throw new Error(answer.error);
  } finally {
    document.body.classList.toggle("busy", --underWay > 0);
  }
}

// Like `call`, but each use drops the one before it, so a slow answer never replaces a newer one.
export function latestCall(path) {
  let controller;
  return (fields) => {
    controller?.abort();
    controller = new AbortController();
    return call(path, fields, controller.signal);
  };
}

// Resolves once the server has accepted a key.
export async function unlock() {
  const attempt = () => call("workbench/key", {}).then(() => "", (error) => error.message);
  if (key && !(await attempt())) return;
  const dialog = $("#key-dialog");
  dialog.addEventListener("cancel", (event) => event.preventDefault());
  dialog.showModal();
  await new Promise((resolve) => {
    $("#key-form").addEventListener("submit", reporting(async () => {
      key = $("#key").value.trim();
      $("#key-problem").textContent = await attempt();
      if (!$("#key-problem").textContent) resolve();
    }));
  });
  sessionStorage.setItem("key", key);
  dialog.close();
}
