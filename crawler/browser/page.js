// Runs in every page before its own scripts.
(() => {
  const MOST_CLICKS = 200;
  const CLICKABLE = 'a[href^="javascript:" i], a[href="#"], a:not([href]), [onclick], [role="link"]';
  const ACTION = /log\s?(out|off)|sign\s?(out|off)|delete|remove|退出|注销|登出|删除|刪除/i;
  // Taken now, since pages give these names to variables and functions of their own.
  const { URL, MouseEvent, Promise, navigation, eval: evaluate } = window;
  const [wait, scrollTo, addEventListener] = [window.setTimeout, window.scrollTo, window.addEventListener].map((f) =>
    f.bind(window),
  );
  const scrolled = Object.getOwnPropertyDescriptor(window, "scrollY").get.bind(window);
  const found = new Set();
  let scrolls = 0;

  window.open = (url) => {
    if (url && URL.canParse(url, document.baseURI)) found.add(new URL(url, document.baseURI).href);
    return null;
  };

  const shadowsIn = (root) =>
    [...root.querySelectorAll("*")].flatMap((e) => (e.shadowRoot ? [e.shadowRoot, ...shadowsIn(e.shadowRoot)] : []));

  // The tree as it is shown: a shadow root in its host's place, and in each slot what was assigned to it.
  function flatten(node, inert) {
    const copy = inert.importNode(node, false);
    const assigned = node.assignedNodes?.() ?? [];
    for (const child of assigned.length ? assigned : (node.shadowRoot ?? node).childNodes) {
      if (child.localName !== "noscript") copy.appendChild(flatten(child, inert));
    }
    return copy;
  }

  Object.defineProperty(window, "__siftnet", {
    value: {
      // The length of the text, the number of links, and whether the page says that there is more to come.
      state() {
        if (!document.body) return [0, 0, true];
        const text = document.body.innerText + shadowsIn(document).map((root) => root.textContent).join("");
        const waiting = text.length < 2000 && /(loading|please wait|加载中|載入中)\s*(\.\.|…|$)/im.test(text);
        return [text.trim().length, document.links.length, waiting || document.readyState !== "complete"];
      },

      // Returns whether there was anything left to scroll to.
      scroll() {
        const before = scrolled();
        if (scrolls++ < 3) scrollTo({ top: document.documentElement.scrollHeight, behavior: "instant" });
        return scrolled() > before;
      },

      // Whether several rows of one box invite a click and hold no link.
      hasClickableRows() {
        const isRow = (e) =>
          e.textContent.trim().length >= 12 &&
          !e.closest("a[href], nav, aside, button, summary") &&
          !e.querySelector("a[href]:not([href^='#'], [href^='javascript' i]), a[href^='#/'], input, [aria-expanded]") &&
          [e, ...[...e.querySelectorAll("*")].slice(0, 8)].some((n) => getComputedStyle(n).cursor === "pointer");
        const boxes = [...document.querySelectorAll("tbody, ul, ol, div, section")].filter((e) => e.children.length >= 4);
        return boxes.slice(0, 200).some((box) => [...box.children].slice(0, 4).every(isRow));
      },

      html(url, most) {
        const inert = document.implementation.createHTMLDocument();
        const root = flatten(document.documentElement, inert);
        if (location.href.split("#")[0] !== url.split("#")[0] && !root.querySelector("base[href]")) {
          const base = inert.createElement("base");
          base.setAttribute("href", document.baseURI);
          root.querySelector("head")?.prepend(base);
        }
        const html = root.outerHTML;
        return html.length > most ? null : "<!doctype html>" + html.toWellFormed();
      },

      // Where clicks would lead. Every navigation is cancelled, and the page has no network by now.
      async links() {
        navigation.addEventListener("navigate", (event) => {
          if (!event.formData && !event.downloadRequest) found.add(event.destination.url);
          event.preventDefault();
        });
        addEventListener("submit", (event) => event.preventDefault(), true);
        HTMLFormElement.prototype.submit = () => {};
        const elements = [...document.querySelectorAll(CLICKABLE)].filter(
          (e) => !ACTION.test(e.textContent.slice(0, 40) + e.title + (e.getAttribute("onclick") ?? "")),
        );
        for (const element of elements.slice(0, MOST_CLICKS)) {
          const code = /^\s*javascript:(.*)/is.exec(element.getAttribute("href") ?? "");
          // A browser would run the code later, and replace the page with what it returns.
          if (code) element.addEventListener("click", (event) => event.preventDefault());
          element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
          try {
            if (code) evaluate(decodeURIComponent(code[1]));
          } catch {}
          await new Promise((resolve) => wait(resolve));
        }
        return [...found];
      },
    },
  });
})();
