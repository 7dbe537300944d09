// Starts the page, switches between its views, and runs the two small ones.

import "./highlight.js";
import { $, call, latestCall, reporting, say, unlock } from "./shell.js";
import { refresh } from "./translate.js";

const askRules = latestCall("workbench/rules");

async function showUpdates() {
  $("#updates").innerHTML = (await call("workbench/corrections", {})).html;
  for (const time of document.querySelectorAll("time")) time.textContent = new Date(time.textContent).toLocaleString();
}

async function showView() {
  const name = ["#rules", "#corrections"].includes(location.hash) ? location.hash.slice(1) : "translate";
  for (const view of document.querySelectorAll("[data-view]")) view.hidden = view.dataset.view !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  $(`[data-view=${name}] :is(textarea, input)`)?.focus();
  if (name === "corrections") await showUpdates();
}

$("#rules-form").addEventListener("submit", reporting(async () => {
  $("#rules").innerHTML = (await askRules({ q: $("#phrase").value })).html;
}));

$("#updates").addEventListener("click", reporting(async ({ target }) => {
  const { update, count } = target.dataset;
  if (!update || !confirm(`Delete update ${update}, with its ${count}?`)) return;
  await call("workbench/undo", { number: update });
  say("Taken back.");
  await Promise.all([showUpdates(), refresh()]);
}));

reporting(async () => {
  const { language, keyRequired, readOnly } = await call("frontend/settings");
  $("#languages").textContent = `${language.source.name} → ${language.target.name}`;
  $("#source").lang = $("#phrase").lang = $("#rules").lang = $("#panel").lang = language.source.code;
  $("#wanted").lang = language.target.code;
  document.body.classList.toggle("read-only", readOnly);
  if (keyRequired) await unlock();
  addEventListener("hashchange", reporting(showView));
  await showView();
})();
