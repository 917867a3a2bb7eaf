"""The board, as Redis strings."""

import math
from collections.abc import Sequence

from crawler.frontier.base import Board, Step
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
        self.apply([Step("put", name, value, seconds)])

    def claim(self, name: str, value: str, seconds: float | None = None) -> str:
        return str(self.apply([Step("claim", name, value, seconds)])[0])

    def remove(self, name: str, value: str | None = None) -> None:
        self.apply([Step("remove", name, value)])

    def names(self, prefix: str) -> list[str]:
        with self._client.guarded():
            keys = {text_of(key) for key in self._client.redis.scan_iter(f"{_PREFIX}{prefix}*", count=10_000)}
        return sorted(key.removeprefix(_PREFIX) for key in keys)

    def apply(self, steps: Sequence[Step]) -> list[str | None]:
        if all(step.action == "get" for step in steps):
            redis, keys = self._client.redis, [_PREFIX + step.name for step in steps]
            with self._client.guarded():
                # A cluster's client has the first, which asks each node for its own keys.
                values = getattr(redis, "mget_nonatomic", redis.mget)(keys) if keys else []
            return [None if value is None else text_of(value) for value in values]
        calls = [
            (_PREFIX + name, {"action": action, "value": value, "ms": seconds and math.ceil(seconds * 1000)})
            for action, name, value, seconds in steps
        ]
        return [None if reply is False else reply for reply in self._client.run("note", calls)]
