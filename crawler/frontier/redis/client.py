"""The connection to Redis, and the running of scripts on it."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import redis
from redis.backoff import NoBackoff
from redis.exceptions import (
    NoScriptError,
    OutOfMemoryError,
    ReadOnlyError,
    RedisClusterException,
    RedisError,
    ResponseError,
)
from redis.retry import Retry

from crawler.config.settings import Config
from crawler.errors import BadInputError, CrawlerError, UnavailableError
from crawler.frontier.redis.checks import check_server, remedy_for
from crawler.frontier.values import FrontierFullError
from crawler.util.redact import one_line, without_secrets

_PARTS = {
    "offer": ("common", "bloom"),
    "restore": ("common", "bloom"),
    "look": ("common", "bloom"),
    "note": (),
}


class Script(NamedTuple):
    source: str
    sha: str


@cache
def _script(name: str) -> Script:
    # Only a plain offer is refused at maxmemory: every other script is needed to drain the queue.
    head = "#!lua\n" if name == "offer" else "#!lua flags=allow-oom\n"
    name = name.removeprefix("forced_")
    folder = files("crawler.frontier.redis") / "lua"
    parts = (*_PARTS.get(name, ("common",)), name)
    source = head + "\n".join((folder / f"{part}.lua").read_text("utf-8") for part in parts)
    return Script(source, hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest())


def text_of(reply: bytes | str) -> str:
    """A reply is either, by `decode_responses` in the user's REDIS_PARAMS."""
    return reply.decode() if isinstance(reply, bytes) else reply


class Client:
    def __init__(self, config: Config) -> None:
        self.location = without_secrets(
            config.text("REDIS_URL")
            or f"redis://{config.text('REDIS_HOST') or 'localhost'}:{config.text('REDIS_PORT') or 6379}"
        )
        with self.guarded():
            try:
                self.redis = _connect(config)
                self.redis.ping()
            except (ValueError, TypeError) as error:
                raise BadInputError(f"bad REDIS_URL {self.location}: {self._explain(error)}") from None
            self._check_servers(config.flag("REDIS_CLUSTER"))

    def _check_servers(self, cluster: bool) -> None:
        for server in (
            [node.redis_connection for node in self.redis.get_primaries()] if cluster else [self.redis]
        ):
            try:
                info = server.info()
            except ResponseError as error:
                if not remedy_for(error):
                    raise
                info = None
            check_server(self.location, info, cluster)

    @staticmethod
    def _explain(error: Exception) -> str:
        # A password with an unescaped "/" is read as a port, and Python's message quotes it.
        return "its port is not a number" if "Port " in str(error) else one_line(without_secrets(str(error)))

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except OutOfMemoryError:
            raise FrontierFullError(f"Redis at {self.location} is at its maxmemory") from None
        except (RedisError, RedisClusterException, OSError) as error:
            # After a fail-over the name leads to the new primary, but open connections stay with the old one.
            if isinstance(error, ReadOnlyError) and (pool := getattr(self.redis, "connection_pool", None)):
                pool.disconnect(inuse_connections=False)
            message = f"cannot use Redis at {self.location}: {self._explain(error)}"
            if remedy := remedy_for(error):
                raise CrawlerError(f"{message.rstrip('.')}; {remedy}") from None
            raise UnavailableError(message) from None

    def run(self, name: str, calls: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Any]:
        """Runs a script for each (key, arguments) in one round trip. Arguments that are None are left out."""
        script = _script(name)
        commands = [
            ("EVALSHA", script.sha, 1, key, _encode({k: v for k, v in arguments.items() if v is not None}))
            for key, arguments in calls
        ]
        with self.guarded():
            replies = self._send(commands)
            for position, reply in enumerate(replies):
                # EVAL also loads the script, on just the node that lacked it.
                if isinstance(reply, NoScriptError):
                    replies[position] = self.redis.execute_command(
                        "EVAL", script.source, *commands[position][2:]
                    )
                elif isinstance(reply, Exception):
                    raise reply
        return [json.loads(reply) for reply in replies]

    def _send(self, commands: Sequence[tuple[Any, ...]]) -> list[Any]:
        if len(commands) == 1:
            try:
                return [self.redis.execute_command(*commands[0])]
            except NoScriptError as error:
                return [error]
        pipeline = self.redis.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        return list(pipeline.execute(raise_on_error=False))


_encode = json.JSONEncoder(separators=(",", ":")).encode


def _connect(config: Config) -> Any:
    from scrapy_redis.connection import get_redis_from_settings

    # Callers wait and try again themselves, and say so; the client's own retries would only hide an outage.
    params = {"socket_timeout": 10, "socket_connect_timeout": 5, "retry": Retry(NoBackoff(), 1)}
    params |= config.getdict("REDIS_PARAMS")
    if config.flag("REDIS_CLUSTER"):
        params.pop("redis_cls", None)
        return redis.RedisCluster.from_url(config.text("REDIS_URL"), **params)
    names = ("REDIS_URL", "REDIS_HOST", "REDIS_PORT", "REDIS_DB")
    return get_redis_from_settings(
        Config({name: config.get(name) for name in names} | {"REDIS_PARAMS": params})
    )
