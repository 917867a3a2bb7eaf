"""The store's contract.

1. A write that has returned survives a crash of the process and of the server. A batch is not atomic.
2. Every write can be repeated. A row or an update with a `_stamp` never replaces a row whose stamp is greater.
3. Values are JSON data, and stay data whatever they hold. A row that the back end can never hold raises an error
   that is no `CrawlerError`, so that it fails alone and is not waited for.

All calls block, are safe from any thread, and raise `UnavailableError` while the back end is.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from crawler.store.schema import FORMAT, META, Table
from crawler.util.formats import check_format

Row = dict[str, Any]


class Above(NamedTuple):
    value: Any


class AnyOf(NamedTuple):
    values: Collection[Any]


Where = Mapping[str, Any]
"""Indexed fields, each with a value that it equals, an `Above` or an `AnyOf`."""


class Store(ABC):
    location: str
    """Where it is, for people, without secrets."""
    identity: str

    def _open(self, is_empty: bool = False) -> None:
        """A store of a newer format is refused before anything is written to it."""
        found = {} if is_empty else self.get(META, ["store"])
        if found:
            check_format(self.location, found["store"]["format"], FORMAT)
        self._create_missing()
        if not found:
            self.add(META, [{"_id": "store", "format": FORMAT, "identity": secrets.token_hex(8)}])
            found = self.get(META, ["store"])
        self.identity = found["store"]["identity"]

    @abstractmethod
    def _create_missing(self) -> None:
        """Adds the tables and indexes that the schema has gained."""

    @abstractmethod
    def get(self, table: Table, ids: Collection[str], fields: Sequence[str] | None = None) -> dict[str, Row]:
        """The rows that exist, by id. With `fields`, a row may lack the others."""

    @abstractmethod
    def put(self, table: Table, rows: Sequence[Row], *, likely_new: bool = False) -> None:
        """Inserts or replaces. `likely_new` changes only the cost."""

    @abstractmethod
    def add(self, table: Table, rows: Sequence[Row]) -> set[str]:
        """Inserts those whose id is not there yet, and returns the other ids. A lost reply may add its own."""

    @abstractmethod
    def update(self, table: Table, changes: Mapping[str, Row], expect: Row | None = None) -> int:
        """Sets fields of existing rows, by id, each only if it has the `expect` values. Returns how many it set."""

    @abstractmethod
    def find(
        self,
        table: Table,
        where: Where,
        limit: int = 500,
        after: str = "",
        fields: Sequence[str] | None = None,
    ) -> list[Row]:
        """Rows in order of id, starting after the id `after`."""

    @abstractmethod
    def count(self, table: Table, where: Where) -> int: ...

    @abstractmethod
    def delete(self, table: Table, where: Where) -> None: ...

    @abstractmethod
    def changes(
        self, table: Table, crawl: str, cursor: str | None, limit: int
    ) -> tuple[list[Row], str, bool]:
        """Rows written since the cursor, the next cursor, and whether more are waiting. A row may come twice."""

    @abstractmethod
    def compact(self) -> None:
        """Gives the space of deleted rows back to the system, as far as the back end allows it now."""

    @abstractmethod
    def close(self) -> None: ...

    def batches(
        self,
        table: Table,
        where: Where,
        size: int = 500,
        fields: Sequence[str] | None = None,
        after: str = "",
    ) -> Iterator[list[Row]]:
        """All matching rows. No cursor stays open, so the caller may be slow, and may write."""
        while rows := self.find(table, where, size, after, fields):
            after = rows[-1]["_id"]
            yield rows
            if len(rows) < size:
                return

    def scan(
        self,
        table: Table,
        where: Where,
        size: int = 500,
        fields: Sequence[str] | None = None,
        after: str = "",
    ) -> Iterator[Row]:
        for rows in self.batches(table, where, size, fields, after):
            yield from rows
