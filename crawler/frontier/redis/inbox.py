"""scrapy-redis's `start_urls` key. An entry is removed only after it has been acted on."""

from collections.abc import Sequence

from crawler.config.settings import Config
from crawler.frontier.redis.client import Client, text_of

_WINDOW = 1000


class Inbox:
    def __init__(self, client: Client, config: Config, spider: str) -> None:
        self._client = client
        self.key = (config.text("REDIS_START_URLS_KEY") or "%(name)s:start_urls") % {"name": spider}
        self.encoding = config.text("REDIS_ENCODING") or "utf-8"

    def _kind(self) -> str:
        # The key's own type says what REDIS_START_URLS_AS_SET and _AS_ZSET would.
        return text_of(self._client.redis.type(self.key))

    def peek(self) -> list[bytes]:
        server = self._client.redis
        with self._client.guarded():
            kind = self._kind()
            if kind == "list":
                entries = server.lrange(self.key, 0, _WINDOW - 1)
            elif kind == "set":
                entries = server.srandmember(self.key, _WINDOW)
            elif kind == "zset":
                entries = server.zrevrange(self.key, 0, _WINDOW - 1)
            else:
                entries = []
        return [entry.encode(self.encoding) if isinstance(entry, str) else entry for entry in entries]

    def remove(self, entries: Sequence[bytes]) -> None:
        with self._client.guarded():
            kind = self._kind()
            pipeline = self._client.redis.pipeline(transaction=False)
            for entry in entries:
                if kind == "list":
                    pipeline.lrem(self.key, 1, entry)
                else:
                    (pipeline.srem if kind == "set" else pipeline.zrem)(self.key, entry)
            pipeline.execute()
