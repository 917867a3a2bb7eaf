"""The board, as Redis strings."""

import math

from crawler.frontier.base import Board
from crawler.frontier.redis.client import Client, text_of

_PREFIX = "siftnet:note:"


class RedisBoard(Board):
    def __init__(self, client: Client) -> None:
        self._client = client

    def get(self, name: str) -> str | None:
        with self._client.guarded():
            value = self._client.redis.get(_PREFIX + name)
        return None if value is None else text_of(value)

    def put(self, name: str, value: str, seconds: float | None = None) -> None:
        self._write("put", name, value, seconds)

    def claim(self, name: str, value: str, seconds: float | None = None) -> str:
        return self._write("claim", name, value, seconds)

    def remove(self, name: str, value: str | None = None) -> None:
        self._write("remove", name, value, None)

    def names(self, prefix: str) -> list[str]:
        with self._client.guarded():
            keys = {text_of(key) for key in self._client.redis.scan_iter(f"{_PREFIX}{prefix}*", count=10_000)}
        return sorted(key.removeprefix(_PREFIX) for key in keys)

    def _write(self, action: str, name: str, value: str | None, seconds: float | None) -> str:
        arguments = {"action": action, "value": value, "ms": seconds and math.ceil(seconds * 1000)}
        return str(self._client.run("note", [(_PREFIX + name, arguments)])[0])
