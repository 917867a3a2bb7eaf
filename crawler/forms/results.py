"""Reads the answer to a query: its records, and the request for its next page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from urllib.parse import parse_qsl

from crawler.errors import PageError
from crawler.forms.buttons import NEXT, next_by_form
from crawler.forms.search_form import refusal, search, search_button
from crawler.html.dates import find_date
from crawler.html.forms.danger import danger_in
from crawler.html.forms.finder import forms_of
from crawler.html.forms.form import Form
from crawler.html.forms.submission import Submission
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page
from crawler.lists import Pager, Record, records_of
from crawler.lists.queries import Hit, Query, Values, same_place
from crawler.model.entries import Entry
from crawler.model.urls import digest, split

_MOST_RECORDS = 2000
_MARK = 6
_MOST_MARKS = 600
_MOST_LINKS = 2000
_FRAME = ("nav", "header", "footer", "aside")


def fresh_submission(page: Page, method: str, action: str, values: Values, named: bool) -> Submission:
    """From the form as its page has it now, with new tokens. It is judged again, since it may have changed."""
    forms = [form for form in forms_of(page) if _goes_to(form, method, action)]
    if not forms:
        raise PageError(f"it has no {method} form that is sent to {action}")
    form = max(forms, key=lambda form: len(values.keys() & {control.name for control in form.controls}))
    if reason := danger_in(form, search_button(form)) if named else refusal(form):
        raise PageError(f"its form was not submitted: {reason}")
    return search(form, values)


def _goes_to(form: Form, method: str, action: str) -> bool:
    ways = [{}, *(button.overrides for button in form.buttons)]
    return any(
        way.get("method", form.method) == method and same_place(way.get("action", form.action), action)
        for way in ways
    )


@dataclass
class Results:
    records: list[Record]
    ids: list[str]
    """One for each record, the same whichever query found it."""
    next: Entry | None

    def hits(self) -> list[Hit]:
        return [
            Hit(key, record.url, str(record.fields.get("title") or record.text)[:200], record.text[:500])
            for key, record in zip(self.ids, self.records, strict=True)
        ]


class ResultPage:
    def __init__(self, page: Page, query: Query) -> None:
        self._page = page
        self._query = query
        self._terms = {value.casefold() for value in query.values.values() if value}
        marks = query.furniture
        self._boilerplate = {marks[at : at + _MARK] for at in range(0, len(marks), _MARK)}

    def read(self, next_link: str | None = None) -> Results:
        """`next_link` is the next page, if that is known."""
        page, query = self._page, self._query
        records = records_of(page)[:_MOST_RECORDS]
        beside = sum(self._is_boilerplate(record.url or record.text) for record in records)
        if beside >= 0.8 * len(records) or self._are_tools(records):
            records = list(self._lone_records())
        urls = [self._without_terms(record.url) for record in records if record.url]
        by_url = len(set(urls)) == len(records)
        ids = [digest(key)[:12] for key in (urls if by_url else (record.text for record in records))]
        shown = digest(*ids) if ids else digest(*filter(str.isalpha, text_of(page.tree, 10_000)))
        if shown[:12] == query.before:
            return Results(records, ids, None)
        link = next_link or Pager(page).next or self._says_next()
        sent = Submission("GET", link) if link else next_by_form(page, query)
        return Results(
            records, ids, query.but(page=query.page + 1, before=shown[:12]).entry(sent) if sent else None
        )

    def boilerplate(self) -> str:
        """For the answer to a word that nothing matches: marks of all that it shows even so."""
        keys = [record.url or record.text for record in records_of(self._page)]
        keys += [url for _, url in self._links()]
        return "".join(list(dict.fromkeys(map(self._mark, keys)))[:_MOST_MARKS])

    def is_variant(self, url: str) -> bool:
        """Whether a link shows this query again: in another order, narrowed, or from another page."""
        return same_place(url, self._page.url) and self._without_terms(url) != url

    def is_elsewhere(self, results: Results) -> bool:
        """Whether neither the URL nor the records have anything to do with the query."""
        mentions = sum(self._mentions(record.text) for record in results.records)
        return not self.is_variant(self._page.url or "") and 2 * mentions <= len(results.records)

    def _says_next(self) -> str | None:
        """Among results, "next" at the same address is the next page, however its URL counts."""
        same = ((link, url) for link, url in self._links() if same_place(url, self._page.url))
        return next((url for link, url in same if NEXT.fullmatch(text_of(link, 40, " "))), None)

    def _mentions(self, text: str) -> bool:
        text = text.casefold()
        return any(word in text for term in self._terms for word in term.split())

    def _are_tools(self, records: list[Record]) -> bool:
        """Whether they are suggested searches, or a few links that take the query elsewhere, as exports do."""
        urls = [record.url for record in records if record.url and not self._mentions(record.text)]
        places = {re.sub(r"\d+", "", split(url)[2]) for url in urls if self._without_terms(url) != url}
        return len(places) == len(records) <= 3 or all(self._asks_again(record.url) for record in records)

    def _asks_again(self, url: str | None) -> bool:
        """Whether it has no parameter that the page's own URL lacks, as a suggested search has."""
        if url is None or not same_place(url, self._page.url):
            return False
        own = {name for name, _ in self._pairs(self._page.url or "")} | self._query.values.keys()
        return {name for name, _ in self._pairs(url)} <= own

    def _pairs(self, url: str) -> list[tuple[str, str]]:
        return parse_qsl(split(url)[3], keep_blank_values=True, encoding=self._page.encoding)

    def _without_terms(self, url: str) -> str:
        """Sites pass the keywords on to a result, to highlight them. A number may as well be the result's id."""
        if "?" not in url:
            return url
        pairs = self._pairs(url)
        kept = [
            f"{name}={value}"
            for name, value in pairs
            if self._query.values.get(name) != value
            and (value.isdigit() or value.casefold() not in self._terms)
            # A way back to these results holds the whole query.
            and self._query.values.items().isdisjoint(parse_qsl(value.rpartition("?")[2]))
        ]
        return url if len(kept) == len(pairs) else f"{url.partition('?')[0]}?{'&'.join(kept)}".rstrip("?")

    def _mark(self, key: str) -> str:
        is_url = key.startswith(("http://", "https://")) and " " not in key and "\n" not in key
        return digest(self._without_terms(key) if is_url else key)[:_MARK]

    def _is_boilerplate(self, key: str) -> bool:
        return bool(self._boilerplate) and self._mark(key) in self._boilerplate

    def _links(self) -> Iterator[tuple[Element, str]]:
        for link in islice(self._page.tree.iter("a"), _MOST_LINKS):
            href = link.get("href", "#")
            if not href.startswith("#") and (url := self._page.absolute(href)):
                yield link, url

    def _lone_records(self) -> Iterator[Record]:
        """One or two results make no list, and a few are outweighed by a menu. They are the links that are new."""
        links: dict[str, Element] = {}
        for link, url in self._links():
            is_new = not (self._is_boilerplate(url) or self.is_variant(url) or self._asks_again(url))
            if is_new and text_of(link, 400) and next(link.iterancestors(*_FRAME), None) is None:
                links.setdefault(url, link)
        is_few = bool(self._boilerplate) and len(links) <= 5
        for url, link in islice(links.items(), 50):
            title, text = text_of(link, 400, " "), text_of(self._row_of(link, url), 400, " ")
            # Among a few new links, a result may match in text that the list does not show.
            if self._mentions(text) or (is_few and len(title) > 3 and self._without_terms(url) == url):
                day = find_date(text.replace(title, " "))
                yield Record(text, url, {"title": title} | ({"date": day} if day else {}))

    def _row_of(self, link: Element, url: str) -> Element:
        row = link
        for above in islice(link.iterancestors(), 4):
            if above.tag in ("body", "form", "ul", "ol", "table", "tbody", "main"):
                break
            others = (self._page.absolute(a.get("href", "")) for a in islice(above.iter("a"), 10))
            if any(other != url for other in others) or above.find(".//form") is not None:
                break
            row = above
        return row
