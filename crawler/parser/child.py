"""The worker's end of one parser process. Its calls block.

Pools built on `multiprocessing` import the parent's main module in every child, which here is all of Scrapy,
and their children share a queue that one killed child can leave locked. These have a pipe each.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import time
from typing import Any

from crawler.errors import CrawlerError
from crawler.parser.calls import call_each
from crawler.util.redact import one_line


class ParserError(CrawlerError):
    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class Child:
    """The process starts with the first call, and again after it has died."""

    def __init__(self, show_output: bool) -> None:
        self._show_output = show_output
        self._process: subprocess.Popen[bytes] | None = None
        self._deadline: float | None = None
        self._timed_out = False
        self._closed = False
        self.called_at: float | None = None
        """None unless a call is under way."""
        self.seconds_a_call: float | None = None

    def call(self, calls: list[bytes], seconds: float) -> list[Any]:
        """Each call is a pickled function and arguments. Raises ParserError unless all are answered in time."""
        self.seconds_a_call, self._timed_out = None, False
        try:
            process = self._process if self._process and self._process.poll() is None else self._start()
            assert process.stdin and process.stdout
            self.called_at = began = time.monotonic()
            self._deadline = began + seconds
            pickle.dump((call_each, (calls,)), process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            answers: list[Any] | CrawlerError = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            status = self._end()
            if self._timed_out:
                raise ParserError("parser_timeout", f"its parser took longer than {seconds:g} s") from None
            raise ParserError("parser_crash", f"its parser crashed (exit status {status})") from None
        finally:
            self.called_at = self._deadline = None
        if isinstance(answers, CrawlerError):
            raise ParserError("parser_crash", one_line(f"its parser failed: {answers}"))
        self.seconds_a_call = (time.monotonic() - began) / len(calls)
        return answers

    def _start(self) -> "subprocess.Popen[bytes]":
        self._end()
        if self._closed:
            raise EOFError
        single_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", "crawler.parser.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if self._show_output else subprocess.DEVNULL,
            env=os.environ | single_thread | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Ctrl-C is for the worker, which lets its parsers finish.
            start_new_session=True,
        )
        assert process.stdout
        # It says when its imports are done, so that they are not counted against a page.
        pickle.load(process.stdout)
        return process

    def _end(self) -> int | None:
        if (process := self._process) is None:
            return None
        process.kill()
        for pipe in (process.stdin, process.stdout):
            with contextlib.suppress(OSError):
                pipe and pipe.close()
        return process.wait()

    def kill_if_late(self) -> None:
        """For another thread to call, like `close`."""
        if (deadline := self._deadline) and time.monotonic() > deadline and self._process:
            self._timed_out = True
            self._process.kill()

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()
            process.wait()
