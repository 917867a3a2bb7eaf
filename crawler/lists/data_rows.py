"""The rows of a list that is data, and what their keys say of title, link and date."""

import re
from collections.abc import Iterator
from typing import Any

from crawler.html.data import child_path, fragment_of, is_markup, leaves_of, plain, unescaped
from crawler.html.dates import iso_date, read_stamp
from crawler.html.nodes import field_name
from crawler.html.page import Page
from crawler.lists.record import Record
from crawler.lists.rows import element_record
from crawler.model.urls import with_route

_LINK_KEY = re.compile(
    r"(?:.*_)?(?:(?:doc|pub|link|page|detail|info|article|web|html|docpub)?url|href|(?:perma)?link)"
)
_NOT_A_PAGE = re.compile(r"im(?:a?ge?)|pic|thumb|icon|logo|avatar|cover|photo|api|video|author|user")
_TITLE_KEY = re.compile(r".*title(?:_rendered)?|headline|subject|(?:.*_)?name|bt|标题")
_DATE_KEY = re.compile(r"date|time|publish|created|_at$|rq$|sj$|日期|时间")
_OTHER_DATE = re.compile(r"end|expir|deadline|updat|modif|clos|截止")
_NEXT_KEY = re.compile(r"next(?:_?(?:page|group))?(?:_?(?:url|link|href))?(?:_href)?$")
_TOTAL_KEY = re.compile(
    r"(?:.*_)?(?:total_?(?:count|records?|elements|rows|items|results)?|recordsfiltered)|count"
)
_MOST_FIELDS = 60


def arrays_of(data: Any, path: str = "", depth: int = 8) -> Iterator[tuple[str, list[Any]]]:
    """Each list of objects, of lists or of pieces of HTML, with its JMESPath."""
    if isinstance(data, list) and data:
        if all(isinstance(item, dict | list) or is_markup(item) for item in data):
            yield path or "@", data
        for index, inner in enumerate(data[:3]) if depth else ():
            yield from arrays_of(inner, f"{path}[{index}]", depth - 1)
    elif isinstance(data, dict) and depth:
        for key, inner in data.items():
            yield from arrays_of(inner, child_path(path, key), depth - 1)


def linked_rows(page: Page, data: Any, least: int = 3) -> tuple[str, list[Record]]:
    """The largest list whose rows have titles and links of their own, with its JMESPath."""
    best: tuple[str, list[Record]] = "", []
    for path, items in arrays_of(data):
        if len(items) >= least and _is_linked(data_record(page, items[0])):
            records = [data_record(page, item) for item in items]
            if len({r.url for r in records if _is_linked(r)}) >= 0.8 * len(records) and (
                sum(len(r.text) for r in records) > sum(len(r.text) for r in best[1])
            ):
                best = path, records
    return best


def _is_linked(record: Record) -> bool:
    return bool(record.url and record.fields.get("title"))


def data_record(page: Page, item: Any) -> Record:
    """Every plain value is a field under its own key, beside `title`, `date` and `published`."""
    if is_markup(item):
        return element_record(page, fragment_of(item))
    fields: dict[str, Any] = {}
    links = []
    for path, value in leaves_of(item, depth=3):
        name = f"column_{int(path[1:-1]) + 1}" if re.fullmatch(r"\[\d+\]", path) else field_name(path)
        if len(fields) >= _MOST_FIELDS or name in fields or value == "":
            continue
        is_small_number = not isinstance(value, str) and abs(value) < 2**63
        fields[name or "value"] = value if is_small_number else plain(value)
        if is_markup(value) and len(value) < 1000:
            links.append(element_record(page, fragment_of(value)))
        elif _LINK_KEY.fullmatch(name) and not _NOT_A_PAGE.search(name):
            links.insert(0, Record("", address_of(page, value)))
    texts = {name: value for name, value in fields.items() if isinstance(value, str)}
    link = next((link for link in links if link.url), Record(""))
    titles = sorted(
        (name for name in texts if _TITLE_KEY.fullmatch(name)), key=lambda n: ("title" not in n, len(n))
    )
    if title := texts[titles[0]] if titles else link.fields.get("title"):
        fields["title"] = title
    dated = [n for n in fields if _DATE_KEY.search(n) or (n in texts and len(texts[n]) < 30)]
    dated.sort(key=lambda n: (bool(_OTHER_DATE.search(n)), not _DATE_KEY.search(n), "pub" not in n))
    for name in dated:
        written = str(fields[name])
        if day := iso_date(written) or (read_stamp(written) if _DATE_KEY.search(name) else None):
            fields |= {"date": fields.get("date", written), "published": day}
            break
    text = "\n".join(dict.fromkeys(value for name, value in texts.items() if not _LINK_KEY.fullmatch(name)))
    return Record(text, link.url, fields)


def address_of(page: Page, value: Any) -> str | None:
    """The URL that a value spells, with its hash route."""
    href = unescaped(value.strip()) if isinstance(value, str) else ""
    url = page.absolute(href) if href and href != "#" else None
    return with_route(url, href) if url else None


def next_in(page: Page, data: Any) -> str | None:
    """The address under a key such as `next` or `next_page_url`."""
    for path, value in _outside_rows(data):
        if _NEXT_KEY.search(field_name(path[-40:])) and isinstance(value, str):
            if is_markup(value):
                value = next((link.get("href") for link in fragment_of(value).iter("a")), None) or ""
            if re.match(r"https?://|[./]*[/?]|[\w./-]+\?", value):
                return address_of(page, value)
    return None


def total_in(data: Any) -> int | None:
    """How many rows the whole list says it has."""
    totals = [
        int(value)
        for path, value in _outside_rows(data)
        if _TOTAL_KEY.fullmatch(field_name(path[-40:])) and re.fullmatch(r"\d{1,9}", str(value), re.ASCII)
        if "page_" not in field_name(path[-40:]) or "total" in path.lower()
    ]
    return totals[0] if totals else None


def _outside_rows(data: Any) -> Iterator[tuple[str, Any]]:
    return ((path, value) for path, value in leaves_of(data, depth=5) if "[" not in path)
