"""From the elements of a list or a thread to its records."""

import re
from itertools import islice
from typing import Any

from crawler.html.dates import find_date, iso_date
from crawler.html.handlers import is_action, real_href, target_of
from crawler.html.nodes import lines_of, names_of, text_of
from crawler.html.page import Element, Page
from crawler.html.strings import squeeze
from crawler.html.visibility import is_hidden
from crawler.lists.link_lists import LinkList, title_of
from crawler.lists.outline import Outline
from crawler.lists.posts import Marks, Thread, beside
from crawler.lists.record import Record
from crawler.lists.tables import table_fields
from crawler.model.urls import with_route

_Tables = dict[Element, dict[Element, dict[str, str]]]
_PRICE = re.compile(
    r"(?:[A-Z]{0,2}[$€£¥￥₩₹] ?\d[\d,.]{0,15}(?<![,.])|(?<![\d,.])\d[\d,.]{0,15} ?(?:[元円원]|[€₽](?! ?\d)))"
)
_TRAILER = re.compile(
    r"signature|\bsig\b|lastedit|last-edit|edited|editdate|\bpstatus\b|\bjammer\b|likes?(?:bar|list)"
)
_NOT_POSTED = re.compile(r"join|regist|since|seit|dabei|edit|last|seen|注册|註冊|登录|inscri", re.IGNORECASE)
_NOT_A_NAME = re.compile(r"title|rank|count|status|info|detail|extra|group|level|avatar")
_AUTHOR = re.compile(r"(?<![a-z])(?:authors?|byline|creator)(?![a-z])")
_BY = re.compile(r"^(?:(?:(?:posted |written )?by|von|par|作者) |作者[:：] ?)", re.IGNORECASE)


def _dated(fields: dict[str, Any], written: str | None, machine: str | None = None) -> None:
    if written or machine:
        fields.setdefault("date", written or machine)
        if published := iso_date(machine or "") or iso_date(written or ""):
            fields.setdefault("published", published)


def list_records(page: Page, outline: Outline, found: LinkList) -> list[Record]:
    tables: _Tables = {}
    pairs = [(outline.elements[a], outline.elements[b]) for a, b in zip(found.links, found.rows, strict=True)]
    records = [(link, row_record(page, row, link, tables)) for link, row in pairs]
    return [record for link, record in records if record.url or page.base_url is None or not real_href(link)]


def title_link(row: Element) -> Element:
    """The link with the most text; the row itself if it has none."""
    links = [link for link in row.iter("a") if not is_action(link)]
    return max(links, key=lambda link: len(title_of(link)), default=row)


def element_record(page: Page, row: Element) -> Record:
    """The record of an element that is known to be one row."""
    return row_record(page, row, title_link(row), {})


def row_record(page: Page, row: Element, link: Element, tables: _Tables) -> Record:
    href = target_of(page, link) or target_of(page, row)
    url = with_route(url, href) if href and (url := page.absolute(href)) else None
    lines = lines_of(row)
    following = row.getnext()
    if row.tag == "dt" and following is not None and following.tag == "dd":
        lines += lines_of(following)
    title = title_of(link)
    fields: dict[str, Any] = {"title": title}
    if row.tag == "tr" and (table := next(row.iterancestors("table"), None)) is not None:
        if table not in tables:
            tables[table] = table_fields(table)
        fields |= tables[table].get(row, {})
    shown = title if link is row or title in lines else text_of(link)
    rest = [line.replace(title, " ").replace(shown or " ", " ") for line in lines[:40]]
    clock = next(row.iterdescendants("time"), None)
    written = next(filter(None, (find_date(line) for line in rest if len(line) < 120)), None)
    _dated(fields, written, clock.get("datetime") if clock is not None else None)
    # A number that ends the title is no part of the price beside it.
    if price := next(
        filter(None, (_PRICE.search(line) for line in (*rest, *lines[:40]) if len(line) < 60)), None
    ):
        fields.setdefault("price", price[0])
    for element in islice(row.iterdescendants(), 60):
        if _AUTHOR.search(names_of(element)) and 0 < len(name := text_of(element, 200, " ")) <= 80:
            fields.setdefault("author", _BY.sub("", name))
            break
    image = next(row.iterdescendants("img"), None)
    source = image.get("data-src") or image.get("src") if image is not None else None
    if source and (source := page.absolute(source)):
        fields.setdefault("image", source)
    return Record("\n".join(lines) or title, url, fields)


