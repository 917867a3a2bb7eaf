"""The next and the previous page of a list, a thread or one article.

A link is paging when what it says, where it leads and what stands beside it add up. "Next" alone is not
enough: the next article and a manual's next chapter say that too.
"""

import re
from functools import cached_property
from itertools import islice

from crawler.html.nodes import names_of
from crawler.html.page import Element, Page
from crawler.html.strings import squeeze
from crawler.lists.controls import controls_of
from crawler.lists.labels import Label, label_of
from crawler.lists.numbers import Row, rows_of
from crawler.lists.steps import Kind, Step, step
from crawler.lists.titles import names_page

PAGER_NAME = re.compile(r"pagin|pager|paging|pagenav|page[-_]?(?:nav|link|num|list|bar|box)|\bpages\b|fenye")
_POSITION = re.compile(
    r"(?:page|seite|página|страница) \d+ ?(?:of|von|de|sur|из|/) ?\d|第 ?\d+ ?(?:/ ?\d+ ?)?[页頁]|"
    r"共 ?\d+ ?[页頁]",
    re.IGNORECASE,
)

_SAID = {Label.NONE: 0, Label.MORE: 2, Label.SIGN: 2, Label.WORD: 3, Label.PAGE: 4}
_LEADS = {
    Kind.NAMED: 3,
    Kind.SUFFIX: 3,
    Kind.QUERY: 2,
    Kind.COUNTER: 1,
    Kind.ITEM: 1,
    Kind.CHAPTER: -1,
    Kind.OTHER: -1,
    Kind.DOWN: 1,
}
_ENOUGH = 5


