"""HTTP/1.1 as Chromium reads it: a request's bytes, a response's head, and where its body ends.

aiohttp and libcurl both refuse heads that browsers accept, such as one with a line that has no colon. Leniency is
safe in a client as long as a connection on which anything was odd is not used again.
"""

import re
from collections.abc import AsyncGenerator, Callable, Mapping
from typing import NamedTuple
from urllib.parse import quote

from crawler import limits
from crawler.net.messages import DownloadError
from crawler.net.streams import Stream
from crawler.policy.retries import Blame, Fault

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_FORBIDDEN_IN_VALUE = re.compile(rb"[\0\r\n]")
_FORBIDDEN_IN_TARGET = re.compile(r"[^!-~]+")
_HEAD_START = re.compile(rb".{0,4}?HTTP", re.IGNORECASE | re.DOTALL)
_HEAD_END = re.compile(rb"\n\r?\n")
_STATUS = re.compile(r"HTTP(\S*)\s*(?:([0-9]{1,3})(?![0-9])|(?![\s0-9]))", re.IGNORECASE)
_LINE_END = re.compile(r"[\r\n]+")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,32})[ \t]*(?:;[^\n]*)?\r?\n")
_HEAD_BYTES = 4 * limits.HEADER_BYTES
_CHUNK_LINE_BYTES = 16 * 2**10


def broken(detail: str) -> DownloadError:
    return DownloadError(Fault("broken_response", detail, Blame.PAGE))


def request_head(method: str, target: str, headers: Mapping[str, str | bytes]) -> bytes:
    """Raises ValueError for what would change the request's shape."""
    if not _NAME.fullmatch(method):
        raise ValueError("its method is not a word")
    lines = [f"{method} {_FORBIDDEN_IN_TARGET.sub(lambda found: quote(found[0]), target)} HTTP/1.1".encode()]
    for name, value in headers.items():
        data = value.encode() if isinstance(value, str) else value
        if not _NAME.fullmatch(name) or _FORBIDDEN_IN_VALUE.search(data):
            raise ValueError("a header holds a line break or another character that HTTP forbids")
        lines.append(b"%s: %s" % (name.encode(), data))
    return b"\r\n".join([*lines, b"", b""])


class Head(NamedTuple):
    version: str
    status: int
    headers: list[tuple[str, str]]
    is_regular: bool
    """Whether every line was a header."""

    def words(self, name: str) -> list[str]:
        """The items of a header that is a list, in lower case."""
        values = (value for key, value in self.headers if key.lower() == name)
        return [word for value in values for item in value.split(",") if (word := item.strip().lower())]


async def read_head(stream: Stream) -> Head:
    """The final one, after any that are informational."""
    while True:
        searched = 0
        while not (end := _HEAD_END.search(stream.buffer, searched)) and len(stream.buffer) <= _HEAD_BYTES:
            searched = max(len(stream.buffer) - 2, 0)
            if len(stream.buffer) >= 8 and not _HEAD_START.match(stream.buffer):
                break
            if not await stream.fill():
                raise broken("the response broke off in its headers" if stream.buffer else "no response came")
        if not (start := _HEAD_START.match(stream.buffer)):
            raise broken("the response is not HTTP")
        if end and end.start() < start.end():
            stream.take(start.end() - 4)
            continue
        if not end or end.end() > _HEAD_BYTES:
            raise broken(f"the response's headers are longer than {_HEAD_BYTES >> 10} KiB")
        head = _parse_head(stream.take(end.end())[start.end() - 4 :].decode("latin-1"))
        if not 100 <= head.status < 200 or head.status == 101:
            return head


