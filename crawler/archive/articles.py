"""Makes records of the parts in the store: one for each article, under its first part's URL.

A series is joined as soon as this run has been through all of it, and otherwise when the run ends. So a run
gives an article one new version, whichever worker fetched which part. Every step can be repeated.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from crawler import limits
from crawler.archive.duplicates import mark_duplicates
from crawler.archive.pages import Capture, mark_gone, new_record, write_pages
from crawler.archive.parts import FRESH, PLACED, WAITING, packed, unpacked
from crawler.archive.snapshots import load_downloads
from crawler.model.document import DOCUMENT_FIELDS, Document
from crawler.model.records import Record
from crawler.model.urls import digest
from crawler.model.visits import Outcome, Visit
from crawler.parser.reading import Download, Reading, record_content
from crawler.runs.active import ActiveRun
from crawler.runs.keys import Keys
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import PAGES, PARTS, UNANNOUNCED, VISITS

_OUTLINE = ["page", "url", "state", "_stamp", "part", "title", "published", "page_type", "shows"]
_JOINED = ["change", "aliases", "_stamp", "_source", "_joined_run"]


def has_fresh_parts(run: ActiveRun) -> bool:
    return bool(run.store.find(PARTS, {"crawl": run.crawl, "state": FRESH}, 1, fields=()))


def join_articles(run: ActiveRun, keep_lock: Callable[[], object], *, final: bool) -> None:
    """With `final`, no more parts are to come."""
    seen: set[str] = set()
    for state in (FRESH, WAITING) if final else (FRESH,):
        for row in run.store.scan(PARTS, {"crawl": run.crawl, "state": state}, 200, ["series"]):
            if row["series"] not in seen:
                seen.add(row["series"])
                _join_series(run, row["series"], keep_lock, final)


def _join_series(run: ActiveRun, series: str, keep_lock: Callable[[], object], final: bool) -> None:
    keep_lock()
    store, where = run.store, {"series": series}
    # Before the rows are read, so that a part which arrives meanwhile stays fresh.
    fresh = [row["_id"] for row in store.scan(PARTS, where, 2000, ["state"]) if row["state"] == FRESH]
    store.update(PARTS, {key: {"state": WAITING} for key in fresh})
    if not final and store.count(PARTS, where) > limits.PARTS_AN_ARTICLE:
        return
    rows: list[Row] = [
        {name: row.get(name) for name in ("_id", *_OUTLINE)}
        for row in store.scan(PARTS, where, 100, _OUTLINE)
    ]
    visits = {
        key: Visit.from_stored(row) for key, row in store.get(VISITS, [r["page"] for r in rows]).items()
    }
    unwritten = [
        row for row in rows if row["page"] not in visits or visits[row["page"]].stamp < row["_stamp"]
    ]
    if unwritten and not final:
        store.update(PARTS, {row["_id"]: {"state": FRESH} for row in unwritten})
        return
    live = [row for row in rows if _is_part(visits.get(row["page"]), series)]
    articles, is_whole = _articles_of(live)
    if not final and not (is_whole and all(visits[row["page"]].run == run.number for row in live)):
        return

    joined = {row["_id"] for article in articles for row in article}
    twins: dict[str, list[Row]] = {}
    for row in live:
        if row["_id"] not in joined:
            twins.setdefault(row["shows"], []).append(row)
    stamp = max((row["_stamp"] for row in rows), default="")
    places: dict[str, Row] = {}
    for article in articles:
        keep_lock()
        others = [twin for row in article for twin in twins.pop(row["shows"], [])]
        is_kept = any(run.scope.keeps(row["url"]) for row in article)
        # Its first part dates it, and any part can put it on the topic.
        left_out = [run.leaves_out(visits[row["page"]]) for row in article]
        is_kept = is_kept and left_out[0] != "newer_than" and not all(left_out)
        if is_kept:
            _write_article(run, series, article, others, visits, stamp)
        url = article[0]["url"] if is_kept else None
        places |= {row["_id"]: {"article": url, "place": "another address for a part"} for row in others}
        for number, row in enumerate(article, 1):
            place = f"part {number} of {len(article)}"
            places[row["_id"]] = {"article": url if len(article) > 1 else None, "place": place}
    store.update(PARTS, places)
    store.update(PARTS, {key: {"state": PLACED} for key in places}, {"state": WAITING})
    if withdrawn := [row["_id"] for row in rows if row["_id"] not in places]:
        store.delete(PARTS, {"_id": AnyOf(withdrawn)})


def _is_part(visit: Visit | None, series: str) -> bool:
    return visit is not None and visit.series == series and visit.reason != "dropped"


def _articles_of(rows: Sequence[Row]) -> tuple[list[list[Row]], bool]:
    """The rows by article, and whether the series lacks no page. No text is loaded: its hash stands in."""
    from crawler.lists.parts import Part, are_linked, join_parts

    by_url = {row["part"]["url"]: row for row in rows}
    runs = join_parts(
        (
            Part(**row["part"]),
            Document(
                title=row["title"], text=row["shows"], published=row["published"], page_type=row["page_type"]
            ),
        )
        for row in rows
    )
    parts = [part for pairs in runs for part, _ in pairs]
    is_open = bool(parts) and bool(parts[0].previous or parts[-1].next)
    most = limits.PARTS_AN_ARTICLE
    articles = [
        [by_url[part.url] for part, _ in pairs[start : start + most]]
        for pairs in runs
        for start in range(0, len(pairs), most)
    ]
    return articles, not is_open and all(are_linked(*pair) for pair in pairwise(parts))


def _write_article(
    run: ActiveRun, series: str, article: list[Row], twins: list[Row], visits: dict[str, Visit], stamp: str
) -> None:
    from crawler.dedup.shingles import fingerprint_of_record

    store, first = run.store, visits[article[0]["page"]]
    stored = store.get(PARTS, [row["_id"] for row in article])
    if len(stored) < len(article):
        return  # Another worker has taken over the lock, and withdrawn a part.
    rows = [stored[row["_id"]] for row in article]
    content = _merged([unpacked(row) for row in rows])
    source = digest(*(f"{row['url']} {row['_snapshot']}" for row in rows))
    members = [visits[row["page"]] for row in (*article, *twins)]
    pages = store.get(PAGES, [visit.id for visit in members], _JOINED)
    stamp = max([stamp, *(page["_stamp"] for page in pages.values())])
    old = pages.get(first.id, {})
    was_fetched = any(visit.run == run.number and visit.outcome == Outcome.STORED for visit in members)
    aliases = [twin["url"] for twin in twins if twin["shows"] == article[0]["shows"]]
    is_current = old.get("_source") == source and old["change"] != "gone" and {*aliases} <= {*old["aliases"]}

    if not is_current or (was_fetched and old["_joined_run"] != run.number):
        download = load_downloads(store, rows[:1]).get(rows[0]["_id"]) or Download(first.url, b"", None, "")
        record = new_record(replace(first, via=[*first.via, *aliases]), content)
        mark_duplicates(store, run.crawl, run.number, [(record, fingerprint_of_record(record))])
        record |= {"_series": series, "_source": source, "_joined_run": run.number}
        if (old.get("_source"), old.get("_joined_run")) != (source, run.number):
            # First, so that no crash leaves a stored article that the pipelines never see.
            store.put(UNANNOUNCED, [{"_id": first.id, "crawl": run.crawl}])
        write_pages(run, [(Capture(first.id, stamp, download, None, old.get("_source") == source), record)])
    # Only now, so that their text is in some record at every moment.
    mark_gone(run, [replace(visit, stamp=stamp) for visit in members[1:]])


def _merged(records: Sequence[Record]) -> Record:
    """Fields that a user's pipeline added are the first part's."""
    from crawler.extraction.merge import merge_parts

    if len(records) == 1:
        return records[0]
    # A part that an earlier release stored lacks the later fields.
    whole = merge_parts([Document(**{n: one[n] for n in DOCUMENT_FIELDS if n in one}) for one in records])
    return records[0] | record_content(whole, b"")


def read_again(store: Store, page: Row, read: Callable[[list[Download]], list[Reading]]) -> Reading | None:
    """Reads a stored article's parts from their snapshots, keeps the results, and gives the whole."""
    pages = map(Keys.load(store, page["crawl"]).id_of, page["parts"][1:])
    ids = [digest(page["_series"], key) for key in (page["_id"], *pages)]
    stored = store.get(PARTS, ids)
    downloads = load_downloads(store, stored.values())
    if len(downloads) < len(ids):
        return None
    readings = read([downloads[key] for key in ids])
    if failed := [reading for reading in readings if reading.outcome != Outcome.STORED]:
        return failed[0]
    contents = [reading.content for reading in readings]
    rows = [
        stored[key] | packed(unpacked(stored[key]) | content) | {"_reading": "reprocessed"}
        for key, content in zip(ids, contents, strict=True)
    ]
    store.put(PARTS, rows)
    return Reading(Outcome.STORED, content=_merged(contents))
