"""Marks copies and reprints, by indexed look-ups alone.

1. Every page with text has a row in FINGERPRINTS. An original also holds claims in HASHES: one on its content hash,
   and a few on its fingerprint's probes. A claim goes to whoever asks first. A duplicate holds none.
2. A row is written before its claims, and a claim that was refused is looked up. So of two twins that are marked at the
   same moment, at least one sees the other.
3. A row is `doubted` while its mark, or a mark that names it, may be wrong. `originals.correct_marks` puts those right.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache

from crawler.dedup.fingerprints import Fingerprint, likeness
from crawler.model.records import Record
from crawler.model.urls import digest
from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import FINGERPRINTS, HASHES

_CLAIMED_PROBES = 7
_CANDIDATES = 4

_unpack = lru_cache(512)(Fingerprint.unpack)


def mark_duplicates(store: Store, crawl: str, run: int, pages: Sequence[tuple[Record, bytes | None]]) -> None:
    """Sets `duplicate_of` in each record. Beside it comes its fingerprint."""
    known = store.get(FINGERPRINTS, [record["id"] for record, _ in pages])
    fresh, outdated = [], []
    for record, data in pages:
        old = known.get(record["id"])
        if old and old["hash"] == record["content_hash"] and not old.get("doubted"):
            continue
        # Pages with no text have nothing in common.
        if not record["text"].strip():
            doubt(store, [record["id"]] if old else [])
            known.pop(record["id"], None)
            continue
        row = {"_id": record["id"], "crawl": crawl, "url": record["url"], "hash": record["content_hash"]}
        row |= {"data": data, "doubted": bool(old), "since": [run, run], "seen": _moment()}
        if old:
            # An edit does not cost a page its place before those that copied it.
            is_edit = old["hash"] == row["hash"] or _likeness(old, row)
            row |= {"since": old["since"] if is_edit else [run, old["since"][1]], "seen": old["seen"]}
            outdated.append(old)
        fresh.append(row)
    release_claims(store, outdated)
    judge(store, fresh, likely_new=not outdated)
    known |= {row["_id"]: row for row in fresh}
    for record, _ in pages:
        record["duplicate_of"] = known.get(record["id"], {}).get("duplicate_of")


def doubt(store: Store, ids: Collection[str]) -> None:
    store.update(FINGERPRINTS, {key: {"doubted": True} for key in ids})


def release_claims(store: Store, rows: Sequence[Row]) -> None:
    """Gives up the claims that these rows hold."""
    ids = {row["_id"] for row in rows}
    claims = store.get(HASHES, [key for row in rows for key in _keys(row)])
    if held := [key for key, claim in claims.items() if claim["page"] in ids]:
        store.delete(HASHES, {"_id": AnyOf(held)})


def delete_claims(store: Store, crawl: str) -> None:
    """They have no index by crawl, which would double the cost of writing them."""
    prefix = _prefix(crawl)
    while ids := [
        row["_id"] for row in store.find(HASHES, {}, 2000, prefix, ()) if row["_id"].startswith(prefix)
    ]:
        store.delete(HASHES, {"_id": AnyOf(ids)})


def judge(store: Store, rows: Sequence[Row], likely_new: bool = False) -> list[Row]:
    """Finds each row's original, in the order given, and stores it. Returns the originals that came later."""
    if not rows:
        return []
    keys = {row["_id"]: _keys(row) for row in rows}
    owners = _owners(store, (key for own in keys.values() for key in own))
    others = store.get(
        FINGERPRINTS, {page for row in rows for page in _candidates(row, keys[row["_id"]], owners)}
    )
    claims: dict[str, str] = {}
    usurpers = []
    for row in rows:
        page, own = row["_id"], keys[row["_id"]]
        original = _best(row, [others.get(other) for other in _candidates(row, own, owners)])
        _set_original(row, original)
        others[page] = row
        if original is None:
            # Probes that are taken lie in a template or a quotation, and would not lead to this page.
            free = [key for key in own[1:] if owners.get(key, page) == page][:_CLAIMED_PROBES]
            claimed = dict.fromkeys([own[0], *free], str(page))
            claims |= claimed
            owners |= claimed
        elif original["since"] > row["since"]:
            row["doubted"] = True
            usurpers.append(original)
    stored = [{name: value for name, value in row.items() if value not in (None, False)} for row in rows]
    store.put(FINGERPRINTS, stored, likely_new=likely_new)
    taken = store.add(HASHES, [{"_id": key, "page": page} for key, page in claims.items()])
    winners = {key: page for key, page in claims.items() if key not in taken} | _owners(store, taken)
    if lost := {claims[key] for key in taken if winners.get(key) != claims[key]}:
        _give_way(store, [row for row in rows if row["_id"] in lost], winners)
    return usurpers


def _give_way(store: Store, rows: Sequence[Row], winners: dict[str, str]) -> None:
    """For rows that lost a claim to another worker. Twins that each won some both give way, until corrected."""
    candidates = {row["_id"]: _candidates(row, _keys(row), winners) for row in rows}
    others = store.get(FINGERPRINTS, {page for pages in candidates.values() for page in pages})
    for row in rows:
        rivals = [others[page] for page in candidates[row["_id"]] if page in others]
        # Between identical texts, the one claim on their hash decides.
        if winners.get(_keys(row)[0]) == row["_id"]:
            rivals = [rival for rival in rivals if rival["hash"] != row["hash"]]
        _set_original(row, _best(row, rivals))
        row["doubted"] = True
    marks = ("original", "duplicate_of", "doubted")
    store.update(FINGERPRINTS, {row["_id"]: {name: row[name] for name in marks} for row in rows})
    release_claims(store, [row for row in rows if row["original"]])


def _keys(row: Row) -> list[str]:
    """The ids of the claims that the row may hold, its content hash's first."""
    prefix = _prefix(row["crawl"])
    probes = _unpack(row["data"]).probes if row.get("data") else ()
    return [f"{prefix}={row['hash']}", *[f"{prefix}{probe:x}" for probe in probes]]


@lru_cache(64)
def _prefix(crawl: str) -> str:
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


def _best(row: Row, others: Sequence[Row | None]) -> Row | None:
    scores = [
        (2.0 if other["hash"] == row["hash"] else _likeness(row, other), other)
        for other in others
        if other and not other.get("original")
    ]
    score, best = max(scores, key=lambda pair: pair[0], default=(0.0, None))
    return best if score else None


def _likeness(one: Row, other: Row) -> float:
    if one.get("data") and other.get("data"):
        return likeness(_unpack(one["data"]), _unpack(other["data"]))
    return 0.0


def _set_original(row: Row, original: Row | None) -> None:
    row["original"], row["duplicate_of"] = (original["_id"], original["url"]) if original else (None, None)


def _moment() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