def _parse_head(text: str) -> Head:
    first, *lines = _LINE_END.split(text)[:-1]
    if not (status := _STATUS.match(first)) or "\0" in text:
        raise broken("the response is not HTTP")
    if len(lines) > limits.HEADERS or max(map(len, lines), default=0) > limits.HEADER_BYTES:
        raise broken(
            f"the response has over {limits.HEADERS} headers, or one over {limits.HEADER_BYTES >> 10} KiB"
        )
    headers: list[tuple[str, str]] = []
    may_continue = False
    for line in lines:
        name, colon, value = line.partition(":")
        if line[0] in " \t" and may_continue:
            headers[-1] = (headers[-1][0], headers[-1][1] + " " + line.strip(" \t"))
        elif may_continue := bool(colon and _NAME.fullmatch(name := name.rstrip(" \t"))):
            headers.append((name, value.strip(" \t")))
    return Head(status[1], int(status[2] or 200), headers, len(headers) == len(lines))


class Body:
    """A response's body as it was sent. `patience` says how long to wait for more of it; None is no limit."""

    def __init__(self, stream: Stream, head: Head, method: str, patience: Callable[[], float | None]) -> None:
        self._stream = stream
        self._patience = patience
        lengths = {word.lstrip("0") or "0" for word in head.words("content-length")}
        is_empty = method == "HEAD" or head.status in (101, 204, 205, 304)
        self._is_chunked = not is_empty and "chunked" in head.words("transfer-encoding")
        if len(lengths) > 1 and not (self._is_chunked or is_empty):
            raise broken("the response has two lengths that differ")
        self.length: int | None = 0 if is_empty else None
        if not (self._is_chunked or is_empty) and re.fullmatch("[0-9]{1,18}", "".join(lengths)):
            self.length = int("".join(lengths))
        said = {*head.words("connection"), *head.words("proxy-connection")}
        stays_open = "close" not in said and (head.version == "/1.1" or "keep-alive" in said)
        is_regular = head.is_regular and head.status not in (101, 205) and not (self._is_chunked and lengths)
        self._keeps_alive = stays_open and is_regular
        self.has_ended = self.length == 0
        """Whether it came to the end that its head announced."""
        self.is_between_chunks = False

    @property
    def leaves_connection_usable(self) -> bool:
        return self._keeps_alive and self.has_ended

    async def pieces(self) -> AsyncGenerator[bytes]:
        stream = self._stream
        if self._is_chunked:
            while size := await self._chunk_size():
                while size and (piece := await self._read(size)):
                    size -= len(piece)
                    yield piece
                self.is_between_chunks = not size
                if size or (rest := await self._line()) is None:
                    return
                if rest.strip():
                    raise broken("a chunk of the response is longer than it says")
        elif self.length is None:
            while piece := await self._read(2**30):
                yield piece
            self.has_ended, self._keeps_alive = stream.is_closed and not stream.was_reset, False
        else:
            size = self.length
            while size and (piece := await self._read(size)):
                size -= len(piece)
                yield piece
            self.has_ended = not size

    async def _read(self, most: int) -> bytes:
        if not self._stream.buffer:
            await self._stream.fill(self._patience())
        return self._stream.take(most)

    async def _line(self, seconds: float | None = None) -> bytes | None:
        while (end := self._stream.buffer.find(b"\n")) < 0:
            if len(self._stream.buffer) > _CHUNK_LINE_BYTES:
                raise broken("the response is not in chunks, as it says it is")
            if not await self._stream.fill(self._patience() if seconds is None else seconds):
                return None
        return self._stream.take(end + 1)

    async def _chunk_size(self) -> int:
        """0 at the body's end, announced or not."""
        if (line := await self._line()) is None:
            self.is_between_chunks &= not self._stream.buffer.strip(b"0\r")
            return 0
        if not (found := _CHUNK_SIZE.fullmatch(line)):
            raise broken("the response is not in chunks, as it says it is")
        if size := int(found[1], 16):
            return size
        self.has_ended = True
        # The body is whole, so trailers that are slow or many cost the connection and not the page.
        for _ in range(10):
            if (line := await self._line(0.05)) is None or not line.strip():
                break
        self._keeps_alive &= line is not None and not line.strip()
        return 0
