"""Settings of the interpreter and the operating system that suit a worker's process."""

import asyncio
import contextlib
import ctypes
import gc
import logging
import sys
from concurrent.futures import ThreadPoolExecutor

_M_ARENA_MAX = -8
_CHATTY = ("pymongo", "redis", "scrapy.core")


def collect_seldom() -> None:
    """Imports make no garbage, and a page's objects are nearly all freed without the collector."""
    gc.set_threshold(20_000, 5, 5)


def prepare_to_crawl() -> None:
    """Call it on the event loop, once everything is imported."""
    collect_seldom()
    gc.freeze()
    # Name look-ups run there, and a few slow ones must not hold up the others.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
    _allow_many_connections()
    _share_one_heap()
    _skip_unread_debug_records()


def _allow_many_connections() -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))


def _share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and each grows to the largest batch that it has held."""
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError, OSError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _skip_unread_debug_records() -> None:
    """Scrapy applies LOG_LEVEL in its handler, so libraries would build a record for every page and command."""
    if all(handler.level > logging.DEBUG for handler in logging.root.handlers):
        for logger in map(logging.getLogger, _CHATTY):
            if not (logger.level or logger.handlers):
                logger.setLevel(logging.INFO)
