"""A list's recipe from what a browser requested and showed. It runs in a parser process."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crawler.html.data import leaves_of, plain
from crawler.html.dates import iso_date, read_stamp
from crawler.html.links import find_links
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.lists import Record
from crawler.lists.data_rows import arrays_of
from crawler.model.urls import url_key
from crawler.model.visits import unpack_links
from crawler.parser.reading import Download, Rules, extract_document, page_of, read
from crawler.recipes.pages import is_later_page
from crawler.recipes.request_derivation import (
    Paging,
    UnexplainedError,
    clock_name,
    is_secret,
    meant,
    request_of,
    slots_of,
)
from crawler.recipes.row_derivation import (
    Pair,
    bare,
    gives_shown_urls,
    link_rules,
    paired,
    row_rules,
    with_title,
)
from crawler.recipes.views import Exchange, View
from crawler.templates.recipe import Detail, Recipe
from crawler.templates.requests import Request
from crawler.templates.rows import PLACE
from crawler.templates.selectors import Selector
from crawler.templates.texts import Scope

_MOST_LINKS = 300
_ATTACHMENTS = re.compile(r"attach|annex|files?(?:list)?\b|fujian|\bfj", re.IGNORECASE)


@dataclass
class Observation:
    """`views` are the list as it first stood and after each step. Rows that were clicked have their URLs."""

    download: Download
    rules: Rules
    views: list[View]
    exchanges: list[Exchange]

    @property
    def shown(self) -> list[Record]:
        rows: dict[str, Record] = {}
        for row in (row for view in self.views for row in view.rows):
            rows[row.key] = row.record if row.record.url else rows.get(row.key, row.record)
        return list(rows.values())


@dataclass
class Derived:
    recipe: Recipe | None = None
    rows_only: Recipe | None = None
    """What reads the answers, even where no request for them can be made."""
    is_static: bool = False
    """The page as it is served has every row that was shown."""


def derive(seen: Observation) -> Derived:
    page, shown = page_of(seen.download, seen.rules), seen.shown
    served = read(seen.download, replace(seen.rules, template=None), page)
    known = {url_key(link.url) for link in unpack_links(served.links)} if served.links else set()
    text = bare(text_of(page.tree))

    def is_served(record: Record) -> bool:
        return url_key(record.url) in known if record.url else bare(record.text) in text

    if all(map(is_served, shown)):
        return Derived(is_static=True)
    own = Exchange("GET", seen.download.url, {}, None, seen.download.body, page.content_type)
    found = _rows(page, seen.exchanges, shown) or _rows(page, [own], shown)
    if found is None:
        return Derived()
    recipe, exchanges, pairs = found
    read_rows = {id(pair[2]) for pair in pairs} | {
        id(shown_row)
        for record, _, shown_row in paired(recipe.read(page, own.scope, {}), shown)
        if record.url == shown_row.url or not shown_row.url
    }
    missed = [record for record in shown if id(record) not in read_rows and not is_served(record)]
    unopened = recipe.link and any(id(record) not in read_rows and not record.url for record in shown)
    # An advertisement or a pinned row may stand among the rows.
    if len(missed) > 0.1 * len(shown) or unopened:
        return Derived(rows_only=recipe)
    if exchanges != [own]:
        first = {row.key for row in seen.views[0].rows}
        is_from_start = sum(pair[2].text in first for pair in pairs) >= 0.5 * len(first)
        size = len(recipe.read(page, exchanges[0].scope, {}))
        try:
            paging = Paging(page, exchanges, size, is_from_start).recipe()
        except UnexplainedError:
            return Derived(rows_only=recipe)
        if not (paging.next or paging.next_page) and (len(exchanges) > 1 or not is_from_start):
            return Derived(rows_only=recipe)
        recipe = replace(paging, rows=recipe.rows, fields=recipe.fields, link=recipe.link)
    rows = {url_key(record.url) for record in shown if record.url} | {url_key(x.url) for x in seen.exchanges}
    drawn = [url for url in dict.fromkeys(seen.views[0].links) if url_key(url) not in known | rows]
    drawn = [
        url for url in drawn if url not in seen.views[0].pages and not is_later_page(seen.download.url, url)
    ]
    others = [exchange for exchange in seen.exchanges if exchange not in exchanges]
    # What else a script fetches for the page may change from run to run, as the list does.
    is_more = len(drawn) > _MOST_LINKS or seen.views[0].share < 0.3 or _holds_other_rows(others, drawn)
    render = bool(served.is_shell and is_more)
    links = () if render else tuple(drawn[:_MOST_LINKS])
    return Derived(replace(recipe, links=links, render=render, learnt=True), recipe)


def _holds_other_rows(exchanges: Sequence[Exchange], drawn: Sequence[str]) -> bool:
    """Dated rows, which a menu does not have."""
    arrays = (items for exchange in exchanges for _, items in arrays_of(exchange.scope.data))
    return len(drawn) >= 3 and any(
        len(items) >= 3 and any(iso_date(str(value)[:40]) for _, value in leaves_of(items[0]))
        for items in arrays
    )


def _rows(
    page: Page, exchanges: Sequence[Exchange], shown: list[Record]
) -> tuple[Recipe, list[Exchange], list[Pair]] | None:
    """The rule that reads the most shown rows, with the exchanges that hold them. Its links are those shown."""
    best: tuple[Recipe, list[Exchange], list[Pair]] | None = None
    most = 0.0
    for rule in dict.fromkeys(rule for exchange in exchanges for rule in row_rules(exchange.scope, shown)):
        recipe, holders, surplus = Recipe(rows=(rule,)), [], 0
        pairs: dict[int, Pair] = {}
        for exchange in exchanges:
            rows = recipe.read(page, exchange.scope, {})
            found = paired(rows, shown)
            # One answer may hold more pages than were shown. One that repeats known rows is a refresh.
            new = {id(pair[2]): pair for pair in found if id(pair[2]) not in pairs}
            if new and 2 * len(new) >= min(len(rows), len(shown) - len(pairs)):
                holders.append(exchange)
                pairs, surplus = pairs | new, surplus + len(rows) - len(found)
        if (merit := len(pairs) - 0.5 * surplus / (surplus + 10)) > most:
            best, most = (recipe, holders, list(pairs.values())), merit
    if best is None:
        return None
    recipe, holders, matched = best
    if not any(shown_row.url for _, _, shown_row in matched):
        return with_title(recipe, matched), holders, matched
    for linked in link_rules(with_title(recipe, matched), matched):
        if gives_shown_urls([linked.record(page, row, {}) for _, row, _ in matched], matched):
            return linked, holders, matched
    return None


def rows_in(recipe: Recipe, url: str, exchanges: Sequence[Exchange]) -> list[Record]:
    return [record for exchange in exchanges for record, _ in recipe.read(Page("", url), exchange.scope, {})]


def with_detail(
    recipe: Recipe, seen: Observation, url: str, html: str, exchanges: Sequence[Exchange]
) -> Recipe:
    """Adds the request that drew the row's page at `url`, if one answer holds all that the page shows."""
    home, drawn = Page("", seen.download.url), Page(html, url)
    rows = (row for exchange in seen.exchanges for row in recipe.read(home, exchange.scope, {}))
    record, row = next(
        ((r, scope) for r, scope in rows if r.url and url_key(r.url) == url_key(url)), (None, None)
    )
    if record is None or row is None or row.data is None:
        return recipe
    document, text = extract_document(drawn, Rules())[0], bare(text_of(drawn.tree))
    listed = {link for view in seen.views for link in view.links} | {url.partition("#")[0]}
    own_links = {link.url for link in find_links(drawn)[0]} - listed
    for exchange in exchanges:
        leaves = dict(leaves_of(exchange.scope.data, depth=5))
        shown = {
            path: said for path, value in leaves.items() if (said := bare(plain(value))) and said in text
        }
        body = max(shown, key=lambda path: len(shown[path]), default=None)
        if (
            body is None
            or len(shown[body]) < 0.6 * len(bare(document.text))
            or _ATTACHMENTS.search(" ".join(_keys(exchange.scope)))
        ):
            continue
        if own_links - {link.url for link in find_links(Page(str(leaves[body]), url))[0]}:
            continue
        titles = {bare(str(title)) for title in (record.fields.get("title"), document.title)}
        days = {
            path: iso_date(str(v)[:40]) or read_stamp(str(v)) for path, v in leaves.items() if path != body
        }
        wanted = (document.published or record.fields.get("published") or "-")[:10]
        rules = {
            "title": [path for path in shown if shown[path] in titles],
            "published": [path for path, day in days.items() if day and day[:10] == wanted],
            "author": [path for path in shown if shown[path] == bare(document.author or "")],
            "body": [body],
        }
        if rules["title"] and (request := _detail_request(exchange, recipe, row)):
            selectors = {
                rule: tuple(Selector(json=path) for path in paths[:1]) for rule, paths in rules.items()
            }
            return replace(recipe, detail=Detail(request, **selectors))
    return recipe


