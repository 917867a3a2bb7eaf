// A form with data-send="METHOD address" goes as JSON. Its answer is put into the element named by data-into;
// else data-then says where to go, or "refresh"; else the page loads again.

import { plan, prepare, refresh } from "./live.js";
import { fill, request, say } from "./requests.js";

function valuesOf(form) {
  const values = {};
  for (const [name, value] of new FormData(form)) {
    const { dataset } = form.elements[name];
    if (value.trim()) values[name] = dataset && "lines" in dataset ? value.split("\n").map((line) => line.trim()).filter(Boolean) : value;
  }
  return values;
}

async function send(form) {
  const [method, address] = form.dataset.send.split(" ");
  const answer = request(method, address, method === "DELETE" ? undefined : valuesOf(form));
  const { into, then } = form.dataset;
  if (into) {
    const target = document.getElementById(into);
    target.replaceChildren(form.querySelector("template").content.cloneNode(true));
    return fill(target, answer);
  }
  const result = await (await answer).json().catch(() => ({}));
  if (result.bad_seeds?.length) sessionStorage.badSeeds = result.bad_seeds.join("\n");
  if (then === "refresh") await refresh();
  else if (then) location.assign(then.replace("{crawl}", encodeURIComponent(result.crawl)));
  else location.reload();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.send) return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const notice = form.querySelector(".problem") ?? document.getElementById("trouble");
  say(notice, "");
  form.setAttribute("aria-busy", "true");
  await send(form).catch((error) => {
    say(notice, error.message);
    notice.scrollIntoView({ block: "nearest" });
  });
  form.removeAttribute("aria-busy");
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.opens) document.getElementById(target.dataset.opens).showModal();
  if ("closes" in target.dataset) target.closest("dialog").close();
});

document.addEventListener("filled", ({ target }) => prepare(target));

const box = document.querySelector("[data-complete]");
if (box) {
  let timer;
  const complete = async () => {
    const typed = box.value;
    const answer = await request("GET", `${box.dataset.complete}?q=${encodeURIComponent(typed)}`).then((r) => r.json(), () => null);
    if (answer && typed === box.value) box.list.replaceChildren(...answer.completions.map((text) => new Option(text)));
  };
  for (const name of ["input", "compositionend"]) {
    box.addEventListener(name, (event) => {
      clearTimeout(timer);
      if (!event.isComposing && box.value.trim()) timer = setTimeout(complete, 150);
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
}

if (sessionStorage.badSeeds) {
  const notice = document.getElementById("bad-seeds");
  say(notice, `${notice.textContent}\n${sessionStorage.badSeeds}`);
  sessionStorage.removeItem("badSeeds");
}

// On a phone the tabs scroll. scrollIntoView would also move where the Tab key starts.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.clientWidth / 3;
for (const zone of document.getElementsByName("timezone")) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
prepare(document);
plan();
