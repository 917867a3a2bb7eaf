"""Undoes Content-Encoding piece by piece, so that no body can swell past its limit in memory."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import brotli

from crawler.net.messages import DownloadError
from crawler.policy.retries import Blame, Fault
from crawler.util.compression import zstd

ACCEPTED = "gzip, deflate, br, zstd"
_MOST_CODINGS = 3
_PIECE = 2**16
_MAGIC = {"gzip": b"\x1f\x8b", "zstd": b"\x28\xb5"}

DAMAGED = Fault("broken_response", "the compressed body is damaged or cut short", Blame.PAGE)


class _Layer:
    """One coding. What follows the end of its stream is ignored, unless it starts another member."""

    def __init__(self, coding: str) -> None:
        self._coding = coding
        self._stream: Any = None
        self._pending = b""
        self.has_ended = False
        self.size = 0

    def feed(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for data in pieces:
            self.size += len(data)
            if self._coding == "br":
                yield from self._brotli(data)
            else:
                yield from self._members(data)
            # An empty piece lets the caller count what came in, even if nothing came out.
            yield b""

    def _members(self, data: bytes) -> Iterator[bytes]:
        while self._stream or len(data := self._pending + data) >= 2:
            if not self._stream:
                if self.has_ended and data[:2] != _MAGIC.get(self._coding):
                    self._pending = data[:2]
                    return
                self._stream, self._pending, self.has_ended = self._opened(data), b"", False
            piece = self._stream.decompress(data, _PIECE)
            yield piece
            if self._stream.eof:
                data, self._stream, self.has_ended = self._stream.unused_data, None, True
            elif not (data := getattr(self._stream, "unconsumed_tail", b"")) and len(piece) < _PIECE:
                return
        self._pending = data

    def _opened(self, data: bytes) -> Any:
        if self._coding == "zstd":
            return zstd.ZstdDecompressor()
        # "deflate" comes both with zlib's header and without.
        has_header = data[:2] == _MAGIC["gzip"] or (data[0] & 15 == 8 and int.from_bytes(data[:2]) % 31 == 0)
        return zlib.decompressobj(
            zlib.MAX_WBITS | 32 if has_header or self._coding == "gzip" else -zlib.MAX_WBITS
        )

    def _brotli(self, data: bytes) -> Iterator[bytes]:
        self._stream = self._stream or brotli.Decompressor()
        while not self.has_ended:
            piece = self._stream.process(data, output_buffer_limit=_PIECE)
            data, self.has_ended = b"", self._stream.is_finished()
            yield piece
            if not piece and self._stream.can_accept_more_data():
                return


class Decoder:
    """As in browsers, a coding that does not exist, such as `identity` or `UTF-8`, is none."""

    def __init__(self, content_encodings: Sequence[str]) -> None:
        words = [
            word.removeprefix("x-") for word in " ".join(content_encodings).lower().replace(",", " ").split()
        ]
        codings = [word for word in words if word in ("gzip", "deflate", "br", "zstd")]
        if len(codings) > _MOST_CODINGS:
            raise DownloadError(
                Fault("broken_response", f"the body is compressed more than {_MOST_CODINGS} times over")
            )
        if "compress" in words:
            raise DownloadError(
                Fault("broken_response", "the body is compressed with compress, which was not asked for")
            )
        self._layers = [_Layer(coding) for coding in reversed(codings)]

    @property
    def is_compressed(self) -> bool:
        return bool(self._layers)

    @property
    def has_ended(self) -> bool:
        """Whether the body is compressed and came to the end of its stream, which proves it whole."""
        return bool(self._layers) and self._layers[-1].has_ended

    @property
    def most_taken(self) -> int:
        """The most bytes that went into one layer."""
        return max((layer.size for layer in self._layers), default=0)

    def feed(self, data: bytes) -> Iterator[bytes]:
        # In small pieces, since each member of a stream copies what is left of its piece.
        size = 2**14 if self._layers else max(len(data), 1)
        pieces: Iterable[bytes] = (data[start : start + size] for start in range(0, len(data), size))
        for layer in self._layers:
            pieces = layer.feed(pieces)
        try:
            yield from pieces
        except (zlib.error, brotli.error, zstd.ZstdError):
            raise DownloadError(DAMAGED) from None