def table_records(page: Page, table: Element) -> list[Record]:
    records = []
    for row, fields in table_fields(table).items():
        links = sorted(row.iter("a"), key=lambda link: -len(text_of(link)))
        href = next(filter(None, (target_of(page, link) for link in (*links, row))), None)
        url = page.absolute(href) if href else None
        records.append(Record("\n".join(fields.values()), url, dict(fields)))
    return records


def post_records(page: Page, outline: Outline, marks: Marks, thread: Thread) -> list[Record]:
    records = []
    for body, span in zip(thread.bodies, thread.spans, strict=True):
        inside = range(body, outline.end[body])
        trailers = {
            node
            for i, node in enumerate(outline.elements[body + 1 : inside.stop], body + 1)
            if _TRAILER.search(outline.names(i)) or is_hidden(node)
        }
        element = outline.elements[body]
        lines = lines_of(element, trailers) or lines_of(element)
        fields: dict[str, Any] = {}
        nowhere = range(span.stop, span.stop)
        authors = beside(marks.authors, span, inside) or beside(marks.authors, span, nowhere)
        bold = (
            node for node in outline.elements[span.start : span.start + 12] if node.tag in ("b", "strong")
        )
        _signed(page, [outline.elements[i] for i in authors] or list(bold), fields)
        dates = beside(marks.dates, span, inside) or beside(marks.dates, span, nowhere)
        if dates and dates[0] in inside:
            lines = _after_byline(lines)
        if dates:
            _dated(fields, *max((_date_at(outline.elements[i]) for i in dates), key=lambda date: date[0])[1:])
        records.append(
            Record("\n".join(lines), _permalink(page, outline.elements[span.start : span.stop]), fields)
        )
    return records


def _after_byline(lines: list[str]) -> list[str]:
    for n, line in enumerate(lines[: min(4, len(lines) - 1)]):
        if len(line) > 80:
            break
        if find_date(line):
            return lines[n + 1 :]
    return lines


def _signed(page: Page, candidates: list[Element], fields: dict[str, Any]) -> None:
    def likelihood(element: Element) -> tuple[bool, bool, bool]:
        text = text_of(element)
        plausible = len(text) > 1 and not text.isdigit() and not find_date(text)
        return plausible, not _NOT_A_NAME.search(names_of(element)), element.tag == "a"

    author = max(candidates, key=likelihood, default=None)
    if author is not None and likelihood(author)[0]:
        author = next((link for link in author.iter("a") if text_of(link)), author)
        fields["author"] = _BY.sub("", lines_of(author)[0])
        if not author.get("href", "#").startswith("#") and (url := page.absolute(author.get("href", ""))):
            fields["author_url"] = url


def _date_at(element: Element) -> tuple[int, str | None, str | None]:
    """How likely this is the day of posting, not of joining; the date as written; and for machines."""
    written = find_date(text_of(element)[:200]) or find_date(squeeze(element.tail or "")[:200])
    parent = element.getparent()
    before = element.getprevious()
    context = [element.text or "", names_of(element), names_of(parent) if parent is not None else ""]
    context.append(text_of(before)[-30:] if before is not None and len(before) < 3 else "")
    context.append((parent.text or "")[-30:] if parent is not None else "")
    machine = element.get("datetime") or (
        element.get("title") if iso_date(element.get("title", "")[:80]) else None
    )
    likelihood = bool(machine) + (":" in (written or "")) - 3 * bool(_NOT_POSTED.search(" ".join(context)))
    return likelihood, written or (text_of(element) if element.tag == "time" else None), machine


def _permalink(page: Page, post: list[Element]) -> str | None:
    anchors = (node.get("id") or (node.get("name") if node.tag == "a" else None) for node in post[:30])
    anchor = next((anchor for anchor in anchors if anchor and any(map(str.isdigit, anchor))), None)
    return f"{page.url.partition('#')[0]}#{anchor}" if page.url and anchor and " " not in anchor else None
