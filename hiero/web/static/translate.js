// The translation view: the lines, and the inspector for the chosen one.
// All markup comes from the server, which escapes the text in it.

import { $, call, latestCall, reporting, say } from "./shell.js";

const askTranslation = latestCall("workbench/translate");
const askExplanation = latestCall("workbench/explain");

let lines = []; // each has source, text and html
let chosen = -1;
let openTitle = null;

function showSections(sections) {
  const open = (title) => {
    openTitle = title;
    for (const tab of $("#tabs").children) tab.ariaSelected = tab.textContent === title;
    $("#panel").innerHTML = sections[title];
  };
  const titles = Object.keys(sections);
  $("#tabs").replaceChildren(
    ...titles.map((title) =>
      Object.assign(document.createElement("button"), { role: "tab", textContent: title, onclick: () => open(title) }),
    ),
  );
  open(titles.includes(openTitle) ? openTitle : titles[0]);
}

async function inspect(wanted) {
  $("#panel").ariaBusy = true;
  try {
    const sections = await askExplanation({ q: lines[chosen].source, wanted });
    if (wanted) openTitle = null;
    showSections(sections);
  } catch (error) {
    if (error.name === "AbortError") return;
    $("#tabs").replaceChildren();
    $("#panel").textContent = error.message;
  }
  $("#panel").ariaBusy = null;
}

async function choose(number) {
  chosen = number;
  for (const [place, row] of [...$("#lines").children].entries()) row.ariaCurrent = place === number || null;
  $("#inspector").hidden = number < 0;
  if (number < 0) return;
  $("#wanted").value = lines[number].text;
  await inspect();
}

async function showLines(text, number) {
  lines = await askTranslation({ q: text });
  $("#lines").innerHTML = lines.map((line) => line.html).join("");
  $("#welcome").hidden = true;
  $("#results").hidden = false;
  await choose(number ?? lines.findIndex((line) => line.text));
}

// After the model has changed.
export async function refresh() {
  if (lines.length) await showLines(lines.map((line) => line.source).join("\n"), chosen);
}

const wantedText = () => $("#wanted").value.replace(/\s*\n\s*/g, " ").trim();

$("#translate-form").addEventListener("submit", reporting(() => showLines($("#source").value)));
$("#correction-form").addEventListener("submit", reporting(() => inspect(wantedText())));

$("#save").addEventListener("click", reporting(async () => {
  $("#save").disabled = true;
  try {
    say((await call("workbench/correct", { q: lines[chosen].source, translation: wantedText() })).message);
    await refresh();
  } finally {
    $("#save").disabled = false;
  }
}));

$("#copy").addEventListener("click", () => {
  // Unlike navigator.clipboard, this works on a page that came from another machine by plain HTTP.
  document.addEventListener("copy", (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/plain", lines.map((line) => line.text).join("\n"));
    say("Copied.");
  }, { once: true });
  document.execCommand("copy");
});

for (const type of ["click", "keydown"]) {
  $("#lines").addEventListener(type, reporting(async ({ target, key = "Enter" }) => {
    const number = [...$("#lines").children].indexOf(target.closest(".line"));
    if (key === "Enter" && number >= 0 && number !== chosen) await choose(number);
  }));
}

$("#panel").addEventListener("click", ({ target }) => {
  if (!target.matches(".hiero-choice")) return;
  $("#wanted").value = target.textContent;
  $("#wanted").focus();
});

document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.requestSubmit();
});
