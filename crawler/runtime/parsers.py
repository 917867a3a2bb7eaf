"""A bounded pool of parser processes, so that a page that hangs or crashes its parser fails alone.

Pools built on `multiprocessing` import the parent's main module in every child, which here is all of Scrapy,
and their children share a queue that one killed child can leave locked. These have a pipe each.
"""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from crawler.errors import CrawlerError
from crawler.redact import one_line

R = TypeVar("R")


class ParserError(CrawlerError):
    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class _Child:
    def __init__(self, show_output: bool) -> None:
        single_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "crawler.runtime.parser_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if show_output else subprocess.DEVNULL,
            env=os.environ | single_thread | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Ctrl-C is for the worker, which lets its parsers finish.
            start_new_session=True,
        )
        self.busy_since: float | None = None
        self.timed_out = False
        self._ready = False

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        assert self.process.stdin and self.process.stdout
        self._ready = self._ready or bool(pickle.load(self.process.stdout))
        self.busy_since = time.monotonic()
        try:
            pickle.dump((function, arguments), self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        finally:
            self.busy_since = None

    def end(self) -> int:
        self.process.kill()
        for pipe in (self.process.stdin, self.process.stdout):
            with contextlib.suppress(OSError):
                pipe and pipe.close()
        return self.process.wait()


class ParserPool:
    def __init__(self, processes: int, seconds: float, show_output: bool = False) -> None:
        self._threads = ThreadPoolExecutor(processes, thread_name_prefix="parser")
        self._seconds = seconds
        self._show_output = show_output
        self._children: dict[int, _Child] = {}
        self._watchdog: asyncio.Task[None] | None = None

    async def run(self, function: Callable[..., R], *arguments: Any) -> R:
        """`function` must be importable. Raises ParserError if it raises, crashes or takes too long."""
        self._watchdog = self._watchdog or asyncio.create_task(self._watch())
        result: R = await asyncio.get_running_loop().run_in_executor(
            self._threads, self._call, function, arguments
        )
        return result

    def _call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        thread = threading.get_ident()
        child = self._children.get(thread)
        if child is None or child.process.poll() is not None:
            if child:
                child.end()
            child = self._children[thread] = _Child(self._show_output)
        try:
            answer = child.call(function, arguments)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            status = child.end()
            if child.timed_out:
                raise ParserError(
                    "parser_timeout", f"its parser took longer than {self._seconds:g} s"
                ) from None
            raise ParserError("parser_crash", f"its parser crashed (exit status {status})") from None
        if isinstance(answer, CrawlerError):
            raise ParserError("parser_crash", one_line(f"its parser failed: {answer}"))
        return answer

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(min(self._seconds / 4, 1))
            for child in list(self._children.values()):
                if (since := child.busy_since) and time.monotonic() - since > self._seconds:
                    child.timed_out = True
                    child.process.kill()

    def close(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
        self._threads.shutdown(wait=False, cancel_futures=True)
        for child in list(self._children.values()):
            child.process.kill()
            child.process.wait()
