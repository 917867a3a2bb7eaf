// Makes a template from the values that are clicked in a snapshot. The snapshot runs no script: this one listens in it.

import { draft } from "./drafts.js";
import { fill, request } from "./requests.js";
import { textNodes, whenShown } from "./snapshot.js";

const byId = (id) => document.getElementById(id);
const root = byId("pointing"), picks = byId("picks"), preview = byId("preview");
const frame = root?.querySelector("iframe");
const squeezed = (text) => text.replace(/\s+/g, " ").trim();
const STYLE = `* { cursor: crosshair !important }
  [data-siftnet-picked] { background: #b8f0e4 !important; color: #06231f !important; outline: 2px solid #0f766e !important }
  [data-siftnet-here] { outline: 2px dashed #0f766e !important; outline-offset: 2px !important }`;
const marks = new WeakMap();
let page = root?.dataset.page, timer, latest = 0;

function rows() {
  return [...picks.children].map((row) => {
    const [name, value] = row.querySelectorAll("input");
    return { page: row.dataset.page, name: name.value.trim(), value: value.value.trim(), at: row.dataset.at };
  });
}

// In "<b>Price:</b> $5" the element's own text is the value; in a paragraph with links, all of it is.
function valueOf(element) {
  const own = textNodes(element);
  return squeezed(own.length === 1 && own[0] === element.lastChild ? own[0].data : element.textContent);
}

function nameFor(element) {
  const taken = new Set(rows().filter((row) => row.page === page).map((row) => row.name));
  const own = [element?.id, element?.classList[0]].filter((name) => /^[a-z][a-z_-]{2,20}$/i.test(name ?? ""));
  const others = rows().map((row) => row.name).filter((name) => !taken.has(name));
  const heading = element?.localName === "h1" ? ["heading"] : [];
  const guesses = [...own.map((name) => name.replaceAll("-", "_")), ...heading];
  let number = 1;
  while (taken.has(`field_${number}`)) number++;
  const wishes = [...guesses.filter((name) => others.includes(name)), ...others, ...guesses];
  return wishes.find((name) => !taken.has(name)) ?? `field_${number}`;
}

function addRow({ name, value, page, at }) {
  const row = byId("pick").content.firstElementChild.cloneNode(true);
  const [nameBox, valueBox] = row.querySelectorAll("input");
  [nameBox.value, valueBox.value, row.dataset.page] = [name, value, page];
  if (at) row.dataset.at = at;
  return picks.appendChild(row);
}

function pick(value, element) {
  const at = element?.closest("[data-siftnet-at]")?.dataset.siftnetAt;
  const row = addRow({ name: nameFor(element), value, page, at }), nameBox = row.querySelector("input");
  element?.setAttribute("data-siftnet-picked", "");
  marks.set(row, element);
  nameBox.focus({ preventScroll: true });
  nameBox.select();
  learnSoon();
}

function learnSoon() {
  clearTimeout(timer);
  latest++;
  // What is shown is out of date, so it must not be saved.
  preview.setAttribute("aria-busy", "true");
  for (const button of preview.querySelectorAll("button.primary")) button.disabled = true;
  timer = setTimeout(learn, 250);
}

async function learn() {
  const turn = latest, whole = rows().filter((row) => row.name && row.value);
  if (!whole.length) preview.replaceChildren();
  else {
    if (!preview.querySelector("form")) preview.replaceChildren(byId("waiting").content.cloneNode(true));
    const lesson = {
      picks: whole,
      name: byId("template-name").value.trim() || undefined,
      url: byId("template-url").value.trim() || undefined,
    };
    await fill(preview, request("POST", `${root.dataset.crawl}/templates/preview`, lesson), () => turn === latest);
  }
  if (turn === latest) preview.removeAttribute("aria-busy");
}

function listen(inner) {
  inner.head.append(Object.assign(inner.createElement("style"), { textContent: STYLE }));
  const holders = [...inner.body.querySelectorAll("*")].filter((element) => textNodes(element).length && element.getClientRects().length);
  let here;
  const moveTo = (element) => {
    here?.removeAttribute("data-siftnet-here");
    (here = element)?.setAttribute("data-siftnet-here", "");
  };
  const take = (element) => {
    const selection = inner.getSelection(), value = squeezed(String(selection)) || valueOf(element);
    selection.removeAllRanges();
    if (value && !element.hasAttribute("data-siftnet-picked")) pick(value, element);
  };
  const isWhole = (element) => element === inner.body || element === inner.documentElement;
  inner.addEventListener("mouseover", ({ target }) => moveTo(isWhole(target) ? undefined : target));
  inner.addEventListener("click", (event) => {
    event.preventDefault();
    if (!isWhole(event.target) || !inner.getSelection().isCollapsed) take(event.target);
  });
  inner.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (step) {
      moveTo(holders.at((Math.max(holders.indexOf(here), -step) + step) % holders.length));
      here?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && here) take(here);
    else return;
    event.preventDefault();
  });
  root.dataset.ready = page;
}

if (root) {
  whenShown(frame, listen);
  document.addEventListener("draftkept", ({ detail }) => (detail.picks = rows()));
  if (draft?.picks?.map(addRow).length) learnSoon();
  root.addEventListener("input", learnSoon);
  byId("type-value").addEventListener("click", () => pick(""));
  picks.addEventListener("click", ({ target }) => {
    if (target.localName !== "button") return;
    marks.get(target.parentElement)?.removeAttribute("data-siftnet-picked");
    target.parentElement.remove();
    byId("type-value").focus();
    learnSoon();
  });
  preview.addEventListener("click", ({ target }) => {
    if (!target.dataset.point) return;
    page = target.dataset.point;
    frame.src = `${root.dataset.crawl}/pages/${page}/frame?pointing=true`;
    root.scrollIntoView();
    frame.focus();
  });
}
