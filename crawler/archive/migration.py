"""Copies a crawl from one store to another: every table of the schema, whatever it holds.

1. The crawl's row is written first, as `migrating`, so that no run starts on half a crawl. It notes how far each large
   table has got, and takes its real state last.
2. The copy has an identity of its own, because a search index's place in the change log is one store's.
"""

import json
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from crawler.archive.deletion import delete_rows
from crawler.archive.duplicates import claims_prefix
from crawler.config.settings import Config
from crawler.errors import BadInputError, CrawlerError
from crawler.runs.backends import Backends
from crawler.runs.heartbeats import live_workers
from crawler.store.base import Row, Store
from crawler.store.schema import CRAWLS, HASHES, META, PAGES, TABLES, WORKERS, Table
from crawler.util.redact import one_line, without_secrets

_NOT_COPIED = (META, CRAWLS, WORKERS)
_BATCH_BYTES, _LEAST_ROWS, _MOST_ROWS = 8 * 2**20, 4, 1000
_USERS_FILES = ("dictionary.txt", "abbreviations.txt", "lexicon.json.gz")

Progress = Callable[[str, int], object]
"""Is told a table's name, and how many of its rows have been copied."""


def migrate(target: Backends, typed: str, crawl: str, progress: Progress = lambda *_: None) -> int:
    """`typed` is a data folder or a MongoDB URI. Returns how many pages the copy has."""
    with closing(_source(typed)) as source:
        if source.store.identity == target.store.identity and source.store.location == target.store.location:
            raise BadInputError(
                f"the settings name the same store, {target.store.location}: "
                "set MONGO_URI or CRAWLER_DATA to where the crawl should go"
            )
        copy_crawl(source.store, target.store, crawl, progress)
        if not source.config.text("MONGO_URI"):
            _copy_users_files(source.config.data_dir, target.config.data_dir, crawl)
    return target.store.count(PAGES, {"crawl": crawl})


def _source(typed: str) -> Backends:
    if (typed := typed.strip()).lower().startswith(("mongodb://", "mongodb+srv://")):
        return Backends(Config({"MONGO_URI": typed}))
    folder = typed.removesuffix("store.sqlite") or "."
    source = Backends(Config({"MONGO_URI": None, "CRAWLER_DATA": folder}))
    if "://" in typed or not source.store_exists:
        shown = one_line(without_secrets(typed), 200)
        raise BadInputError(f"'{shown}' is neither a data folder with a store.sqlite nor a mongodb:// URI")
    return source


def copy_crawl(source: Store, target: Store, crawl: str, progress: Progress) -> None:
    """It can be stopped anywhere. Called again, it goes on from there."""
    own = _row_to_copy(source, crawl)
    origin = f"{source.identity} {own['identity']} {own['revision']}"
    present = target.get(CRAWLS, [crawl]).get(crawl)
    if present and present["state"] != "migrating":
        if present.get("migrated_from") == origin and present["revision"] == own["revision"]:
            return
        raise BadInputError(f"{target.location} has a crawl '{crawl}' already: delete that one first")
    if not present or present["migrated_from"] != origin:
        marks = {
            "identity": secrets.token_hex(8),
            "frontier": None,
            "state": "migrating",
            "migrated_from": None,
        }
        target.put(CRAWLS, [present := own | marks | {"copied": {}}])
        delete_rows(target, crawl, but=[table for table in TABLES if not table.large])
        target.update(CRAWLS, {crawl: {"migrated_from": origin}})
    copied = present["copied"]
    # Schedules and messages come last, when there is something for a worker to act on.
    for table in sorted(
        (table for table in TABLES if table not in _NOT_COPIED), key=lambda table: not table.large
    ):
        count = 0
        for rows in _batches(source, table, crawl, copied.get(table.name, "")):
            _put(target, table, rows)
            if table.large:
                copied[table.name] = rows[-1]["_id"]
                target.update(CRAWLS, {crawl: {"copied": copied}})
            progress(table.name, count := count + len(rows))
    if _row_to_copy(source, crawl)["revision"] != own["revision"]:
        raise CrawlerError(
            f"the crawl '{crawl}' was run while it was copied: stop its workers, and migrate again"
        )
    target.put(CRAWLS, [own | {"identity": present["identity"], "frontier": None, "migrated_from": origin}])


def _row_to_copy(source: Store, crawl: str) -> Row:
    row = source.get(CRAWLS, [crawl]).get(crawl)
    if row is None:
        small = (table for table in TABLES if "crawl" in table.columns and table not in _NOT_COPIED)
        if any(source.find(table, {"crawl": crawl}, 1, fields=()) for table in small):
            # It has a schedule, a template or a watch, and has yet to be run.
            return {"_id": crawl, "identity": "", "revision": 0, "state": "finished"}
        names = ", ".join(one["_id"] for one in source.find(CRAWLS, {}, 10, fields=()))
        raise BadInputError(
            f"there is no crawl '{crawl}' in {source.location}" + (f"; it has: {names}" if names else "")
        )
    if row["state"] not in ("running", "finished"):
        raise BadInputError(f"the crawl '{crawl}' in {source.location} is only half there")
    if row["state"] == "running" and live_workers(source, crawl):
        raise BadInputError(f"workers are running the crawl '{crawl}' in {source.location}: stop them first")
    return row


def _batches(store: Store, table: Table, crawl: str, after: str) -> Iterator[list[Row]]:
    """A row may hold a few bytes or many megabytes, so each batch is sized by the one before."""
    prefix, where = (claims_prefix(crawl), {}) if table is HASHES else ("", {"crawl": crawl})
    after, size = after or prefix, _LEAST_ROWS
    while rows := [row for row in store.find(table, where, size, after) if row["_id"].startswith(prefix)]:
        yield rows
        largest = max(len(row.get("data") or b"") + 8 * len(row.get("text") or "") for row in rows)
        after, size = (
            rows[-1]["_id"],
            max(min(_BATCH_BYTES // (largest + 1), 2 * size, _MOST_ROWS), _LEAST_ROWS),
        )


def _put(store: Store, table: Table, rows: list[Row]) -> None:
    rows = [
        {name: value for name, value in row.items() if name != "_seq"} | dict.fromkeys(table.local)
        for row in rows
    ]
    try:
        store.put(table, rows, likely_new=True)
    except CrawlerError:
        raise
    except Exception:
        for row in rows:
            try:
                store.put(table, [_fitted(row)])
            except CrawlerError:
                raise
            except Exception as error:
                name = row.get("url") or row["_id"]
                raise CrawlerError(f"cannot copy {name} of {table.name}: {one_line(error)}") from None


def _fitted(value: Any) -> Any:
    """JSON has whole numbers of any size, and keys with any character. BSON has not."""
    if isinstance(value, dict):
        return {key.replace("\0", ""): _fitted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_fitted, value))
    return json.dumps(value) if isinstance(value, int) and not -(2**63) <= value < 2**63 else value


def _copy_users_files(source: Path, target: Path, crawl: str) -> None:
    for name in _USERS_FILES:
        old, new = (folder / "search" / crawl / name for folder in (source, target))
        if old.is_file() and not new.exists():
            try:
                new.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(old, new)
            except OSError as error:
                raise BadInputError(f"cannot write {new}: {error.strerror}") from None
