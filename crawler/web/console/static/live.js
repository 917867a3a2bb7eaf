// Keeps the parts marked data-live up to date, as long as one of them has data-every.

import { fill, request, say } from "./requests.js";

const trouble = document.getElementById("trouble");
const drawn = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.outerHTML]));
let timer, latest = 0, failing = false;

export async function refresh() {
  const turn = ++latest;
  try {
    const html = await (await request("GET", location.href)).text();
    if (turn !== latest) return;
    const fresh = new DOMParser().parseFromString(html, "text/html");
    for (const part of [...fresh.querySelectorAll("[data-live]")]) replace(part);
    if (failing) say(trouble, "");
    failing = false;
  } catch (error) {
    failing = true;
    say(trouble, error.message);
  }
  plan();
}

function replace(part) {
  const old = document.getElementById(part.id), focused = document.activeElement, selection = getSelection();
  if (!old || drawn.get(part.id) === part.outerHTML) return;
  if (!selection.isCollapsed && old.contains(selection.anchorNode)) return;
  drawn.set(part.id, part.outerHTML);
  const hadFocus = old.contains(focused);
  old.replaceWith(part);
  prepare(part);
  if (!hadFocus) return;
  const isSame = (other) => (focused.id ? other.id === focused.id : other.href && other.href === focused.href);
  [...part.querySelectorAll("a, button")].find(isSame)?.focus({ preventScroll: true });
}

export function plan() {
  clearTimeout(timer);
  const seconds = document.querySelector("[data-every]")?.dataset.every;
  if (seconds) timer = setTimeout(() => (document.hidden ? plan() : refresh()), seconds * 1000);
}

export function prepare(root) {
  for (const time of root.querySelectorAll("time[data-style]")) {
    const style = time.dataset.style === "clock" ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, { ...style, hourCycle: "h23" });
  }
  for (const part of root.querySelectorAll("[data-load]")) fill(part, request("GET", part.dataset.load));
}
