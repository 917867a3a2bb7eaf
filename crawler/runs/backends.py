"""Opens the frontier and the store that the settings name."""

from functools import cached_property

from crawler.config.settings import Config
from crawler.errors import BadInputError
from crawler.frontier.base import Frontier
from crawler.store.base import Store


class Backends:
    """Each is connected on first use. A server that is named but unreachable is an error."""

    def __init__(self, config: Config) -> None:
        self.config = config

    @cached_property
    def store(self) -> Store:
        if uri := self.config.text("MONGO_URI"):
            from crawler.store.mongo import MongoStore

            return MongoStore(uri)
        from crawler.store.sqlite import SqliteStore

        return SqliteStore(self.config.data_dir)

    @cached_property
    def frontier(self) -> Frontier:
        if self.config.uses_redis:
            from crawler.frontier.redis.frontier import RedisFrontier

            return RedisFrontier(self.config)
        if self.config.flag("REDIS_CLUSTER"):
            raise BadInputError("REDIS_CLUSTER is set, but REDIS_URL is not")
        from crawler.frontier.sqlite.frontier import SqliteFrontier

        return SqliteFrontier(self.config.data_dir)

    @property
    def store_exists(self) -> bool:
        """Lets a command that only reads leave no data folder behind."""
        from crawler.store.sqlite import SqliteStore

        return bool(self.config.text("MONGO_URI")) or (self.config.data_dir / SqliteStore.FILE).is_file()

    def close(self) -> None:
        for name in ("store", "frontier"):
            if opened := self.__dict__.pop(name, None):
                opened.close()
