"""The board, as a SQLite table."""

import time
from collections.abc import Sequence

from crawler.frontier.base import Board, Step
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
        self.apply([Step("put", name, value, seconds)])

    def claim(self, name: str, value: str, seconds: float | None = None) -> str:
        if (standing := self.get(name)) not in (None, value):
            return str(standing)
        return str(self.apply([Step("claim", name, value, seconds)])[0])

    def remove(self, name: str, value: str | None = None) -> None:
        self.apply([Step("remove", name, value)])

    def apply(self, steps: Sequence[Step]) -> list[str | None]:
        only_reads, found = all(step.action == "get" for step in steps), []
        with self._database.reading() if only_reads else self._database.writing() as sql:
            for action, name, value, seconds in steps:
                standing = self.get(name) if action in ("get", "claim") else None
                if action == "remove":
                    sql.execute(
                        "DELETE FROM notes WHERE name = ? AND value = coalesce(?, value)", (name, value)
                    )
                elif action != "get" and standing in (None, value):
                    sql.execute(
                        "REPLACE INTO notes VALUES (?, ?, ?)",
                        (name, value, seconds and time.time() + seconds),
                    )
                    standing = value if action == "claim" else None
                found.append(standing)
        return found

    def names(self, prefix: str) -> list[str]:
        with self._database.reading() as sql:
            query = f"SELECT name FROM notes WHERE instr(name, ?) = 1 AND {_LIVE} ORDER BY name"
            return [name for (name,) in sql.execute(query, (prefix, time.time()))]
