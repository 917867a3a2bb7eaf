"""What a page's own markup says of how an element shows."""

import re

from crawler.html.page import Element

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def is_hidden(element: Element) -> bool:
    """Text that a search of the page would open is not hidden."""
    if (hidden := element.get("hidden")) is not None:
        return hidden != "until-found"
    style = element.get("style")
    return bool(style and _HIDING_STYLE.search(style))
