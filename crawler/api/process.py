"""A crawl in a process of its own. Twisted's reactor starts only once in a process, and a caller's loop is not ours."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from crawler.errors import BadInputError, CrawlerError
from crawler.util.redact import one_line

_STOP_SECONDS = 30


class CrawlProcess:
    """It stops, resumably, when its standard input closes, and so however this process ends."""

    def __init__(self, arguments: Mapping[str, Any], settings: Mapping[str, str] | None = None) -> None:
        # On standard input, since other users can read a command line and the options may hold secrets.
        line = json.dumps({"arguments": arguments, "settings": settings or {}}, default=_as_data) + "\n"
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "crawler.cli.crawl_process"],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            start_new_session=True,
        )
        assert self._process.stdin
        self._stdin = self._process.stdin
        with suppress(BrokenPipeError):
            self._stdin.write(line.encode())
            self._stdin.flush()

    def wait(self, seconds: float) -> bool:
        """Returns whether it has ended."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def check(self) -> None:
        """Raises what it has failed with."""
        if status := self._process.returncode:
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 20_000, 0))
            lines = self._log.read().decode(errors="replace").splitlines()
            errors = [line.removeprefix("Error: ") for line in lines if line.startswith("Error: ")]
            words = errors[-1] if errors else f"the crawl ended with status {status}: {' '.join(lines[-1:])}"
            raise (BadInputError if status == BadInputError.exit_status else CrawlerError)(
                one_line(words, 1000)
            )

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._stdin.close()
        if not self.wait(_STOP_SECONDS):
            self._process.kill()
            self._process.wait()
        self._log.close()


def _as_data(value: object) -> object:
    if isinstance(value, os.PathLike | date):
        return value.isoformat() if isinstance(value, date) else os.fspath(value)
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.0f}s"
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        flags = "".join(letter for letter in "aimsx" if value.flags & re.RegexFlag[letter.upper()])
        return f"(?{flags}){value.pattern}" if flags else value.pattern
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise BadInputError(f"an option takes text, numbers, lists and dicts, not {type(value).__name__}")
