"""`noindex` and `nofollow`, from <meta> tags and X-Robots-Tag headers."""

import re
from collections.abc import Collection, Iterable

from crawler.html.page import Page

_TAKES_A_VALUE = frozenset({"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"})
_AGENT = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)", re.DOTALL)


def find_directives(page: Page | None, headers: Iterable[str], agents: Collection[str]) -> set[str]:
    """Those of `noindex` and `nofollow` that address every robot or one of `agents`."""
    values = list(headers)
    for _, _, name, header, content in (
        page.index.read(("meta",), ("name", "http-equiv", "content")) if page else ()
    ):
        name = (name or header or "").strip().lower()
        if name in ("robots", "x-robots-tag") or name in agents:
            values.append(content or "")
    words = {word for value in values for word in _words_for(value.lower(), agents)}
    return {"noindex", "nofollow"} if "none" in words else words & {"noindex", "nofollow"}


def _words_for(value: str, agents: Collection[str]) -> Iterable[str]:
    addressed = True
    for part in re.split("[,;]", value):
        if (match := _AGENT.match(part)) and match[1] not in _TAKES_A_VALUE:
            addressed, part = match[1] in agents or match[1] == "robots", match[2]
        # The `none` of `max-image-preview: none` is a value, not the directive.
        if addressed and ":" not in part:
            yield from part.split()
