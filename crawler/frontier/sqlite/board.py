"""The board, as a SQLite table."""

import time

from crawler.frontier.base import Board
from crawler.util.sqlite import Database

_LIVE = "(expires IS NULL OR expires > ?)"


class SqliteBoard(Board):
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str | None:
        with self._database.reading() as sql:
            row = sql.execute(
                f"SELECT value FROM notes WHERE name = ? AND {_LIVE}", (name, time.time())
            ).fetchone()
        return row[0] if row else None

    def put(self, name: str, value: str, seconds: float | None = None) -> None:
        with self._database.writing() as sql:
            sql.execute(
                "REPLACE INTO notes VALUES (?, ?, ?)", (name, value, seconds and time.time() + seconds)
            )

    def claim(self, name: str, value: str, seconds: float | None = None) -> str:
        if (standing := self.get(name)) not in (None, value):
            return str(standing)
        with self._database.writing() as sql:
            if (standing := self.get(name)) not in (None, value):
                return str(standing)
            sql.execute(
                "REPLACE INTO notes VALUES (?, ?, ?)", (name, value, seconds and time.time() + seconds)
            )
        return value

    def remove(self, name: str, value: str | None = None) -> None:
        with self._database.writing() as sql:
            sql.execute("DELETE FROM notes WHERE name = ? AND value = coalesce(?, value)", (name, value))

    def names(self, prefix: str) -> list[str]:
        with self._database.reading() as sql:
            query = f"SELECT name FROM notes WHERE instr(name, ?) = 1 AND {_LIVE} ORDER BY name"
            return [name for (name,) in sql.execute(query, (prefix, time.time()))]
