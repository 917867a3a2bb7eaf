"""Ties files to the pages that they are attached to.

A page's `attachments` say where its files are, and a row of ATTACHMENTS lets each file find its pages. Either may be
stored first, and by any worker: each side writes its own row and then calls `reconcile`, so the later one sees both.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

from crawler import limits
from crawler.frontier.values import FrontierFullError, Offer, RunLostError
from crawler.html.dates import read_date
from crawler.html.file_names import ending_of, file_name, name_in_text, name_in_url
from crawler.model.entries import ATTACHMENT
from crawler.model.records import Record
from crawler.model.urls import digest
from crawler.model.visits import Outcome, Visit
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import ATTACHMENTS, PAGES, VISITS

Item = dict[str, Any]

_OF_A_PAGE = ("url", "title", "published", "attachments", "page_type", "records", "change")
_OF_A_FILE = ("url", "title", "published", "content_type", "attached_to", "file_name", "change", "_file")
_WEB_PAGES = ("text/html", "application/xhtml+xml")
_NO_ANSWER = (Outcome.FAILED, Outcome.BLOCKED, Outcome.HELD)
_NUMBER = r"[\s\d一二三四五六七八九十IVX.、:：()（）_-]*"
_SAYS_NOTHING = re.compile(
    rf"{_NUMBER}(?:附\s*[件表录图]?|表|attachment|annex|appendix|enclosure|anlage|sheet|slide|document|book|工作表|幻灯片"
    rf"|文档|powerpoint \w+)?{_NUMBER}[A-Z]?{_NUMBER}",
    re.I,
)
_SHARERS = 200
"""How many of the pages that share one file are told of it when it arrives. The others ask when they are written."""


def as_attached(own: Row, url: str, content_type: str | None, page: Row | None, item: Item | None) -> Record:
    """The fields of a file's record that follow from its page. `own` is what the file says itself, its `_file`."""
    text = item["name"] if item and item["name"] != name_in_url(item["url"]) else None
    name = file_name(own.get("name"), text, url, content_type)
    title, published = own.get("title"), own.get("published")
    if page is None or item is None:
        return {"file_name": name, "attached_to": None, "title": title, "published": published}
    rows = (page.get("records") or ()) if page["page_type"] == "navigation" else ()
    row = next((row for row in rows if row.get("url") == item["url"]), None)
    stem = name.removesuffix(f".{ending_of(name)}")
    if not title or _SAYS_NOTHING.fullmatch(title[:40]):
        # A list's title is not that of the files in it, and a page's is not that of each of its pictures.
        is_own = row or (content_type or "").startswith("image/")
        title = (None if is_own else page["title"]) or stem
    # The date in a file is when someone began it, often from an old one. The page says when it was published.
    day = read_date(str(row["fields"].get("date") or row["text"])) if row else page["published"]
    return {"file_name": name, "attached_to": page["url"], "title": title, "published": day or published}


def pages_of_files(attempts: Sequence[Attempt]) -> list[tuple[Row | None, Item | None]]:
    """For each file that has just been read: the page that it belongs to, and its place in that page's list."""
    return [_page_of(attempt) for attempt in attempts]


def _page_of(attempt: Attempt) -> tuple[Row | None, Item | None]:
    run, entry = attempt.run, attempt.entry
    ties = _ties_of_files(run.store, [attempt.id, *map(run.keys.id_of, entry.via)])
    if not ties and entry.found_on and run.options.attachments:
        ties = _tie_unforeseen(run, entry.found_on, (entry.via or [entry.url])[0])
    pages = run.store.get(PAGES, {tie["page"] for tie in ties}, _OF_A_PAGE)
    before = run.store.get(PAGES, [attempt.id], ["attached_to"]).get(attempt.id, {}).get("attached_to")
    owners = [(pages[tie["page"]], _item(pages[tie["page"]], tie)) for tie in ties if tie["page"] in pages]
    return min(
        owners,
        key=lambda owner: (*_claim(owner[0], before), owner[0]["url"] != entry.found_on),
        default=(None, None),
    )


def _claim(page: Row, present: str | None) -> tuple[bool, bool, bool]:
    """Sorts the pages that share a file: a notice comes before a list, and then the one that has it already."""
    is_list = page["page_type"] == "navigation" and len(page.get("records") or ()) > 2
    return page["change"] == "gone", is_list, page["url"] != present


def _item(page: Row, tie: Row) -> Item:
    """The page's list lacks it if a web page, such as a notice of an error, has stood in for the file."""
    listed = (item for item in page.get("attachments") or () if item["url"] == tie["url"])
    return next(listed, {"url": tie["url"], "name": tie.get("name", ""), "content_type": None, "size": None})


def _tie_unforeseen(run: ActiveRun, page_url: str, url: str) -> list[Row]:
    """A link in a page's content has led to a file, though nothing about it showed that."""
    from crawler.extraction.attachments import attachment, link_name

    key = run.keys.id_of(page_url)
    while page := run.store.get(PAGES, [key], ["related_links", "attachments"]).get(key):
        items = page.get("attachments") or []
        link = next((link for link in page.get("related_links") or () if link["url"] == url), None)
        if link is None or len(items) >= limits.ATTACHMENTS_A_PAGE:
            break
        new = [] if any(item["url"] == url for item in items) else [attachment(url, link_name(link["text"]))]
        if run.store.update(
            PAGES, {key: {"attachments": items + new}}, {"attachments": page.get("attachments")}
        ):
            run.store.put(
                ATTACHMENTS,
                ties := [_tie(run, key, next(item for item in items + new if item["url"] == url))],
            )
            return ties
    return []


