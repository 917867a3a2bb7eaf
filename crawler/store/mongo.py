"""The store in MongoDB: a collection for each table, on one server, a replica set or a sharded cluster."""

import json
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC
from typing import Any

from pymongo import IndexModel, MongoClient, ReadPreference, UpdateOne, WriteConcern
from pymongo.errors import BulkWriteError, ConfigurationError, InvalidName, PyMongoError

from crawler.errors import BadInputError, CrawlerError, UnavailableError
from crawler.store.base import Above, AnyOf, Row, Store, Where
from crawler.store.schema import META, TABLES, Table
from crawler.util.redact import one_line, without_secrets

_DUPLICATE_KEY = 11000
# Overflow (nested too deeply), BSONObjectTooLarge, and too large after an update or an upsert.
_UNFIT_ROW = {15, 10334, 17419, 17420}
# Errors that waiting cannot cure, by the server's code. An unknown one is waited out.
_REMEDIES = {
    code: remedy
    for codes, remedy in (
        ((18,), "check the user, the password and authSource in MONGO_URI"),
        ((13,), "give the user in MONGO_URI the roles that docs/cluster.md lists"),
        ((8000,), "check the user, its roles and the storage quota with the database's provider"),
        ((79, 100), "correct the write concern, w, in MONGO_URI"),
        ((73, 13297), "correct the database's name in MONGO_URI"),
        ((85, 86, 121, 166, _DUPLICATE_KEY), "remove the index, validator or view that Siftnet did not make"),
        (
            (2, 9, 20, 59, 115, 168, 40324),
            "Siftnet needs MongoDB 5.0 or later, and a write concern that it can meet",
        ),
    )
    for code in codes
}
# Without it, a replica set that lacks a majority would hold a write with no word to the user.
_MAJORITY_WAIT_MS = 20_000
# A write takes its `_seq` before it becomes visible, and shards' clocks differ a little.
_SETTLED_AFTER_MS = 10_000
_NOW = {"_seq": {"$toLong": "$$NOW"}}
_DELETED_AT_ONCE = 2000
_WORTH_COMPACTING = 2**20
_PLACEHOLDER = {"_id": ""}
"""No search finds it, since each starts after the empty id."""
_OLDEST_WIRE_VERSION = 13
"""MongoDB 5.0, the first to store any field name."""
_TIMEOUTS = {"serverSelectionTimeoutMS": 5000, "connectTimeoutMS": 5000, "socketTimeoutMS": 120_000}


def _query(table: Table, where: Where) -> Row:
    if unknown := where.keys() - {"_id", *table.columns}:
        raise ValueError(f"{table.name} has no index on {unknown.pop()}")
    return {
        name: {"$in": list(value.values)}
        if isinstance(value, AnyOf)
        else {"$gt": value.value}
        if isinstance(value, Above)
        else {"$eq": value}
        for name, value in where.items()
    }


def _projection(fields: Sequence[str] | None) -> list[str] | None:
    # An empty one would bring whole documents.
    return None if fields is None else ["_id", *fields]


def _index(table: Table, fields: Sequence[str]) -> IndexModel:
    if fields[-1] in table.rare:
        return IndexModel([*fields, "_id"], partialFilterExpression={fields[-1]: {"$exists": True}})
    return IndexModel([*fields, "_id"])


def _taken(error: BulkWriteError) -> list[int]:
    """The positions of the writes whose id was there already. Any other failure is raised again."""
    failures = error.details["writeErrors"]
    if error.details["writeConcernErrors"] or any(
        failure["code"] != _DUPLICATE_KEY or "_id_" not in failure["errmsg"] for failure in failures
    ):
        raise error
    return [failure["index"] for failure in failures]


def _remedy(code: Any, cause: str) -> str | None:
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        return "name its authority's certificate with tlsCAFile in MONGO_URI"
    if "reports wire version" in cause:
        return "Siftnet needs MongoDB 5.0 or later"
    # A lone server that has just restarted can be reported so, though it took the same writes before.
    if "does not support retryable writes" in cause:
        return None
    return _REMEDIES.get(code)


def _merged(table: Table, *parts: Any) -> Row:
    return {"$mergeObjects": [*parts, _NOW] if table.followed else list(parts)}


