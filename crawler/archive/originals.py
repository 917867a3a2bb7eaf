"""Settles duplicate marks: new ones, and those whose originals have changed or gone, or were claimed twice at once.

A row stays doubted until its record is right, so the work can stop anywhere and be taken up again.
"""

from collections.abc import Callable, Sequence

from crawler.archive.duplicates import Twins, doubt, judge, release_claims
from crawler.archive.marks import turn_of
from crawler.archive.seniority import Seniority
from crawler.dedup import tags
from crawler.model.records import Record
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import FINGERPRINTS, PAGES

_BATCH = 200
_ROUNDS = 6


def correct_marks(
    store: Store, crawl: str, keep_lock: Callable[[], None] = lambda: None, run: int | None = None
) -> None:
    """A page that becomes an original or a copy here counts among the changes of `run`."""
    in_doubt, seniority = {"crawl": crawl, "doubted": True}, Seniority(store, crawl)
    for rows in store.batches(FINGERPRINTS, in_doubt, _BATCH):
        keep_lock()
        _confirm(store, [row for row in rows if row.get("unranked")], seniority)
    for _ in range(_ROUNDS):
        doubted = [row["_id"] for row in store.scan(FINGERPRINTS, in_doubt, 2000, ())]
        if not doubted:
            return
        for start in range(0, len(doubted), _BATCH):
            for copies in store.batches(
                FINGERPRINTS, {"original": AnyOf(doubted[start : start + _BATCH])}, _BATCH, ()
            ):
                doubt(store, [row["_id"] for row in copies])
            keep_lock()
        order = []
        for rows in store.batches(FINGERPRINTS, in_doubt, _BATCH):
            keep_lock()
            seniority.load(live := _follow_records(store, rows))
            order += [(seniority.rank(row), row["_id"]) for row in live]
        order.sort()
        for start in range(0, len(order), _BATCH):
            keep_lock()
            _judge_again(store, [page for _, page in order[start : start + _BATCH]], seniority, run)


def _confirm(store: Store, rows: Sequence[Row], seniority: Seniority) -> None:
    """Ends the doubt about new marks whose originals do outrank them."""
    originals = store.get(FINGERPRINTS, {row["original"] for row in rows})
    pages = store.get(PAGES, [row["_id"] for row in rows], ["duplicate_of"])
    seniority.load([*rows, *originals.values()])
    right = [
        row["_id"]
        for row in rows
        if (original := originals.get(row["original"]))
        and not original.get("original")
        and pages.get(row["_id"], {}).get("duplicate_of") == row["duplicate_of"]
        and seniority.rank(original) < seniority.rank(row)
    ]
    store.update(FINGERPRINTS, {page: {"doubted": False, "unranked": False} for page in right})


def enrol(store: Store, records: Sequence[Record]) -> None:
    """To be called before stored records get another text outside a run. `correct_marks` then follows them."""
    rows: list[Row] = [
        {
            "_id": record["id"],
            "crawl": record["crawl"],
            "url": record["url"],
            "hash": "",
            "doubted": True,
            "since": [record["_changed_run"], record["_first_run"]],
            "seen": record["first_seen"],
        }
        for record in records
    ]
    store.add(FINGERPRINTS, rows)
    doubt(store, [row["_id"] for row in rows])


def _follow_records(store: Store, rows: Sequence[Row]) -> list[Row]:
    """Drops the rows whose page is no more, renews those whose text is another, and returns what is left."""
    pages = store.get(PAGES, [row["_id"] for row in rows], [*tags.FIELDS, "change", "page_type"])
    live = {key: page for key, page in pages.items() if page["change"] != "gone" and page["text"].strip()}
    dead = [row for row in rows if row["_id"] not in live]
    stale = [row for row in rows if row["_id"] in live and live[row["_id"]]["content_hash"] != row["hash"]]
    release_claims(store, [*dead, *stale])
    if stale:
        from crawler.dedup.shingles import fingerprint_of_record

        renewed = [
            row
            | {
                "hash": page["content_hash"],
                "tag": tags.tag_of(page),
                "data": fingerprint_of_record(page),
            }
            for row, page in ((row, live[row["_id"]]) for row in stale)
        ]
        store.put(FINGERPRINTS, renewed)
    if dead:
        emptied = [key for key, page in pages.items() if key not in live and page["change"] != "gone"]
        store.update(PAGES, {key: {"duplicate_of": None} for key in emptied})
        store.delete(FINGERPRINTS, {"_id": AnyOf([row["_id"] for row in dead])})
    return [row for row in rows if row["_id"] in live]


def _judge_again(store: Store, ids: Sequence[str], seniority: Seniority, run: int | None) -> None:
    before = store.get(FINGERPRINTS, ids)
    rows: list[Row] = [before[page] | {"unranked": False} for page in ids if page in before]
    usurpers = judge(store, rows, Twins(store), seniority.rank)
    demoted = [row for row in rows if row["original"] and not before[row["_id"]].get("original")]
    doubt(store, [row["_id"] for row in usurpers])
    release_claims(store, [*usurpers, *demoted])
    pages = store.get(PAGES, ids, ["duplicate_of", "_turn", "_first_run"])
    marks = {
        row["_id"]: {"duplicate_of": row["duplicate_of"]}
        | ({"_turn": turn_of(pages[row["_id"]], row["duplicate_of"], run)} if run else {})
        for row in rows
        if row["_id"] in pages and pages[row["_id"]]["duplicate_of"] != row["duplicate_of"]
    }
    store.update(PAGES, marks)
    # The next round takes up the copies of these, and the pages that are to replace an original.
    again = {row["_id"] for row in (*usurpers, *demoted)}
    done = [row["_id"] for row in rows if row["_id"] not in again and row["original"] not in again]
    store.update(FINGERPRINTS, {page: {"doubted": False} for page in done})