def _tie(run: ActiveRun, page: str, item: Item) -> Row:
    file = run.keys.id_of(item["url"])
    return {
        "_id": digest(page, file),
        "crawl": run.crawl,
        "page": page,
        "file": file,
        "url": item["url"],
        "name": item["name"],
    }


def _ties_of_files(store: Store, ids: Collection[str]) -> list[Row]:
    return store.find(ATTACHMENTS, {"file": AnyOf(ids)}, _SHARERS * len(ids)) if ids else []


def with_known(record: Record, old: Row) -> list[Item]:
    """The page's attachments, with what fetching them has taught its earlier record."""
    known = {item["url"]: item for item in old.get("attachments") or () if item["size"] is not None}
    items = [known.pop(item["url"], item) for item in record.get("attachments") or ()]
    linked = {link["url"] for link in record.get("related_links") or ()} if known else ()
    return items + [item for url, item in known.items() if url in linked]


def tie_pages(run: ActiveRun, rows: Sequence[Row], before: dict[str, Row]) -> None:
    """To be called when these pages have been written. `before` has their earlier rows."""
    ties = [_tie(run, row["_id"], item) for row in rows for item in row.get("attachments") or ()]
    if before:
        current = {tie["_id"] for tie in ties}
        old = run.store.scan(ATTACHMENTS, {"page": AnyOf(list(before))}, fields=())
        if dropped := [tie["_id"] for tie in old if tie["_id"] not in current]:
            run.store.delete(ATTACHMENTS, {"_id": AnyOf(dropped)})
    if ties:
        run.store.put(ATTACHMENTS, ties)
        reconcile(run, ties)


def tie_files(run: ActiveRun, visits: Sequence[Visit], expected: Collection[str]) -> None:
    """To be called when these visits have been written. `expected` has the ids of those fetched as attachments."""
    ids = {
        key
        for visit in visits
        if visit.id in expected or visit.content_type not in (None, *_WEB_PAGES)
        for key in (visit.id, *map(run.keys.id_of, visit.via))
    }
    if ties := _ties_of_files(run.store, ids):
        reconcile(run, ties)


def reconcile(run: ActiveRun, ties: Sequence[Row]) -> None:
    """Gives pages their files' names, types and sizes, and files their pages' addresses, titles and dates."""
    store, visits = run.store, final_visits(run.store, run.keys.id_of, {tie["file"] for tie in ties})
    files = store.get(PAGES, {visit.id for visit in visits.values()}, _OF_A_FILE)
    by_page = defaultdict(list)
    for tie in ties:
        if tie["file"] in visits:
            by_page[tie["page"]].append(tie)
    for key, own in by_page.items():
        # Another worker may be filling in another of the page's files.
        while (page := store.get(PAGES, [key], _OF_A_PAGE).get(key)) and page.get("attachments") is not None:
            fetched = {tie["url"]: visits[tie["file"]] for tie in own}
            items = []
            listed = {item["url"] for item in page["attachments"]}
            for item in [
                *page["attachments"],
                *(_item(page, tie) for tie in own if tie["url"] not in listed),
            ]:
                visit = fetched.get(item["url"])
                if visit and (file := files.get(visit.id)) and file.get("_file"):
                    items.append(_adopt(run, page, item, file))
                elif item["url"] in listed and not (visit and _was_a_wrong_guess(item, visit)):
                    items.append(item)
            expected = {"attachments": page["attachments"]}
            if items == page["attachments"] or store.update(PAGES, {key: {"attachments": items}}, expected):
                break
    # A plain link reached these first, and they were not downloaded or not kept.
    passed = [
        Offer(visit.entry.but(type=ATTACHMENT, via=visit.via), run.rank_of(0), force=True)
        for visit in visits.values()
        if visit.run == run.number and visit.awaits_a_page
    ]
    if passed:
        # The next run finds them in the same state.
        with suppress(FrontierFullError, RunLostError):
            run.frontier.offer(run.plan, passed)


def _was_a_wrong_guess(item: Item, visit: Visit) -> bool:
    """One that the page names as a file stays in its list, which then shows that it is missing."""
    is_page = visit.content_type in _WEB_PAGES and visit.outcome not in _NO_ANSWER
    return is_page and name_in_text(item["name"]) is None


def _adopt(run: ActiveRun, page: Row, item: Item, file: Row) -> Item:
    present = file.get("attached_to")
    rival = present and present != page["url"] and run.store.get(PAGES, [run.keys.id_of(present)], _OF_A_PAGE)
    fields = as_attached(file["_file"], file["url"], file["content_type"], page, item)
    is_taken = any(_claim(one, present) < _claim(page, present) for one in (rival or {}).values())
    if not is_taken and any(file.get(name) != value for name, value in fields.items()):
        run.store.update(PAGES, {file["_id"]: fields})
        file |= fields
    known = {"name": fields["file_name"], "content_type": file["content_type"], "size": file["_file"]["size"]}
    return item | known


def final_visits(store: Store, id_of: Callable[[str], str], ids: Collection[str]) -> dict[str, Visit]:
    """By the id of a link, the visit at the end of its redirects."""
    found, ahead = dict[str, Visit](), {key: key for key in ids}
    for _ in range(limits.REDIRECT_HOPS):
        rows = store.get(VISITS, set(ahead.values()))
        visits = {key: Visit.from_stored(rows[at]) for key, at in ahead.items() if at in rows}
        ahead = {key: id_of(visit.target) for key, visit in visits.items() if visit.target}
        found |= {key: visit for key, visit in visits.items() if not visit.target}
        if not ahead:
            break
    return found
