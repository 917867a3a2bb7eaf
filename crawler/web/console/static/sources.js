// Previews the pasted sources, a few at a time, and gathers the ticked ones when their form is sent.

import { draft } from "./drafts.js";
import { fill, request } from "./requests.js";

const AT_ONCE = 3;
const pasted = document.getElementById("pasted");
const choices = () => [...pasted.querySelectorAll("input:not([type=hidden]), select")];
let kept = draft?.choices?.length && draft.choices;
const cards = () => [...pasted.querySelectorAll(".candidate")].map((card) => {
  const [tick, name] = card.querySelectorAll("input");
  return { card, tick, name, table: JSON.parse(card.dataset.table) };
});

function restore(values) {
  if (values.length !== choices().length) return;
  choices().forEach((control, at) => Object.assign(control, values[at]));
}

async function preview(waiting) {
  for (const { card, name, table } of waiting) {
    if (!card.isConnected) return;
    await fill(card.querySelector(".listed"), request("POST", "/sources/preview", { url: table.url }));
    const title = card.querySelector("[data-title]")?.dataset.title.slice(0, 60);
    if (!title || name.value) continue;
    // Many sites call their lists the same, and sources with one name count as one.
    const isTaken = cards().some((other) => other.name.value === title);
    name.value = isTaken ? `${title} ${table.url.replace(/^.*?:\/\//, "").slice(0, 39)}` : title;
  }
}

pasted.addEventListener("filled", ({ target }) => {
  if (target !== pasted) return;
  if (kept) restore(kept);
  kept = null;
  const waiting = cards().values();
  for (let count = 0; count < AT_ONCE; count++) preview(waiting);
  pasted.scrollIntoView({ block: "start" });
});

pasted.addEventListener("submit", ({ target }) => {
  const ticked = cards().filter(({ tick }) => tick.checked);
  target.elements.sources.value = JSON.stringify(ticked.map(({ name, table }) => ({ ...table, name: name.value })));
});

document.addEventListener("draftkept", ({ detail }) => (detail.choices = choices().map(({ value, checked }) => ({ value, checked }))));
if (kept) document.querySelector("[data-into=pasted]").requestSubmit();
