// Talks to the server, and shows what went wrong. Text from it is only ever set as text.

import { keepDraft } from "./drafts.js";

export async function request(method, address, body) {
  // With the language, the server answers in the console's words.
  const headers = { "Siftnet-Locale": document.body.dataset.locale, "Content-Type": "application/json" };
  const response = await fetch(address, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error(document.body.dataset.offline);
  });
  if (response.ok) return response;
  if (response.status === 401 && address !== "/sign-in") {
    // The session has ended. The form for signing in takes this page's place, and then gives it back.
    keepDraft();
    location.reload();
    return new Promise(() => {});
  }
  const answer = await response.json().catch(() => null);
  throw new Error(answer?.error?.message ?? `HTTP ${response.status}`);
}

export function say(notice, text) {
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !text;
}

// Fills an element with HTML that the server's own pages have escaped.
export async function fill(element, answer, isWanted = () => true) {
  let html, failure;
  try {
    html = await (await answer).text();
  } catch (error) {
    failure = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: error.message });
  }
  if (!isWanted()) return;
  if (failure) element.replaceChildren(failure);
  else element.innerHTML = html;
  element.dispatchEvent(new Event("filled", { bubbles: true }));
}
