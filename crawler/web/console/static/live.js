// Keeps the parts marked data-live up to date, as long as one of them has data-every.

import { fill, request, say } from "./requests.js";

const trouble = document.getElementById("trouble");
const loaded = new WeakMap();
let timer, latest = 0, failing = false;

export async function refresh() {
  const turn = ++latest;
  try {
    const html = await (await request("GET", location.href)).text();
    if (turn !== latest) return;
    const fresh = new DOMParser().parseFromString(html, "text/html");
    showTimes(fresh);
    for (const part of [...fresh.querySelectorAll("[data-live]")]) {
      const old = document.getElementById(part.id);
      if (old) patch(old, part);
    }
    prepare(document);
    if (failing) say(trouble, "");
    failing = false;
  } catch (error) {
    failing = true;
    say(trouble, error.message);
  }
  plan();
}

const keyOf = (node) => `${node.nodeName} ${node.id || (node.classList?.[0] ?? "")}`;
const OF_THE_READER = ["open", "aria-busy"];

// Changes only what differs, so that the selection, the focus and an open menu stay as they are.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data = fresh.data);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (OF_THE_READER.includes(name) || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  if (old.dataset.load) return;
  const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    let twin = next;
    // Text is never looked for further on, which would drop the elements before it.
    while (isElement(child) && twin && keyOf(twin) !== keyOf(child)) twin = twin.nextSibling;
    if (!twin || keyOf(twin) !== keyOf(child)) old.insertBefore(child, next);
    else {
      while (next !== twin) (next = next.nextSibling).previousSibling.remove();
      next = twin.nextSibling;
      patch(twin, child);
    }
  }
  while (next?.nextSibling) next.nextSibling.remove();
  next?.remove();
}

export function plan() {
  clearTimeout(timer);
  const seconds = document.querySelector("[data-every]")?.dataset.every;
  if (seconds) timer = setTimeout(() => (document.hidden ? plan() : refresh()), seconds * 1000);
}

function showTimes(root) {
  for (const time of root.querySelectorAll("time[data-style]")) {
    const { style, zone } = time.dataset;
    const parts = style === "clock" ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" };
    const format = new Intl.DateTimeFormat(document.documentElement.lang, { ...parts, hourCycle: "h23", timeZone: zone });
    const text = format.format(new Date(time.dateTime)) + (style === "zoned" ? ` (${zone ?? format.resolvedOptions().timeZone})` : "");
    if (time.textContent !== text) time.textContent = text;
  }
}

export function prepare(root) {
  showTimes(root);
  for (const part of root.querySelectorAll("[data-load]")) {
    if (loaded.get(part) !== part.dataset.load) fill(part, request("GET", part.dataset.load));
    loaded.set(part, part.dataset.load);
  }
  // On a phone the filters stand before the hits, so they start folded.
  for (const filters of root.querySelectorAll(".narrowing")) {
    if (!loaded.has(filters) || !narrow.matches) filters.open = !narrow.matches;
    loaded.set(filters, true);
  }
}

const narrow = matchMedia("(max-width: 52rem)");
narrow.addEventListener("change", () => prepare(document));
