// Carries what has been typed over a change of language, or over signing in again.

const controls = () => [...document.querySelectorAll("main :is(input, select, textarea):not([type=hidden], [type=password])")];
const keyOf = (control) => `${[...document.forms].indexOf(control.form)} ${control.name} ${isBox(control) ? control.value : ""}`;
const isBox = (control) => ["checkbox", "radio"].includes(control.type);
const isSigningIn = () => document.querySelector("[type=password]");

export function keepDraft() {
  if (isSigningIn()) return;
  const values = controls().filter((control) => control.name).map((control) => [keyOf(control), isBox(control) ? control.checked : control.value]);
  const open = [...document.querySelectorAll("main details")].map((details) => details.open);
  const draft = { path: location.pathname, values: Object.fromEntries(values), open };
  document.dispatchEvent(new CustomEvent("draftkept", { detail: draft }));
  sessionStorage.draft = JSON.stringify(draft);
}

function takeDraft() {
  if (!sessionStorage.draft || isSigningIn()) return null;
  const draft = JSON.parse(sessionStorage.draft);
  sessionStorage.removeItem("draft");
  if (draft.path !== location.pathname) return null;
  for (const control of controls()) {
    if (keyOf(control) in draft.values) control[isBox(control) ? "checked" : "value"] = draft.values[keyOf(control)];
  }
  document.querySelectorAll("main details").forEach((details, at) => (details.open = draft.open[at] ?? details.open));
  return draft;
}

// What this page was left with, or null. A view's own script may add to it in the event "draftkept".
export const draft = takeDraft();
