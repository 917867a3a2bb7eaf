"""The stored pages that have the layout of a template's examples, whatever their addresses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from crawler.errors import PageError
from crawler.html.page import Page
from crawler.reports.pages import is_html, snapshot_of
from crawler.reports.siblings import nearby
from crawler.store.base import Row, Store
from crawler.store.schema import PAGES
from crawler.templates import Template
from crawler.templates.grouping import layout_of
from crawler.templates.shapes import Shape, covering_pattern
from crawler.templates.texts import Scope

_SAMPLED = 1000
_MOST_READ = 60
_FIELDS = ("url", "title", "change", "source_type", "content_type", "encoding", "_snapshot", "_header")
# The share of their layout that two pages need in common: if all the values are found by rules that name a class or
# a label; if all are found, but by tags alone, as a heading is on any page; and if only some are found.
_ALIKE, _ALIKE_BY_TAGS, _ALIKE_WITH_GAPS = 0.35, 0.6, 0.8
_TAGS_ALONE = re.compile(r"[a-z0-9 >]+(?:::text)?")


@dataclass(frozen=True)
class Survey:
    """The examples' host, or a sample of it. A page that was not read is judged by the others in its folder."""

    alike: list[Row]
    """The examples come first, and then a page from each folder in turn."""
    others: list[Row]
    is_sample: bool

    def pattern(self) -> str:
        return covering_pattern([row["url"] for row in self.alike], [row["url"] for row in self.others])


def survey(store: Store, crawl: str, examples: Sequence[Row], template: Template) -> Survey:
    hosts, own = {Shape(row["url"]).host for row in examples}, {row["_id"] for row in examples}
    rows = store.find(PAGES, {"crawl": crawl}, _SAMPLED + 1, fields=_FIELDS)
    if is_sample := len(rows) > _SAMPLED:
        near = nearby(store, crawl, examples, lambda url: Shape(url).host in hosts, _FIELDS)
        rows = list({row["_id"]: row for row in chain(islice(near, 200), rows)}.values())
    folders: dict[object, list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["url"]):
        is_kept = row["change"] != "gone" and row.get("_snapshot") and is_html(row)
        if is_kept and row["_id"] not in own and (shape := Shape(row["url"])).host in hosts:
            folders[shape.folder].append(row)
    first = Shape(examples[0]["url"])
    groups = sorted(folders.values(), key=lambda group: (first.distance(Shape(group[0]["url"])), -len(group)))
    turns = [row for turn in zip_longest(*groups) for row in turn if row]
    # A third of the reading goes to the examples' own folder, however many others there are.
    wanted = {row["_id"]: row for row in (*folders.get(first.folder, [])[: _MOST_READ // 3], *turns)}
    models = [_Model(page, template) for row in examples if (page := snapshot_of(store, row))]
    verdicts = {
        row["_id"]: _is_alike(snapshot_of(store, row), models, template)
        for row in islice(wanted.values(), _MOST_READ)
    }
    for group in groups:
        if read := [verdicts[row["_id"]] for row in group if row["_id"] in verdicts]:
            verdicts = {row["_id"]: 2 * sum(read) > len(read) for row in group} | verdicts
    alike = [row for row in turns if verdicts.get(row["_id"])]
    return Survey([*examples, *alike], [row for row in turns if not verdicts.get(row["_id"])], is_sample)


class _Model:
    """A page's layout, and how many values each of the template's single fields finds in it."""

    def __init__(self, page: Page, template: Template) -> None:
        self.layout = layout_of(page.tree)
        self.counts = list(self._counts(Scope(page.tree, page.text), template))

    @staticmethod
    def _counts(scope: Scope, template: Template) -> Iterator[int]:
        for field in template.fields.values():
            count = next(filter(None, (len(rule.values(scope)) for rule in field.selectors)), 0)
            yield min(count, 1) if field.many else count


def _is_alike(page: Page | None, examples: Sequence[_Model], template: Template) -> bool:
    try:
        if page is None or not any((model := _Model(page, template)).counts):
            return False
    except PageError:
        return False
    firsts = (rule.css or "" for field in template.fields.values() for rule in field.selectors[:1])
    least = _ALIKE_BY_TAGS if all(map(_TAGS_ALONE.fullmatch, firsts)) else _ALIKE
    for example in examples:
        shared = len(model.layout & example.layout) / len(model.layout | example.layout)
        # A shelf of products has the menus of a product's page, and a price for each.
        is_list = any(own > 2 * max(one, 1) for own, one in zip(model.counts, example.counts, strict=True))
        if not is_list and shared >= (least if all(model.counts) else _ALIKE_WITH_GAPS):
            return True
    return False
