"""Images and players: where they really load from."""

import re

from crawler.html.page import Element, Page

# A lazy image has a placeholder in `src`, so that comes after its stand-ins.
_SOURCES = (
    "data-src",
    "data-original",
    "data-lazy-src",
    "data-actualsrc",
    "data-original-src",
    "data-lazyload",
    "data-lazy",
    "data-echo",
    "zoomfile",
    "file",
    "src",
)
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_TYPES = {"img": "image", "amp-img": "image", "video": "video", "audio": "audio"}
_ICON_SIDE = 32
_DECORATION = re.compile(r"avatar|emoji|emoticon|smilie|smiley|\bicon\b", re.IGNORECASE)


def read_media(page: Page, element: Element) -> dict[str, str] | None:
    """Its type, absolute URL and description; None for icons, tracking pixels and what has no http(s) URL."""
    if is_decoration(element):
        return None
    url = _source(page, element)
    if url is None:
        # libxml2 does not know that <source> is empty, and puts the image inside it.
        holder = next(element.iterancestors("picture"), element)
        url = next(filter(None, (_source(page, source) for source in holder.iter("source"))), None)
    if url is None:
        return None
    alt = " ".join((element.get("alt") or element.get("title") or "").split())
    return {"type": _TYPES.get(element.tag, "embed"), "url": url, "alt": alt}


def is_decoration(element: Element) -> bool:
    sides = [element.get(side, "").removesuffix("px") for side in ("width", "height")]
    known = [int(side) for side in sides if side.isdecimal() and len(side) < 6]
    if known and max(known) <= _ICON_SIDE and element.tag != "audio" and element.get("data-src") is None:
        return True
    return _DECORATION.search(element.get("class", "")) is not None


def _source(page: Page, element: Element) -> str | None:
    names = element.keys()
    candidates = [element.get(name, "").strip() for name in _SOURCES if name in names]
    candidates += [
        "".join(element.get(name, "").split()[:1]).rstrip(",") for name in _SOURCE_SETS if name in names
    ]
    return next(filter(None, map(page.absolute, filter(None, candidates))), None)
