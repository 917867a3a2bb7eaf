"""A large body in a temporary file, so that it passes through a worker without lying in its memory."""

import hashlib
import os
import tempfile
import time
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from crawler.errors import UnavailableError

_PREFIX = "siftnet-spool-"
_ABANDONED_SECONDS = 86_400


class Spool:
    """The file goes when the object does. A copy that is pickled for another process only borrows it."""

    _sha256: str | None = None

    def __init__(self) -> None:
        _remove_abandoned()
        try:
            handle, name = tempfile.mkstemp(prefix=_PREFIX)
        except OSError as error:
            raise _unwritable(error) from None
        os.close(handle)
        self.path, self.size, self._hash = Path(name), 0, hashlib.sha256()
        weakref.finalize(self, self.path.unlink, missing_ok=True)

    def __getstate__(self) -> dict[str, Any]:
        return {"path": self.path, "size": self.size, "_sha256": self.sha256}

    def write(self, data: bytes | bytearray) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(data)
        except OSError as error:
            raise _unwritable(error) from None
        self._hash.update(data)
        self.size += len(data)

    @property
    def sha256(self) -> str:
        return self._sha256 or self._hash.hexdigest()

    def pieces(self, size: int) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            while piece := file.read(size):
                yield piece


def _unwritable(error: OSError) -> UnavailableError:
    return UnavailableError(f"cannot write a temporary file (TMPDIR names the folder): {error.strerror}")


@cache
def _remove_abandoned() -> None:
    """A killed process leaves its files behind."""
    with suppress(OSError):
        for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    path.unlink()
