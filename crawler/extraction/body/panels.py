"""Tabs and accordions: content that a page hides until its label is clicked."""

import re
from itertools import chain, islice

from crawler.html.nodes import text_of
from crawler.html.page import Element

_PANEL = re.compile(
    r"tab-?_?(?:pane|panel)(?![a-z])|tabs?_+(?:panel|content)|tabbed-block|tab-content(?!s)", re.I
)
_FOLDED = re.compile(r"accordion|collaps(?:e|ible)|faq|callout-content|toggle-content", re.I)
_NO_CONTENT = re.compile(
    r"menu|nav|modal|dialog|dropdown|search|cart|cookie|consent|filter|drawer|share|popup|popover|tooltip|listbox|comment",
    re.I,
)
_MOST_TABS = 40


def labelled_panels(tablist: Element) -> dict[Element, str]:
    """The panels that follow a list of tabs, each with its tab's text."""
    inside = list(islice(tablist.iterdescendants(), 400))
    tabs = [e for e in inside if e.get("role") == "tab"] or [
        e for e in inside if e.tag in ("a", "button", "label")
    ]
    tabs = (tabs or list(tablist))[:_MOST_TABS]
    by_id = {tab.get("aria-controls") or tab.get("href", "")[1:]: tab for tab in tabs}
    for level in (tablist, *islice(tablist.iterancestors(), 2)):
        after = list(islice(level.itersiblings(), _MOST_TABS))
        below = list(islice(chain.from_iterable(after[:2]), _MOST_TABS))
        for row in (below, after, list(islice(chain.from_iterable(below[:2]), _MOST_TABS))):
            panels = [
                e
                for e in row
                if e.get("role") == "tabpanel"
                or _PANEL.search(e.get("class", ""))
                or (e.get("id") or None) in by_id
            ]
            # With fewer panels than tabs, a script draws the others, and order tells nothing.
            if len(panels) >= len(tabs) > 0:
                return {
                    panel: text_of(by_id.get(panel.get("id") or "#", tab), 120)
                    for panel, tab in zip(panels, tabs, strict=False)
                }
    return {}


def is_panel(element: Element, name: str, is_controlled: bool) -> bool:
    """Whether a hidden box is a tab's panel or an accordion's answer. Menus and dialogs are hidden likewise."""
    if element.get("role") == "tabpanel":
        return True
    return bool(is_controlled or _PANEL.search(name) or _FOLDED.search(name)) and not _NO_CONTENT.search(name)


def is_question(button: Element) -> bool:
    """Whether a control that opens a box is the label of an accordion."""
    if button.get("aria-expanded") is None or button.get("aria-haspopup") or button.get("aria-label"):
        return False
    return not _NO_CONTENT.search(f"{button.get('class', '')} {button.get('aria-controls')}")
