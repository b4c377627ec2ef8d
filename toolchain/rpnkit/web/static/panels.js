// What stands round the calculator and the editor: the listing, the memory and the description.

import { lettering } from "./calculator.js";
import { byId, element, fillSelect, fillTable, setText, tableRow } from "./dom.js";
import { isOvertaken } from "./requests.js";
import { editor } from "./text.js";

let shown = {}; // the position, and its line in the text

export function chooseTab(panel) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const own = tab.getAttribute("aria-controls");
    tab.ariaSelected = own === panel;
    byId(own).hidden = own !== panel;
  }
  markRow();
}

// A narrow screen has room for either the program or the calculator.
export function chooseView(view) {
  document.body.dataset.view = view;
  for (const button of byId("views").children) button.ariaPressed = button.dataset.view === view;
}

export function showProgram({ title, description, example, lines }, front) {
  setText(byId("title"), title);
  document.title = [title, front.title, "rpnkit"].filter(Boolean).join(" · ");
  byId("description").replaceChildren(...description.split("\n\n").filter(Boolean).map((text) => element("p", {}, text)));
  byId("example").hidden = !example.length;
  fillTable(byId("example").querySelector("table"), example);
  byId("listing").firstElementChild.replaceChildren(...lines.map((line) => tableRow(line.cells, { position: line.position })));
  shown = {};
}

export function showShortcuts({ shortcuts }) {
  const entries = Object.entries(shortcuts).map(([character, legend]) =>
    element("div", {}, element("dt", {}, character.trim() || "Space"), element("dd", {}, ...lettering(legend))),
  );
  byId("shortcuts").querySelector("dl").replaceChildren(...entries);
}

function showRoll(roll, lines) {
  if (roll.textContent === lines.join("\n")) return;
  roll.textContent = lines.join("\n");
  roll.scrollTop = roll.scrollHeight;
}

export function showModules({ modules, paper }, { takes_modules, devices }) {
  byId("modules").hidden = !takes_modules;
  byId("printer").hidden = !paper.lines.length && !modules.includes("printer");
  byId("paper").style.setProperty("--columns", paper.columns);
  showRoll(byId("paper"), paper.lines);
  const choices = [
    { name: "", title: "Plug in…" },
    ...devices.filter((name) => !modules.includes(name)).map((name) => ({ name, title: name })),
    { name: "file", title: "a module's file…" },
    ...(modules.length ? [{ name: "none", title: "nothing: take all out" }] : []),
  ];
  fillTable(byId("modules").querySelector("table"), modules.map((name) => [name]));
  if (byId("plug").textContent !== choices.map(({ title }) => title).join("")) fillSelect(byId("plug"), choices);
}

export function showMemory({ stack, registers, shown: pauses, running, real_speed, time, in_step }) {
  fillTable(byId("stack"), stack);
  fillTable(byId("registers"), registers);
  byId("shown").parentElement.hidden = !pauses.length;
  showRoll(byId("shown"), pauses);
  setText(byId("run"), running ? "Stop" : "Run");
  setText(byId("time"), time && `${time} on the real machine`);
  if (!isOvertaken()) byId("real-speed").checked = real_speed;
  byId("behind").hidden = in_step;
}

// The editor scrolls to the line only when the calculator has moved there, and not while it runs at full speed.
export function showPosition({ position, display }, line, hasMoved) {
  if (position === shown.position && line === shown.line) return;
  shown = { position, line };
  editor.showLine(line, hasMoved && display !== null);
  markRow();
}

function markRow() {
  const listing = byId("listing");
  listing.querySelectorAll("[aria-current]").forEach((row) => row.removeAttribute("aria-current"));
  const rows = listing.querySelectorAll(`[data-position="${shown.position}"]`);
  rows.forEach((row) => row.setAttribute("aria-current", "step"));
  // Not scrollIntoView, which would scroll the page too.
  const offset = rows.length ? rows[0].offsetTop - listing.scrollTop : 0;
  if (offset < 0 || offset > listing.clientHeight - 60) listing.scrollTop += offset - listing.clientHeight / 3;
}

for (const tab of document.querySelectorAll("[role=tab]")) tab.onclick = () => chooseTab(tab.getAttribute("aria-controls"));
for (const button of byId("views").children) button.onclick = () => chooseView(button.dataset.view);
