"""The stored pages that are likely made like a given one, found with no scan of the crawl."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from crawler.model.visits import Visit
from crawler.reports.pages import id_of, is_html, page_rows
from crawler.store.base import Row, Store
from crawler.store.schema import PAGES, VISITS
from crawler.templates import Template, TemplateSet
from crawler.templates.shapes import Shape, common_pattern

_MOST_LINKS = 400
_SAMPLED = 300
_FIELDS = ("url", "change", "source_type", "_snapshot")


def sibling_pattern(store: Store, crawl: str, examples: Sequence[Row]) -> str:
    """A URL pattern for the examples and their like. Numbers may vary; a name only where a sibling's does."""
    shapes, urls = [Shape(row["url"]) for row in examples], [row["url"] for row in examples]
    alike: list[str] = []
    for row in nearby(store, crawl, examples, lambda url: _resembles(Shape(url), shapes[0])):
        if Shape(row["url"]).segments == shapes[0].segments:
            return common_pattern([*urls, row["url"]])
        alike.append(row["url"])
        if len(alike) == 20:
            break
    # Only one segment is widened, or two siblings that differ in two places would let in the whole site.
    return common_pattern([*urls, *(alike[:1] or urls)])


def _resembles(one: Shape, other: Shape) -> bool:
    if one.kind != other.kind:
        return False
    # At the top of a site, the one segment is the page's own name.
    return one.resembles(other) or len(one.segments) == 1


def siblings_of(
    store: Store, crawl: str, examples: Sequence[Row], template: Template, limit: int
) -> list[str]:
    """The ids of other pages that the template is for."""
    templates = TemplateSet([template])
    rows = nearby(store, crawl, examples, lambda url: templates.match(url) is not None)
    return [row["_id"] for row in islice(rows, limit)]


def nearby(
    store: Store,
    crawl: str,
    examples: Sequence[Row],
    fits: Callable[[str], bool],
    fields: Sequence[str] = _FIELDS,
) -> Iterator[Row]:
    """First those listed beside the first example or linked from it, then a sample of the crawl."""
    first, seen = examples[0], {row["_id"] for row in examples}
    lists = [id_of(store, crawl, first.get("found_on") or "") or "", first["_id"]]
    visits = store.get(VISITS, lists)
    links = (link.url for key in lists if key in visits for link in Visit.from_stored(visits[key]).links)
    ids = [id_of(store, crawl, url) or "" for url in islice(links, _MOST_LINKS) if fits(url)]

    def batches() -> Iterator[list[Row]]:
        for start in range(0, len(ids), 20):
            yield page_rows(store, crawl, ids[start : start + 20], fields)
        yield from islice(store.batches(PAGES, {"crawl": crawl}, 50, fields), _SAMPLED // 50)

    for row in chain.from_iterable(batches()):
        if (
            row["_id"] not in seen
            and row["change"] != "gone"
            and row.get("_snapshot")
            and is_html(row)
            and fits(row["url"])
        ):
            seen.add(row["_id"])
            yield row
