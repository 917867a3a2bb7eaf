// A form with data-send="METHOD address" goes as JSON. Its answer is put into the element named by data-into;
// else data-then says where to go, or "refresh"; else the page loads again.
// With data-remembers, the form's text is kept in the address, and a reload sends it again.

import { keepDraft } from "./drafts.js";
import { plan, prepare, refresh } from "./live.js";
import { fill, request, say } from "./requests.js";

const SECOND_CLICK_MS = 700;

function valuesOf(form, submitter) {
  const values = {};
  for (const [name, value] of new FormData(form, submitter)) {
    const { dataset } = [...form.elements].find((control) => control.name === name);
    if (!value.trim()) continue;
    if ("lines" in dataset) values[name] = value.split("\n").map((line) => line.trim()).filter(Boolean);
    else if ("many" in dataset) (values[name] ??= []).push(value);
    else values[name] = "json" in dataset ? JSON.parse(value) : value;
  }
  return values;
}

async function send(form, values) {
  const [method, address] = form.dataset.send.split(" ");
  const answer = request(method, address, method === "DELETE" ? undefined : values);
  const { into, then } = form.dataset;
  if (into) {
    const target = document.getElementById(into);
    if ("remembers" in form.dataset) history.replaceState({ ...values, fresh: false }, "", `?query=${encodeURIComponent(values.query ?? "")}`);
    // Further results take the place of the first when they have come.
    if (!(values.pages && target.firstChild)) target.replaceChildren(form.querySelector("template").content.cloneNode(true));
    return fill(target, answer);
  }
  const result = await (await answer).json().catch(() => ({}));
  if (result.left_out?.length) sessionStorage.leftOut = result.left_out.join("\n");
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
  await send(form, valuesOf(form, event.submitter)).catch((error) => {
    say(notice, error.message);
    notice.scrollIntoView({ block: "nearest" });
  });
  form.removeAttribute("aria-busy");
});

// The first click may have put another button under the pointer, such as "Pause" for "Run again".
let lastClick;
document.addEventListener("click", (event) => {
  if (!event.detail) return;
  const isNear = lastClick && Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < 5;
  if (isNear && (event.detail > 1 || event.timeStamp - lastClick.timeStamp < SECOND_CLICK_MS)) {
    event.preventDefault();
    event.stopPropagation();
  } else lastClick = event.target.closest("[data-then=refresh] button") && event;
}, true);

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits] select")) target.form.requestSubmit();
  if (target.form?.id === "export") fitExport(target.form);
});

function fitExport(form) {
  form.elements.table.disabled = Boolean(form.querySelector("[data-whole]:checked"));
  form.elements.columns.disabled = form.elements.format.value === "warc.gz";
}

// A browser may keep a whole page for its Back button, also after signing out.
addEventListener("pageshow", ({ persisted }) => persisted && "private" in document.body.dataset && location.reload());

document.addEventListener("click", ({ target }) => {
  if ("keeps" in target.dataset) {
    keepDraft();
    // The address may have changed since the page was drawn.
    const parameters = new URLSearchParams(location.search);
    parameters.set("locale", new URL(target.href).searchParams.get("locale"));
    target.search = parameters;
  }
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

if (sessionStorage.leftOut) {
  const notice = document.getElementById("left-out");
  say(notice, `${notice.textContent}\n${sessionStorage.leftOut}`);
  sessionStorage.removeItem("leftOut");
}

// On a phone the tabs scroll. scrollIntoView would also move where the Tab key starts.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.clientWidth / 3;
for (const zone of document.getElementsByName("timezone")) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
if (document.forms.export) fitExport(document.forms.export);
const remembering = document.querySelector("[data-remembers]");
// Only what was asked in this tab: a link from elsewhere sends nothing.
if (remembering && history.state) send(remembering, history.state);
prepare(document);
plan();
