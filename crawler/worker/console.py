"""What a worker tells the person who started it, on standard error."""

import contextlib
import logging
import shutil
import sys
import threading
import time
from collections import deque

from crawler.frontier.values import Progress
from crawler.model.visits import Outcome
from crawler.reports.status import split_tallies
from crawler.util.redact import one_line

_LINE_EVERY_SECONDS = 5.0
_CLEAR = "\r\x1b[K"


class Console:
    """On a terminal, progress is one line that is rewritten in place; elsewhere, a line every few seconds."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._lock = threading.Lock()
        self._shown = False
        self._printed_at: dict[str, float] = {}
        self._history: dict[str, deque[tuple[float, int]]] = {}

    def share_with_log(self) -> None:
        for handler in logging.root.handlers if self._live else ():
            handler.addFilter(lambda _: self._write("", keep=True) or True)

    def say(self, text: str) -> None:
        self._write(f"{one_line(text, 1000)}\n", keep=True)

    def _write(self, text: str, keep: bool) -> bool:
        # A full disk or a closed pipe under the log must not stop the crawl.
        with self._lock, contextlib.suppress(OSError):
            sys.stderr.write((_CLEAR if self._shown else "") + text)
            sys.stderr.flush()
            self._shown = not keep
        return True

    def progress(self, crawl: str, progress: Progress, note: str | None) -> None:
        outcomes, now = split_tallies(progress.tallies)[0], time.monotonic()
        done = outcomes.total() - outcomes[Outcome.FAILED]
        history = self._history.setdefault(crawl, deque([(now, done)], maxlen=20))
        then, done_then = history[0]
        history.append((now, done))
        rate = max(done - done_then, 0) / max(now - then, 0.1)
        line = f"{crawl}: {done} done, {progress.pending} queued, {outcomes[Outcome.FAILED]} failed, {rate:.1f} pages/s"
        line = one_line(f"{line} ({note})" if note else line)
        if self._live:
            self._write(line[: shutil.get_terminal_size().columns - 1], keep=False)
        elif now - self._printed_at.setdefault(crawl, now - _LINE_EVERY_SECONDS / 2) >= _LINE_EVERY_SECONDS:
            self._printed_at[crawl] = now
            self.say(line)
