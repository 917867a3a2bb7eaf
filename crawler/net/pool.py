"""Keeps a few idle connections for a short while, and all connections within the process's limit of open files."""

import asyncio
import logging
import sys
import time

from crawler.net.dialer import Route
from crawler.net.streams import Stream

logger = logging.getLogger(__name__)

_IDLE_SECONDS = 3.0
"""Below the 5 s of Apache and Node.js, so that a server seldom hangs up just as a request goes out."""
_MOST_IDLE = 256


def _open_files() -> int:
    if sys.platform == "win32":
        return 512  # of select()
    import resource

    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return 2**20 if soft == resource.RLIM_INFINITY else soft


class Pool:
    def __init__(self) -> None:
        # The rest is for the stores, the parsers' pipes, and second addresses that are being tried.
        self._files = _open_files()
        self._most_idle = min(_MOST_IDLE, self._files // 8)
        self._slots = asyncio.Semaphore(max(self._files // 3, 1))
        self._has_warned = False
        self._idle: dict[Route, list[Stream]] = {}
        self._oldest_first: dict[Stream, tuple[Route, float]] = {}
        self._sweep: asyncio.TimerHandle | None = None

    def slot(self) -> asyncio.Semaphore:
        """To be held while a connection is in use."""
        if self._slots.locked() and not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Requests wait, because the process may open only %d files (ulimit -n)", self._files
            )
        return self._slots

    def take(self, route: Route) -> Stream | None:
        while route in self._idle:
            stream = self._remove(self._idle[route][-1])
            if stream.is_quiet:
                return stream
            stream.close()
        return None

    def put(self, route: Route, stream: Stream) -> None:
        self._idle.setdefault(route, []).append(stream)
        self._oldest_first[stream] = route, time.monotonic() + _IDLE_SECONDS
        self._trim()

    def close(self) -> None:
        self._most_idle = 0
        self._trim()
        if self._sweep:
            self._sweep.cancel()

    def _remove(self, stream: Stream) -> Stream:
        route, _ = self._oldest_first.pop(stream)
        self._idle[route].remove(stream)
        if not self._idle[route]:
            del self._idle[route]
        return stream

    def _trim(self, is_sweep: bool = False) -> None:
        if is_sweep:
            self._sweep = None
        while self._oldest_first:
            stream, (_, until) = next(iter(self._oldest_first.items()))
            if len(self._oldest_first) <= self._most_idle and (left := until - time.monotonic()) > 0:
                self._sweep = self._sweep or asyncio.get_running_loop().call_later(left, self._trim, True)
                return
            self._remove(stream).close()
