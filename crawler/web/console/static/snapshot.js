// Makes a snapshot readable without the scripts, pictures and style sheets that it lacks. It runs none: this one looks in.

const MOST_TEXTS = 5000;
const LEAST_CONTRAST = 1.6;

export const textNodes = (element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
const force = (element, name, value) => element.style.setProperty(name, value, "important");

function luminance(colour) {
  const [red, green, blue, alpha = 1] = colour.startsWith("rgb") ? colour.match(/[\d.]+/g).map(Number) : [];
  if (red === undefined) return NaN;
  return alpha < 0.5 ? null : 0.2126 * (red / 255) ** 2.2 + 0.7152 * (green / 255) ** 2.2 + 0.0722 * (blue / 255) ** 2.2;
}

// NaN where that cannot be told, as behind a gradient.
function backgroundOf(element) {
  for (let above = element; above; above = above.parentElement) {
    const style = getComputedStyle(above), light = luminance(style.backgroundColor);
    if (/gradient|data:/.test(style.backgroundImage)) return NaN;
    if (light !== null) return light;
  }
  return getComputedStyle(element.ownerDocument.documentElement).colorScheme === "dark" ? 0 : 1;
}

// A closed menu stays closed. What hides most of the page is waiting for a script.
function reveal(inner) {
  const length = (element) => element.textContent.length - [...element.querySelectorAll("style")].reduce((sum, style) => sum + style.textContent.length, 0);
  const half = length(inner.body) / 2;
  for (let element = inner.documentElement; element; element = [...element.children].find((child) => child.localName !== "style" && length(child) > half)) {
    if (getComputedStyle(element).display === "none") force(element, "display", "block");
    force(element, "opacity", "1");
    force(element, "visibility", "visible");
  }
}

function mend(inner) {
  reveal(inner);
  const holders = [inner.body, ...inner.body.querySelectorAll(":not(style)")].filter((element) => textNodes(element).length);
  // All is measured before anything is changed, which would make the browser work the styles out again.
  const measured = holders.slice(0, MOST_TEXTS).map((element) => [element, luminance(getComputedStyle(element).color), backgroundOf(element)]);
  for (const [element, ink, paper] of measured) {
    const contrast = (Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05);
    if (ink !== null && contrast < LEAST_CONTRAST) force(element, "color", paper > 0.2 ? "#111" : "#eee");
  }
}

// Calls back with each page that the frame shows.
export function whenShown(frame, callback) {
  let last;
  const look = () => {
    const inner = frame.contentDocument;
    if (inner?.body && inner.URL !== "about:blank" && inner !== last) callback((last = inner));
  };
  frame.addEventListener("load", look);
  if (frame.contentDocument?.readyState === "complete") look();
}

for (const frame of document.querySelectorAll("iframe")) whenShown(frame, mend);
