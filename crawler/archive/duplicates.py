"""Marks copies and reprints, by indexed look-ups alone.

1. Every page with text has a row in FINGERPRINTS. An original also holds claims in HASHES: one on its content hash,
   and a few on its fingerprint's probes. A claim goes to whoever asks first. A duplicate holds none.
2. A row is written before its claims, and a claim that was refused is looked up. So of two twins that are marked at the
   same moment, at least one sees the other.
3. Pages whose fingerprints are alike are no duplicates if their particulars differ.
4. A row is `doubted` while its mark, or a mark that names it, may be wrong. `originals.correct_marks` puts those right.
   If it is `unranked` too, the only doubt is which of the two pages is the original.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache

from crawler.dedup import tags
from crawler.dedup.fingerprints import Fingerprint, likeness
from crawler.model.records import Record
from crawler.model.urls import digest, host_of
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import FINGERPRINTS, HASHES, PAGES
from crawler.util.recent import Recent

_CLAIMED_PROBES = 7
_CANDIDATES = 8
_REMEMBERED = 200

Rank = tuple[int, str, list[int], float, int, int, str]

_unpack = lru_cache(512)(Fingerprint.unpack)


class Twins:
    """Compares pages in full, once their fingerprints are alike. It reads a stored record only then."""

    def __init__(self, store: Store, records: Recent[str, Record] | None = None) -> None:
        self._store = store
        self._given = records or Recent(0)
        self._stored: Recent[str, Row] = Recent(_REMEMBERED)

    def load(self, rows: Iterable[Row]) -> None:
        """Reads the records that are about to be compared, in one call."""
        ids = {row["_id"] for row in rows}
        wanted = [key for key in ids if self._given.get(key) is None and self._stored.get(key) is None]
        for key, found in self._store.get(PAGES, wanted[: _REMEMBERED // 2], tags.FIELDS).items():
            self._stored[key] = found

    def record(self, row: Row) -> Record | None:
        """None for a page that another worker has yet to store."""
        self.load([row])
        found = self._given.get(row["_id"]) or self._stored.get(row["_id"])
        return found if found and found["content_hash"] == row["hash"] else None

    def best(self, row: Row, others: Sequence[Row | None]) -> Row | None:
        scores = [(likeness_of(row, other), other) for other in others if other and not other.get("original")]
        scores.sort(key=lambda pair: -pair[0])
        return next((other for score, other in scores if score and not self._differ(row, other)), None)

    def has_compared(self, one: Row, other: Row) -> bool:
        return bool(self.record(one) and self.record(other))

    def _differ(self, one: Row, other: Row) -> bool:
        # Most crawls meet no twins, and need not load what folds Chinese.
        from crawler.dedup.particulars import differ

        ours, theirs = self.record(one), self.record(other)
        return bool(ours and theirs and differ(ours, theirs))


def mark_duplicates(
    store: Store,
    crawl: str,
    run: int,
    pages: Sequence[tuple[Record, bytes | None]],
    in_hand: Recent[str, Record] | None = None,
) -> None:
    """Sets `duplicate_of` in each record. Beside it comes its fingerprint.

    `in_hand` keeps the records of the caller's last batches, which may not be stored yet.
    """
    known = store.get(FINGERPRINTS, [record["id"] for record, _ in pages])
    in_hand = in_hand or Recent(2 * len(pages))
    fresh, outdated = [], []
    for record, data in pages:
        old, tag = known.get(record["id"]), tags.tag_of(record)
        if old and (old["hash"], old.get("tag")) == (record["content_hash"], tag) and not old.get("doubted"):
            continue
        # Pages with no text have nothing in common.
        if not record["text"].strip():
            doubt(store, [record["id"]] if old else [])
            known.pop(record["id"], None)
            continue
        in_hand[record["id"]] = {name: record.get(name) for name in tags.FIELDS}
        row = {"_id": record["id"], "crawl": crawl, "url": record["url"], "hash": record["content_hash"]}
        row |= {"tag": tag, "data": data, "doubted": bool(old), "since": [run, run], "seen": _moment()}
        if old:
            # An edit does not cost a page its place before those that copied it.
            is_edit = likeness_of(old, row)
            row |= {"since": old["since"] if is_edit else [run, old["since"][1]], "seen": old["seen"]}
            outdated.append(old)
        fresh.append(row)
    release_claims(store, outdated)
    twins = Twins(store, in_hand)
    judge(store, fresh, twins, likely_new=not outdated)
    known |= {row["_id"]: row for row in fresh}
    renamed = _maybe_renamed(store, fresh, run)
    for record, _ in pages:
        row = {} if record["id"] in renamed else known.get(record["id"], {})
        record["duplicate_of"] = row.get("duplicate_of")


def _maybe_renamed(store: Store, rows: Sequence[Row], run: int) -> set[str]:
    """New pages like an older one of their host that this run has not met. They get their mark when it ends."""
    twins = [
        row
        for row in rows
        if row["original"] and 1 < row["since"][1] == run and _host(row["url"]) == _host(row["duplicate_of"])
    ]
    originals = store.get(PAGES, {row["original"] for row in twins}, ["_run"])
    return {row["_id"] for row in twins if originals.get(row["original"], {}).get("_run", run) < run}


def _host(url: str) -> str:
    return host_of(url) if "://" in url else url


def doubt(store: Store, ids: Collection[str]) -> None:
    store.update(FINGERPRINTS, {key: {"doubted": True, "unranked": False} for key in ids})


def release_claims(store: Store, rows: Sequence[Row]) -> None:
    """Gives up the claims that these rows hold."""
    ids = {row["_id"] for row in rows}
    claims = store.get(HASHES, [key for row in rows for key in _keys(row)])
    if held := [key for key, claim in claims.items() if claim["page"] in ids]:
        store.delete(HASHES, {"_id": AnyOf(held)})


def delete_claims(store: Store, crawl: str) -> None:
    """They have no index by crawl, which would double the cost of writing them."""
    prefix = claims_prefix(crawl)
    while ids := [
        row["_id"] for row in store.find(HASHES, {}, 2000, prefix, ()) if row["_id"].startswith(prefix)
    ]:
        store.delete(HASHES, {"_id": AnyOf(ids)})


def judge(
    store: Store,
    rows: Sequence[Row],
    twins: Twins,
    rank: Callable[[Row], Rank] | None = None,
    likely_new: bool = False,
) -> list[Row]:
    """Finds each row's original, in the order given, and stores it. Returns the originals that a copy outranks.

    Without `rank` it takes whichever page came first for the original, and leaves that in doubt.
    """
    if not rows:
        return []
    keys = {row["_id"]: _keys(row) for row in rows}
    owners = _owners(store, (key for own in keys.values() for key in own))
    others = store.get(
        FINGERPRINTS, {page for row in rows for page in _candidates(row, keys[row["_id"]], owners)}
    )
    pairs = ((row, others.get(page)) for row in rows for page in _candidates(row, keys[row["_id"]], owners))
    twins.load(one for row, other in pairs if other and likeness_of(row, other) for one in (row, other))
    claims: dict[str, str] = {}
    usurpers = []
    for row in rows:
        page, own = row["_id"], keys[row["_id"]]
        original = twins.best(row, [others.get(other) for other in _candidates(row, own, owners)])
        _set_original(row, original)
        others[page] = row
        if original is None:
            # Probes that are taken lie in a template or a quotation, and would not lead to this page.
            free = [key for key in own[1:] if owners.get(key, page) == page][:_CLAIMED_PROBES]
            # The page that holds an identical text's claim may have other files or fields.
            holder = others.get(owners.get(own[0], ""))
            is_held = (
                holder and holder is not row and holder["hash"] == row["hash"] and not holder.get("original")
            )
            claimed = dict.fromkeys(free if is_held else [own[0], *free], str(page))
            claims |= claimed
            owners |= claimed
        elif rank is None:
            row["unranked"], row["doubted"] = twins.has_compared(row, original) and not row["doubted"], True
        elif rank(original) > rank(row):
            row["doubted"] = True
            usurpers.append(original)
    stored = [{name: value for name, value in row.items() if value not in (None, False)} for row in rows]
    store.put(FINGERPRINTS, stored, likely_new=likely_new)
    taken = store.add(HASHES, [{"_id": key, "page": page} for key, page in claims.items()])
    winners = {key: page for key, page in claims.items() if key not in taken} | _owners(store, taken)
    if lost := {claims[key] for key in taken if winners.get(key) != claims[key]}:
        _give_way(store, [row for row in rows if row["_id"] in lost], winners, twins)
    return usurpers


def _give_way(store: Store, rows: Sequence[Row], winners: dict[str, str], twins: Twins) -> None:
    """For rows that lost a claim to another worker. Twins that each won some both give way, until corrected."""
    candidates = {row["_id"]: _candidates(row, _keys(row), winners) for row in rows}
    others = store.get(FINGERPRINTS, {page for pages in candidates.values() for page in pages})
    for row in rows:
        rivals = [others[page] for page in candidates[row["_id"]] if page in others]
        # Between identical texts, the one claim on their hash decides.
        if winners.get(_keys(row)[0]) == row["_id"]:
            rivals = [rival for rival in rivals if rival["hash"] != row["hash"]]
        _set_original(row, twins.best(row, rivals))
        row["doubted"] = True
    marks = ("original", "duplicate_of", "doubted")
    store.update(FINGERPRINTS, {row["_id"]: {name: row[name] for name in marks} for row in rows})
    release_claims(store, [row for row in rows if row["original"]])


def _keys(row: Row) -> list[str]:
    """The ids of the claims that the row may hold, its content hash's first."""
    prefix = claims_prefix(row["crawl"])
    probes = _unpack(row["data"]).probes if row.get("data") else ()
    return [f"{prefix}={row['hash']}{row.get('tag', '')}", *[f"{prefix}{probe:x}" for probe in probes]]


@lru_cache(64)
def claims_prefix(crawl: str) -> str:
    return digest(crawl)[:12]


def _owners(store: Store, keys: Iterable[str]) -> dict[str, str]:
    return {key: claim["page"] for key, claim in store.get(HASHES, set(keys)).items()}


def _candidates(row: Row, keys: Sequence[str], owners: dict[str, str]) -> list[str]:
    if owners.keys().isdisjoint(keys):
        return []
    votes = Counter([owners[key] for key in keys if key in owners])
    if keys[0] in owners:
        votes[owners[keys[0]]] += len(keys)
    del votes[row["_id"]]
    return [page for page, _ in votes.most_common(_CANDIDATES)]


def likeness_of(one: Row, other: Row) -> float:
    """2 for identical texts, and 0 for those that are not alike."""
    if one["hash"] == other["hash"]:
        return 2.0
    if one.get("data") and other.get("data"):
        return _likeness(one["data"], other["data"])
    return 0.0


@lru_cache(1024)
def _likeness(one: bytes, other: bytes) -> float:
    return likeness(_unpack(one), _unpack(other))


def _set_original(row: Row, original: Row | None) -> None:
    row["original"], row["duplicate_of"] = (original["_id"], original["url"]) if original else (None, None)


def _moment() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
