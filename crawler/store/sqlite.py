"""The embedded store: for each table, a SQLite table of JSON rows with its indexed fields beside them."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from crawler.store.base import Above, AnyOf, Row, Store, Where
from crawler.store.schema import META, TABLES, Table
from crawler.util.sqlite import Database

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _row(text: str, data: bytes | None) -> Row:
    row: Row = json.loads(text)
    if data is not None:
        row["data"] = data
    return row


def _condition(table: Table, where: Where) -> tuple[str, list[Any]]:
    clauses, values = ["1"], []
    for name, value in where.items():
        if name != "_id" and name not in table.columns:
            raise ValueError(f"{table.name} has no index on {name}")
        if isinstance(value, AnyOf):
            clauses.append(f'"{name}" IN (SELECT value FROM json_each(?))')
            values.append(_encode(list(value.values)))
        else:
            clauses.append(f'"{name}" {">" if isinstance(value, Above) else "="} ?')
            values.append(value.value if isinstance(value, Above) else value)
    return " AND ".join(clauses), values


class SqliteStore(Store):
    FILE = "store.sqlite"

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / self.FILE, synchronous="FULL")
        self.location = str(self._database.path)
        self._columns = self._read_columns()
        try:
            self._open(is_empty=META.name not in self._columns)
        except BaseException:
            self.close()
            raise

    def _read_columns(self) -> dict[str, list[str]]:
        """By table, the fields that have a column in the file. It may have more than this release's schema."""
        with self._database.reading() as sql:
            columns: dict[str, list[str]] = {}
            for table, name in sql.execute(
                "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
                "WHERE t.type = 'table' AND c.name NOT IN ('row', 'data')"
            ):
                columns.setdefault(table, []).append(name)
        return columns

    def _create_missing(self) -> None:
        # A reader takes no write lock.
        if any(self._missing()):
            with self._database.writing() as sql:
                # SQLite's own JSON functions refuse NaN, which Python writes.
                sql.create_function("field", 2, lambda row, name: json.loads(row).get(name))
                for statement in list(self._missing()):
                    sql.execute(statement)
        self._columns = self._read_columns()

    def _missing(self) -> Iterator[str]:
        with self._database.reading() as sql:
            present = {name for (name,) in sql.execute("SELECT name FROM sqlite_master")}
        columns = self._read_columns()
        if "sequence" not in present:
            yield "CREATE TABLE sequence AS SELECT 0 AS last"
        for table in TABLES:
            if table.name not in columns:
                own = _quoted(["_stamp", *table.columns])
                yield f"CREATE TABLE {table.name} (_id TEXT PRIMARY KEY, {own}, row TEXT NOT NULL, data BLOB)"
            for name in table.columns:
                if name not in columns.get(table.name, table.columns):
                    yield f'ALTER TABLE {table.name} ADD COLUMN "{name}"'
                    yield f"""UPDATE {table.name} SET "{name}" = field(row, '{name}')"""
            for index in table.indexes:
                if (name := "_".join((table.name, "by", *index))) not in present:
                    only = f'WHERE "{index[-1]}" IS NOT NULL' if index[-1] in table.rare else ""
                    yield f"CREATE INDEX {name} ON {table.name} ({_quoted(index)}, _id) {only}"

    def _select(self, table: Table, where: Where, fields: Sequence[str] | None, tail: str = "") -> list[Row]:
        condition, values = _condition(table, where)
        if fields is not None and {*fields} <= {"_id", *table.columns}:
            names = ["_id", *fields]
            with self._database.reading() as sql:
                found = sql.execute(
                    f"SELECT {_quoted(names)} FROM {table.name} WHERE {condition} {tail}", values
                )
                return [dict(zip(names, row, strict=True)) for row in found]
        data = "data" if fields is None or "data" in fields else "NULL"
        with self._database.reading() as sql:
            rows = sql.execute(
                f"SELECT row, {data} FROM {table.name} WHERE {condition} {tail}", values
            ).fetchall()
        return [_row(*row) for row in rows]

    def _write(self, sql: Connection, table: Table, rows: Sequence[Row], on_conflict: str) -> None:
        if table.followed:
            (last,) = sql.execute("SELECT last FROM sequence").fetchone()
            sql.execute("UPDATE sequence SET last = ?", (last + len(rows),))
            rows = [row | {"_seq": number} for number, row in enumerate(rows, last + 1)]
        names = self._columns[table.name]
        values = [
            (*map(row.get, names), _encode({k: v for k, v in row.items() if k != "data"}), row.get("data"))
            for row in rows
        ]
        places = ", ".join("?" * (len(names) + 2))
        sql.executemany(
            f"INSERT INTO {table.name} ({_quoted(names)}, row, data) VALUES ({places}) "
            f"ON CONFLICT (_id) DO {on_conflict}",
            values,
        )

    def _replace(self, table: Table) -> str:
        names = (*self._columns[table.name], "row", "data")
        settings = ", ".join(f'"{name}" = excluded."{name}"' for name in names if name != "_id")
        return f"UPDATE SET {settings} WHERE coalesce(_stamp <= excluded._stamp, 1)"

    def get(self, table: Table, ids: Collection[str], fields: Sequence[str] | None = None) -> dict[str, Row]:
        return {row["_id"]: row for row in self._select(table, {"_id": AnyOf(ids)}, fields)} if ids else {}

    def put(self, table: Table, rows: Sequence[Row], *, likely_new: bool = False) -> None:
        if rows:
            with self._database.writing() as sql:
                self._write(sql, table, rows, self._replace(table))

    def add(self, table: Table, rows: Sequence[Row]) -> set[str]:
        if not rows:
            return set()
        with self._database.writing() as sql:
            taken = set(self.get(table, [row["_id"] for row in rows], ()))
            self._write(sql, table, rows, "NOTHING")
        return taken

    def update(self, table: Table, changes: Mapping[str, Row], expect: Row | None = None) -> int:
        if not changes:
            return 0
        with self._database.writing() as sql:
            rows = [
                row | changes[row_id]
                for row_id, row in self.get(table, changes).items()
                if all(row.get(name) == value for name, value in (expect or {}).items())
                and row.get("_stamp", "") <= changes[row_id].get("_stamp", row.get("_stamp", ""))
            ]
            self._write(sql, table, rows, self._replace(table))
        return len(rows)

    def find(
        self,
        table: Table,
        where: Where,
        limit: int = 500,
        after: str = "",
        fields: Sequence[str] | None = None,
    ) -> list[Row]:
        return self._select(table, {"_id": Above(after), **where}, fields, f"ORDER BY _id LIMIT {int(limit)}")

    def count(self, table: Table, where: Where) -> int:
        condition, values = _condition(table, where)
        with self._database.reading() as sql:
            return int(
                sql.execute(f"SELECT count(*) FROM {table.name} WHERE {condition}", values).fetchone()[0]
            )

    def delete(self, table: Table, where: Where) -> None:
        condition, values = _condition(table, where)
        # In parts, so that other crawls' workers get the write lock in between.
        part = f"SELECT rowid FROM {table.name} WHERE {condition} LIMIT 2000"
        statement = f"DELETE FROM {table.name} WHERE rowid IN ({part})"
        deleted = 2000
        while deleted == 2000:
            with self._database.writing() as sql:
                deleted = sql.execute(statement, values).rowcount

    def changes(
        self, table: Table, crawl: str, cursor: str | None, limit: int
    ) -> tuple[list[Row], str, bool]:
        where = {"crawl": crawl, "_seq": Above(int(cursor or 0))}
        rows = self._select(table, where, None, f"ORDER BY _seq LIMIT {int(limit)}")
        return rows, str(rows[-1]["_seq"]) if rows else cursor or "0", len(rows) == limit

    def compact(self) -> None:
        self._database.compact()

    def close(self) -> None:
        self._database.close()