class MongoStore(Store):
    def __init__(self, uri: str) -> None:
        shown = without_secrets(uri).partition("?")[0]
        timeouts: dict[str, Any] = {
            name: ms for name, ms in _TIMEOUTS.items() if name.lower() not in uri.lower()
        }
        try:
            with warnings.catch_warnings(action="error", category=UserWarning):
                self._client: MongoClient[Row] = MongoClient(uri, **timeouts)
            # Without the journal, an acknowledged write can be gone after a crash; a secondary may lag.
            # The server's own default is w=1 where the set has an arbiter, and a fail-over can undo such a write.
            asked = self._client.write_concern.document
            concern = WriteConcern(
                asked.get("w") or "majority", asked.get("wtimeout", _MAJORITY_WAIT_MS), j=True
            )
            self._database = self._client.get_default_database(
                "siftnet", write_concern=concern, read_preference=ReadPreference.PRIMARY
            )
        except (ConfigurationError, InvalidName, ValueError, OSError, UserWarning) as error:
            raise BadInputError(f"bad MONGO_URI {shown}: {one_line(without_secrets(str(error)))}") from None
        self.location = f"{'/'.join(shown.split('/')[:3])}/{self._database.name}"
        self._collections = {table.name: self._database[table.name] for table in TABLES}
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except PyMongoError as error:
            if isinstance(error, BulkWriteError):
                first = [*error.details["writeErrors"], *error.details["writeConcernErrors"]][0]
                code, cause = first["code"], first["errmsg"]
            else:
                code = getattr(error, "code", None)
                cause = str(error).partition(", full error")[0].partition(" (configured timeouts")[0]
            if code in _UNFIT_ROW:
                raise ValueError(f"MongoDB cannot hold the row: {one_line(cause, 200)}") from None
            message = f"cannot use MongoDB at {self.location}: {one_line(cause, 200)}"
            if remedy := _remedy(code, cause):
                raise CrawlerError(f"{message.rstrip('.')}; {remedy}") from None
            raise UnavailableError(message) from None

    def _create_missing(self) -> None:
        wanted = {f"{table.name}:{','.join(index)}" for table in TABLES for index in table.indexes}
        made = self.get(META, ["indexes"]).get("indexes", {}).get("made", [])
        if wanted <= set(made):
            return
        with self._guarded():
            hello = self._client.admin.command("hello")
            if hello["maxWireVersion"] < _OLDEST_WIRE_VERSION:
                raise CrawlerError(f"MongoDB at {self.location} is too old; 5.0 or later is needed")
            sharded = hello.get("msg") == "isdbgrid"
            for table in TABLES:
                collection = self._collections[table.name]
                if sharded and table.large:
                    collection.create_index([("_id", "hashed")])
                    self._client.admin.command("shardCollection", collection.full_name, key={"_id": "hashed"})
                if table.indexes:
                    collection.create_indexes([_index(table, fields) for fields in table.indexes])
        self.put(META, [{"_id": "indexes", "made": sorted(wanted | set(made))}])

    def _bulk(self, table: Table, operations: list[UpdateOne]) -> int:
        with self._guarded():
            while operations:
                try:
                    return self._collections[table.name].bulk_write(operations, ordered=False).matched_count
                except BulkWriteError as error:
                    # Two upserts of one new id can race; the loser finds the row on its second try.
                    operations = [operations[position] for position in _taken(error)]
        return 0

    def get(self, table: Table, ids: Collection[str], fields: Sequence[str] | None = None) -> dict[str, Row]:
        if not ids:
            return {}
        with self._guarded():
            found = self._collections[table.name].find(
                {"_id": {"$in": list(ids)}}, _projection(fields), batch_size=len(ids) + 1
            )
            return {row["_id"]: row for row in found}

    def put(self, table: Table, rows: Sequence[Row], *, likely_new: bool = False) -> None:
        def operation(row: Row) -> UpdateOne:
            new = _merged(table, {"$literal": row})
            if "_stamp" in row:
                new = {"$cond": [{"$gt": ["$_stamp", {"$literal": row["_stamp"]}]}, "$$ROOT", new]}
            return UpdateOne({"_id": row["_id"]}, [{"$replaceWith": new}], upsert=True)

        # An insert costs the server a fraction of an upsert, but cannot take `_seq` from its clock.
        if likely_new and not table.followed:
            taken = self.add(table, rows)
            rows = [row for row in rows if row["_id"] in taken]
        self._bulk(table, [operation(row) for row in rows])

    def add(self, table: Table, rows: Sequence[Row]) -> set[str]:
        if table.followed:
            raise ValueError("rows of a followed table are written with put")
        with self._guarded():
            try:
                if rows:
                    self._collections[table.name].insert_many(rows, ordered=False)
            except BulkWriteError as error:
                return {rows[position]["_id"] for position in _taken(error)}
        return set()

    def update(self, table: Table, changes: Mapping[str, Row], expect: Row | None = None) -> int:
        expected = {name: {"$eq": value} for name, value in (expect or {}).items()}

        def operation(row_id: str, new: Row) -> UpdateOne:
            not_newer = {"_stamp": {"$not": {"$gt": new["_stamp"]}}} if "_stamp" in new else {}
            merged = _merged(table, "$$ROOT", {"$literal": new})
            return UpdateOne({"_id": row_id, **not_newer, **expected}, [{"$replaceWith": merged}])

        return self._bulk(table, [operation(*change) for change in changes.items()])

    def find(
        self,
        table: Table,
        where: Where,
        limit: int = 500,
        after: str = "",
        fields: Sequence[str] | None = None,
    ) -> list[Row]:
        query = _query(table, {"_id": Above(after), **where})
        with self._guarded():
            return list(
                self._collections[table.name].find(
                    query, _projection(fields), sort=[("_id", 1)], limit=limit, batch_size=limit
                )
            )

    def count(self, table: Table, where: Where) -> int:
        with self._guarded():
            return self._collections[table.name].count_documents(_query(table, where))

    def delete(self, table: Table, where: Where) -> None:
        collection, query = self._collections[table.name], _query(table, where)
        with self._guarded():
            if "_id" in where:
                collection.delete_many(query)
                return
            # In parts, since one command for a large crawl would outlast the socket's timeout.
            while ids := [row["_id"] for row in collection.find(query, ["_id"], limit=_DELETED_AT_ONCE)]:
                collection.delete_many(query | {"_id": {"$in": ids}})

    def changes(
        self, table: Table, crawl: str, cursor: str | None, limit: int
    ) -> tuple[list[Row], str, bool]:
        """The cursor is a `_seq` before which all is delivered, and what has been delivered since."""
        start, delivered = json.loads(cursor) if cursor else (0, {})
        with self._guarded():
            clock = self._database.command("hello")["localTime"].replace(tzinfo=UTC)
            stamps = list(
                self._collections[table.name].find(
                    {"crawl": crawl, "_seq": {"$gte": start}},
                    ["_seq"],
                    sort=[("_seq", 1), ("_id", 1)],
                    limit=limit + len(delivered) + 1,
                )
            )
        fresh = [stamp for stamp in stamps if delivered.get(stamp["_id"]) != stamp["_seq"]]
        more, fresh = len(fresh) > limit, fresh[:limit]
        rows = self.get(table, [stamp["_id"] for stamp in fresh])
        delivered |= {stamp["_id"]: stamp["_seq"] for stamp in fresh}
        settled = int(clock.timestamp() * 1000) - _SETTLED_AFTER_MS
        if reached := fresh[-1:] if more else stamps[-1:]:
            start = max(start, min(reached[0]["_seq"], settled))
        delivered = {row_id: seq for row_id, seq in delivered.items() if seq >= start}
        return [rows[s["_id"]] for s in fresh if s["_id"] in rows], json.dumps([start, delivered]), more

    def compact(self) -> None:
        for table in (table for table in TABLES if table.large):
            collection = self._collections[table.name]
            # A user may lack the right to it, and mongos has no such command. The server then reuses the space.
            with suppress(PyMongoError):
                sizes = collection.aggregate([{"$collStats": {"storageStats": {}}}])
                if sum(one["storageStats"]["storageSize"] for one in sizes) > _WORTH_COMPACTING:
                    # WiredTiger leaves the file of an empty collection as it is.
                    collection.replace_one(_PLACEHOLDER, _PLACEHOLDER, upsert=True)
                    try:
                        self._database.command("compact", table.name, force=True)
                    finally:
                        collection.delete_one(_PLACEHOLDER)

    def close(self) -> None:
        self._client.close()