def _keys(scope: Scope) -> list[str]:
    return re.findall(r'"(\w{1,40})"\s*:', scope.source)


def _detail_request(exchange: Exchange, recipe: Recipe, row: Scope) -> Request | None:
    """Only values of the row's own link fill it in: one sample cannot tell others from constants."""
    values = {
        str(value): path for path, value in leaves_of(row.data) if path in PLACE.findall(recipe.link or "")
    }
    values = values or {str(v): path for path, v in leaves_of(row.data) if re.fullmatch(r"(?i)id|slug", path)}
    try:
        slots = slots_of(exchange)
    except UnexplainedError:
        return None
    for slot, value in list(slots.items()):
        text = meant(slot, value)
        if slot[0] == "path":
            head, steps = text.split("/")[:3], text.split("/")[3:]
            stems = [step.partition(".") for step in steps]
            slots[slot] = "/".join(
                [*head, *(f"{{{values[a]}}}{b}{c}" if a in values else a + b + c for a, b, c in stems)]
            )
        elif is_secret(slot) and value:
            return None
        elif slot[0] != "header":
            slots[slot] = f"{{{values[text]}}}" if text in values else clock_name(text) or value
    request = request_of(
        exchange.method, {slot: value for slot, value in slots.items() if slot != ("header", "Referer")}
    )
    return request if request.names & set(values.values()) else None
