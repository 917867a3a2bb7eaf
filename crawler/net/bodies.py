"""Which bodies are wanted, how large they may be, and their decompression."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from crawler import limits
from crawler.html import sniff
from crawler.net.messages import DownloadError, Terms
from crawler.policy.retries import Fault

_MOST_CODINGS = 3


class BodyKind(NamedTuple):
    media_type: str
    is_wanted: bool
    max_bytes: int


def kind_of_body(content_type: str | None, head: bytes, terms: Terms) -> BodyKind:
    """Judges by the header and the first bytes alone, so a cached or foreign response is judged like our own."""
    declared, wanted, head = sniff.declared_type(content_type), terms.content_types, head[: sniff.HEAD_BYTES]
    if wanted is not None and not sniff.needs_a_look(declared, wanted):
        return BodyKind(declared, False, 0)
    media_type = sniff.media_type_of(declared, head)
    if wanted is not None and sniff.listing_kind(head):
        return BodyKind(media_type, True, max(limits.SITEMAP_BYTES, terms.max_bytes))
    return BodyKind(media_type, wanted is None or sniff.is_wanted(media_type, wanted), terms.max_bytes)


def too_large(max_bytes: int, when: str = "") -> DownloadError:
    return DownloadError(Fault("too_large", f"the body is larger than {max_bytes / 2**20:g} MiB{when}"))


def decompressed(body: bytes, content_encodings: Sequence[str], max_bytes: int) -> bytes:
    """Undoes Content-Encoding for an HTTP client that hands over the body as it was sent."""
    codings = " ".join(content_encodings).lower().replace(",", " ").split()
    if len(codings) > _MOST_CODINGS:
        raise _unreadable(f"the body is compressed more than {_MOST_CODINGS} times over")
    for coding in reversed(codings):
        if coding in ("gzip", "x-gzip", "deflate") and body:
            body = _inflated(body, max_bytes)
        elif coding in ("br", "zstd", "compress"):
            raise _unreadable(f"the body is compressed with {coding}, which was not asked for")
    return body


def _inflated(data: bytes, max_bytes: int) -> bytes:
    # "deflate" comes both with zlib's header and without.
    for header in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):
        stream = zlib.decompressobj(header)
        try:
            body = stream.decompress(data, max_bytes + 1)
        except zlib.error:
            continue
        if len(body) > max_bytes:
            raise too_large(max_bytes, " when decompressed")
        if stream.eof:
            return body
    raise _unreadable("the compressed body is damaged or cut short")


def _unreadable(detail: str) -> DownloadError:
    return DownloadError(Fault("broken_response", detail))
