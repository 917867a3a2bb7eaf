// Runs in a page whose list is being followed. It does only what the worker tells it to.
(() => {
  if (window.__siftnetList) return;
  const UNSEEN = new Set(["script", "style", "noscript", "template"]);
  let marked = [];
  let opened = null;
  let isOpening = false;

  window.open = (url) => {
    if (url && URL.canParse(url, document.baseURI)) opened = new URL(url, document.baseURI).href;
    return null;
  };
  navigation.addEventListener("navigate", (event) => {
    if (!isOpening) return;
    if (!event.formData && event.destination.url !== location.href) opened = event.destination.url;
    event.preventDefault();
  });

  function copyOf(node, inert, wasPointer) {
    const copy = inert.importNode(node, false);
    if (node.nodeType !== Node.ELEMENT_NODE) return copy;
    const style = getComputedStyle(node);
    if (UNSEEN.has(node.localName) || style.display === "none" || style.visibility === "hidden") return null;
    const isPointer = style.cursor === "pointer";
    copy.setAttribute("data-siftnet", marked.push(node) - 1);
    if (isPointer && !wasPointer) copy.setAttribute("data-siftnet-pointer", "1");
    const assigned = node.assignedNodes?.() ?? [];
    for (const child of assigned.length ? assigned : (node.shadowRoot ?? node).childNodes) {
      const inner = copyOf(child, inert, isPointer);
      if (inner) copy.appendChild(inner);
    }
    return copy;
  }

  window.__siftnetList = {
    // What can be seen, with a mark on each element by which it can be clicked.
    snapshot(most) {
      marked = [];
      const body = document.body && copyOf(document.body, document.implementation.createHTMLDocument(), false);
      const base = `<base href="${document.baseURI.replaceAll('"', "%22")}">`;
      const html = `<html><head>${base}</head>${body?.outerHTML ?? ""}</html>`;
      return html.length > most ? null : html.toWellFormed();
    },

    press(mark) {
      marked[mark]?.click();
    },

    // The rows may scroll inside a box of their own, and a page too short to scroll still listens.
    async scroll(mark) {
      const boxes = new Set([document.scrollingElement]);
      for (let box = marked[mark]; box; box = box.parentElement) if (box.scrollHeight > box.clientHeight) boxes.add(box);
      for (const box of boxes) box?.scrollTo({ top: box.scrollHeight, behavior: "instant" });
      document.dispatchEvent(new Event("scroll", { bubbles: true }));
    },

    // Where a click on a row leads. The page stays where it is.
    async open(mark, milliseconds) {
      [opened, isOpening] = [null, true];
      marked[mark]?.click();
      for (let waited = 0; !opened && waited < milliseconds; waited += 20) await new Promise((go) => setTimeout(go, 20));
      isOpening = false;
      return opened;
    },
  };
})();
