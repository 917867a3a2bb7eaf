"""Where a click handler leads, as far as the page's own markup spells it out. No script is run."""

import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from crawler.html.nodes import text_of
from crawler.html.page import Element, Page

_LITERAL = r"""'[^'\\\n]{0,2000}'|"[^"\\\n]{0,2000}\""""
_TERM = rf"(?:{_LITERAL}|encodeURI(?:Component)?\([\w$]{{1,40}}\)|[\w$]{{1,40}})"
_SUM = rf"({_TERM}(?:\s{{0,9}}\+\s{{0,9}}{_TERM}){{0,20}})\s{{0,9}}(?:[,;)}}\n]|$)"
_GOES_TO = re.compile(
    rf"(?:\blocation(?:\.href)?\s{{0,9}}=|\b(?:location\.(?:assign|replace)|window\.open)\s{{0,9}}\()\s{{0,9}}{_SUM}"
)
_DECLARED = re.compile(rf"\b(?:var|let|const)\s+([\w$]{{1,40}})\s{{0,9}}=\s{{0,9}}{_SUM}")
_ARGUMENT = rf"{_LITERAL}|\d{{1,30}}|this"
_CALL = re.compile(rf"(?<![\w$.])([\w$]{{1,40}})\(\s*((?:{_ARGUMENT})(?:\s*,\s*(?:{_ARGUMENT})){{0,9}})\s*\)")
_FUNCTION = re.compile(r"\bfunction\s+([\w$]{1,40})\s*\(([\w$,\s]{1,200})\)\s*\{([^{}]{1,600})\}")
ACTION = re.compile(
    r"log\s?(?:out|off)|sign\s?(?:out|off)|delete|remove|(?<![a-z])del(?![a-z])|(?-i:\bdel[A-Z]|[a-z]Del\b)"
    r"|confirm\(|cancel|approve|cart|退出|注销|登出|删除|刪除",
    re.IGNORECASE,
)
"""Code, or a label, that speaks of a change. What a visitor must confirm is one too."""
_Functions = dict[str, tuple[list[str], str]]
_FUNCTIONS_OF: WeakKeyDictionary[Page, _Functions] = WeakKeyDictionary()


def code_of(element: Element) -> str:
    """What a click on the element runs."""
    href = element.get("href", "").lstrip()
    script = href[11:] if href[:11].lower() == "javascript:" else ""
    return f"{element.get('onclick', '')};{script}"[:3000].strip(";")


def is_action(element: Element) -> bool:
    return ACTION.search(code_of(element)) is not None or is_labelled_action(element)


def is_labelled_action(element: Element) -> bool:
    """A long text is a title, which may well be about a removal."""
    labels = (text_of(element, 40), element.get("title", ""), element.get("aria-label", ""))
    return any(ACTION.search(label) for label in labels if len(label.encode()) < 25)


def real_href(element: Element) -> str | None:
    href = element.get("href", "").strip()
    is_idle = (
        not href or href[:11].lower() == "javascript:" or (href[0] == "#" and href[1:2] not in ("/", "!"))
    )
    return None if is_idle or href in ("#/", "#!") else href


def spelled_out(code: str) -> Iterator[str]:
    """The addresses that the code goes to in so many words."""
    if "confirm(" not in code:
        yield from filter(None, (_value(found[1], {}) for found in _GOES_TO.finditer(code)))


def called(page: Page, element: Element) -> str | None:
    """The address that a call such as `show('7')` builds, if the function is in the page and only goes there."""
    call = _CALL.search(code_of(element))
    if call is None or (function := _functions(page).get(call[1])) is None or is_action(element):
        return None
    names, body = function
    arguments = [None if text == "this" else text.strip("'\"") for text in re.findall(_ARGUMENT, call[2])]
    known = {name: value for name, value in zip(names, arguments, strict=False) if value is not None}
    for declared in _DECLARED.finditer(body):
        if (value := _value(declared[2], known)) is not None:
            known[declared[1]] = value
    goes = _GOES_TO.search(body)
    return _value(goes[1], known) if goes else None


def target_of(page: Page, element: Element) -> str | None:
    """The address that a click on the element leads to, as it is written."""
    if href := real_href(element):
        return href
    code = code_of(element)
    return (next(spelled_out(code), None) or called(page, element)) if code else None


def _functions(page: Page) -> _Functions:
    if page not in _FUNCTIONS_OF:
        _FUNCTIONS_OF[page] = _read_functions(page)
    return _FUNCTIONS_OF[page]


def _read_functions(page: Page) -> _Functions:
    codes = (script.text or "" for script in page.index.of("script"))
    return {
        found[1]: ([name.strip() for name in found[2].split(",")], found[3])
        for code in codes
        if "location" in code or "window.open" in code
        for found in _FUNCTION.finditer(code)
        if len(_GOES_TO.findall(found[3])) == 1 and not ACTION.search(found[3])
    }


def _value(terms: str, known: dict[str, str]) -> str | None:
    parts = []
    for term in re.findall(_TERM, terms):
        name = term.rpartition("(")[2].rstrip(")")
        if term[0] not in "'\"" and name not in known:
            return None
        parts.append(term[1:-1] if term[0] in "'\"" else known[name])
    return "".join(parts)