class Pager:
    """A page's paging controls. Making one costs a single pass over the links."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._here = page.url or page.base_url or ""
        controls = controls_of(page, self._here)
        self._controls = controls.worded
        self._numbered = controls.numbered
        self._rows = rows_of(page, controls.numbered, self._here)

    @cached_property
    def next(self) -> str | None:
        return self._best(forward=True)

    @cached_property
    def previous(self) -> str | None:
        return self._best(forward=False)

    @property
    def number(self) -> int | None:
        """The current page's number, if a row of numbers shows it."""
        return next((row.current for row in self._rows if row.marked and self._is_ours(row)), None)

    @property
    def turns(self) -> dict[str, int]:
        """The other pages that the pager leads to: how many pages ahead each is, or behind."""
        found = {
            url: number - row.current
            for row in self._rows
            if row.current is not None and self._is_ours(row)
            for number, url in row.links.items()
            if number != row.current
        }
        return {url: turn for url, turn in ((self.previous, -1), (self.next, 1)) if url} | found

    def _is_ours(self, row: Row) -> bool:
        return bool({self.next, self.previous} & set(row.links.values()))

    def _step(self, url: str, forward: bool) -> Step:
        return step(self._here, url) if forward else step(url, self._here)

    def _best(self, forward: bool) -> str | None:
        scores: dict[str, float] = {}
        for row in self._rows:
            url = row.links.get(row.current + (1 if forward else -1)) if row.current is not None else None
            if url and self._counts_our_pages(row, self._step(url, forward)):
                scores.setdefault(url, _ENOUGH + row.marked)
        counted = set(scores)
        for link, text in self._controls:
            url = self._page.absolute(link.get("href", ""))
            if not url or self._leads_to_a_chapter(link, url, forward):
                continue
            label = label_of(link, text, forward)
            if label is Label.ANOTHER:
                continue
            if (score := self._score(link, label, url, forward)) >= _ENOUGH:
                scores[url] = max(scores.get(url, 0), score + 3 * (url in counted))
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None and forward and len(self._numbered) == 1:
            url = self._page.absolute(self._numbered[0].get("href", ""))
            return url if url and _is_next_by_name(self._step(url, forward)) else None
        # Beside a row of numbers, "next" may lead to the next ten pages.
        nearer = (
            url
            for url in counted
            if best and _leads_less_far(self._step(url, forward), self._step(best, forward))
        )
        return min(nearer, default=best) if forward else best

    def _leads_to_a_chapter(self, link: Element, url: str, forward: bool) -> bool:
        """Every page of a manual has such links. No label could make paging of them, and labels are costly to read."""
        if self._rows:
            return False
        kind = self._step(url, forward).kind
        is_unrelated = link.tag == "link" and kind in (Kind.OTHER, Kind.CHAPTER, Kind.BACK)
        return is_unrelated or (kind is not Kind.NAMED and self._is_manual)

    def _counts_our_pages(self, row: Row, move: Step) -> bool:
        """A forum's index shows a row of numbers for each long thread; those are not its own pages."""
        if not row.marked:
            return move.series is not None and move.kind in (Kind.NAMED, Kind.SUFFIX)
        if move.kind is Kind.CHAPTER:
            return row.current in (move.before, move.after) and in_pager(row.element)
        return move.kind not in (Kind.OTHER, Kind.BACK, Kind.DOWN) or in_pager(row.element)

    def _score(self, link: Element, label: Label, url: str, forward: bool) -> float:
        move = self._step(url, forward)
        adjacent = move.series is not None and move.after == max(move.before, 1) + 1
        if label is Label.NONE:  # words of an unknown language, or "previous entries" for older ones
            return _ENOUGH if _is_next_by_name(move) else 0
        if move.kind is Kind.DOWN and label is not Label.PAGE:
            return 0
        if move.kind is Kind.BACK or (label is Label.MORE and move.kind is not Kind.NAMED):
            return 0
        score: float = _SAID[label] + _LEADS[move.kind]
        if self._beside_numbers(link):
            score += 3
        elif move.kind is not Kind.NAMED:
            if self._is_manual:
                return 0
            if _states_position(link) or self._is_numbered(move, forward):
                score += 2
        if score < _ENOUGH:
            return 0
        # Between » and ›, the one that leads less far; between two URLs, the one a visitor can click.
        return (
            score + adjacent + (move.series is not None) + 0.5 / (2 + move.after) - 2 * (link.tag == "link")
        )

    def _is_numbered(self, move: Step, forward: bool) -> bool:
        """Whether the page shows that the growing number in its URL counts pages, not articles."""
        if move.kind not in (Kind.COUNTER, Kind.ITEM) or move.series is None:
            return False
        if names_page(self._page.tree.findtext("head/title") or "", move.before if forward else move.after):
            return True
        canonical = self._page.tree.iterfind("head/link[@rel='canonical']")
        links = [*canonical, *(link for link, _ in self._controls[:20])]
        urls = filter(None, (self._page.absolute(link.get("href", "")) for link in links))
        firsts = (step(url, self._here) for url in urls if not url.endswith("/") or self._here.endswith("/"))
        has_first = any(first.series == move.series and not first.before for first in firsts)
        return has_first or (move.kind is Kind.COUNTER and self._is_list)

    def _beside_numbers(self, link: Element) -> bool:
        near = set(islice(link.iterancestors(), 3))
        return any(
            row.element in near or (row.element.getparent() in near and in_pager(link)) for row in self._rows
        )

    @cached_property
    def _is_manual(self) -> bool:
        relations = {link.get("rel", "").lower() for link in self._page.index.of("link")}
        keyed = any(link.get("accesskey", "").lower() in ("n", "p") for link, _ in self._controls)
        return keyed or not relations.isdisjoint({"up", "contents", "toc", "chapter"})

    @cached_property
    def _is_list(self) -> bool:
        """Whether titles that link elsewhere make up much of the page, as they do not in an article."""
        links = (link for link in self._page.index.of("a") if link.get("href"))
        titles = [size for link in links if (size := len("".join(map(str, link.itertext())).strip())) >= 8]
        prose = sum(len(paragraph.text or "") for paragraph in self._page.tree.iter("p"))
        return len(titles) >= 5 and sum(titles) > prose


def _is_next_by_name(move: Step) -> bool:
    return move.kind is Kind.NAMED and move.series is not None and move.after == max(move.before, 1) + 1


def _leads_less_far(one: Step, other: Step) -> bool:
    return _is_next_by_name(one) and one.series == other.series and one.after < other.after


def in_pager(element: Element) -> bool:
    return any(PAGER_NAME.search(names_of(node)) for node in (element, *islice(element.iterancestors(), 3)))


def _states_position(link: Element) -> bool:
    """Whether "Page 2 of 5" or the like stands beside the link."""
    return link.tag == "a" and any(
        _POSITION.search(squeeze(" ".join(map(str, islice(node.itertext(), 40))))[:400])
        for node in islice(link.iterancestors(), 2)
    )
