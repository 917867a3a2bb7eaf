"""Notes what a run has brought for each watch.

That waits for the run's end, because only then is it settled which pages are walls and which are copies. A match's
id is made of its watch and its page, so noting it again changes nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from crawler.model.records import Record, now
from crawler.model.urls import digest
from crawler.runs.keys import Keys
from crawler.runs.run import load_run
from crawler.search.matcher import Matcher, Text
from crawler.store.base import Row, Store
from crawler.store.schema import MATCHES, PAGES, SOURCES, WATCHES

_BATCH = 100
_ROWS_OF_A_LIST = 8
_SHORT_TEXT = 200


def note_news(store: Store, crawl: str, run: int, summary: Row, keep_lock: Callable[[], None]) -> None:
    watches = list(store.scan(WATCHES, {"crawl": crawl}))
    by_cursor: dict[str | None, list[Row]] = defaultdict(list)
    for watch in (watch for watch in watches if watch["query"]):
        # A cursor means nothing in the store that its crawl has been moved to.
        by_cursor[watch["cursor"] if watch.get("store") == store.identity else None].append(watch)
    for cursor, group in by_cursor.items():
        _follow_changes(store, crawl, run, cursor, group, keep_lock)
    for watch in watches:
        store.add(MATCHES, list(_events(store, watch, run, summary)))
        store.update(WATCHES, {watch["_id"]: {"run": run}}, {"token": watch["token"]})


def _follow_changes(
    store: Store, crawl: str, run: int, cursor: str | None, watches: list[Row], keep_lock: Callable[[], None]
) -> None:
    notices, more = Notices(store, crawl, run), True
    # A run that gained seeds while it was ending ends again.
    readers = [(watch, Matcher(watch["query"]), min(watch["run"], run - 1)) for watch in watches]
    earliest = min(since for *_, since in readers)
    while more:
        keep_lock()
        rows, cursor, more = store.changes(PAGES, crawl, cursor, _BATCH)
        found = []
        for row, page, text in notices.among([row for row in rows if row["_changed_run"] > earliest]):
            for watch, matcher, since in readers:
                is_new = row["_first_run"] > since
                is_wanted = is_new or (
                    watch["changes"] and row["_changed_run"] > since and row["version"] > 1
                )
                if is_wanted and matcher.matches(text):
                    key = [page["_id"]] if is_new else [row["_id"], str(row["version"])]
                    item = _item(row, page, matcher) | {"change": "new" if is_new else "changed"}
                    found.append(_match(watch, run, "pages", key, item))
        store.add(MATCHES, found)
    for watch in watches:
        store.update(
            WATCHES, {watch["_id"]: {"cursor": cursor, "store": store.identity}}, {"token": watch["token"]}
        )


class Notices:
    """Tells the pages that can be announced from lists and copies."""

    def __init__(self, store: Store, crawl: str, run: int) -> None:
        self._store = store
        self._keys = Keys.load(store, crawl)
        self._run = run

    def among(self, rows: Sequence[Row]) -> Iterator[tuple[Row, Row, Text]]:
        """Each row, the page to announce for it, and the text to match. An attachment speaks for its page."""
        for row in sorted(rows, key=lambda row: bool(row.get("attached_to"))):
            page = self._page_at(row.get("attached_to")) or row
            if "gone" in (row["change"], page["change"]) or _is_list(page) or self._is_copy(page):
                continue
            whole = (
                page
                if page is row
                else page | {"text": f"{page['text']}\n{row['title'] or ''}\n{row['text']}"}
            )
            yield row, page, Text(whole, self._run)

    def _page_at(self, url: str | None) -> Row | None:
        return self._store.get(PAGES, [key := self._keys.id_of(url)]).get(key) if url else None

    def _is_copy(self, page: Row) -> bool:
        """Notices that say only "see the attachment" have one text, and are told apart by their titles."""
        if not page["duplicate_of"] or len(page["text"]) >= _SHORT_TEXT:
            return bool(page["duplicate_of"])
        return bool((self._page_at(page["duplicate_of"]) or page)["title"] == page["title"])


def _is_list(page: Row) -> bool:
    if page["page_type"] != "navigation":
        return False
    # A source's row may look like a list by its few links to files.
    is_row = page.get("source") and page["depth"] == 1
    return not is_row or sum(bool(row.get("url")) for row in page["records"]) >= _ROWS_OF_A_LIST


def _item(row: Row, page: Row, matcher: Matcher) -> Record:
    item = {name: page.get(name) for name in ("id", "url", "published", "source", "version")}
    item |= {"title": (page["title"] or "")[:300] or None, "passage": matcher.passage(Text(row))}
    return item | {"found_in": None if row is page else row["url"]}


def _match(watch: Row, run: int, event: str, key: Sequence[str], item: Record) -> Row:
    row = {"_id": digest(watch["token"], event, *key), "crawl": watch["crawl"], "watch": watch["token"]}
    return row | {"run": run, "at": now(), "event": event, "item": item, "is_waiting": bool(watch["notify"])}


def _events(store: Store, watch: Row, run: int, summary: Row) -> Iterator[Row]:
    if watch["runs"]:
        item = {"number": run} | {name: summary[name] for name in ("changes", "failed", "blocked", "notes")}
        yield _match(watch, run, "runs", [str(run)], item)
    for source in store.scan(SOURCES, {"crawl": watch["crawl"]}) if watch["sources"] else ():
        # Trouble is told when it begins and when it ends, or to a new watch.
        turned = source.get("turned", 0)
        if source.get("run") == run and (source["trouble"] or turned == run):
            item = {name: source[name] for name in ("name", "url", "trouble", "detail", "last_success")}
            yield _match(watch, run, "sources", [source["_id"], str(turned)], item)


def stored_matches(store: Store, watch: Row, most: int) -> tuple[int, list[Record]]:
    """How many of the crawl's pages the watch would announce if they were new, and the newest of them."""
    run = load_run(store, watch["crawl"])
    if not (run and watch["query"]):
        return 0, []
    notices, matcher = Notices(store, run.crawl, run.number), Matcher(watch["query"])
    ids, newest = set[str](), list[tuple[Row, Row]]()
    for rows in store.batches(PAGES, {"crawl": run.crawl}, _BATCH):
        for row, page, text in notices.among(rows):
            if page["_id"] not in ids and matcher.matches(text):
                ids.add(page["_id"])
                newest.append((row, page))
        newest = sorted(newest, key=lambda pair: pair[1]["published"] or "", reverse=True)[:most]
    return len(ids), [_item(row, page, matcher) | {"change": page["change"]} for row, page in newest]


def categoriser(store: Store, crawl: str) -> Callable[[Record], list[str]]:
    """Gives a function from a record to the names of the crawl's watches whose queries it matches."""
    rows = store.scan(WATCHES, {"crawl": crawl})
    matchers = {row["name"]: Matcher(row["query"]) for row in rows if row["query"]}

    def names(record: Record) -> list[str]:
        text = Text(record)
        return [name for name, matcher in matchers.items() if matcher.matches(text)]

    return names
