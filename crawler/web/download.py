"""Streams what a writer of files writes, at the pace at which the caller reads it."""

import os
import threading
from collections.abc import Callable, Iterator
from typing import IO
from urllib.parse import quote

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

_CHUNK_BYTES = 2**16


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


class Download(StreamingResponse):
    """A failure before the first byte is raised here. A later one cuts the connection, so no file looks whole."""

    def __init__(self, name: str, media_type: str, write: Callable[[IO[bytes]], object]) -> None:
        source, sink = os.pipe()
        self._pipe = os.fdopen(source, "rb", buffering=0)
        self._error: Exception | None = None
        self._writer = threading.Thread(target=self._write, args=(write, sink), daemon=True)
        self._writer.start()
        super().__init__(self._chunks(self._read()), media_type=media_type, headers=attachment(name))

    def _write(self, write: Callable[[IO[bytes]], object], sink: int) -> None:
        try:
            with os.fdopen(sink, "wb", _CHUNK_BYTES) as file:
                write(file)
        except Exception as error:
            self._error = error

    def _read(self) -> bytes:
        chunk = self._pipe.read(_CHUNK_BYTES)
        if not chunk:
            self._writer.join()
            self._pipe.close()
            if self._error:
                raise self._error
        return chunk

    def _chunks(self, chunk: bytes) -> Iterator[bytes]:
        while chunk:
            yield chunk
            chunk = self._read()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._pipe.close()  # which stops the writer, if the caller has left
