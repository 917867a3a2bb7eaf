"""Which bodies are wanted, how large they may be, and their decompression."""

from collections.abc import Sequence
from typing import NamedTuple

from crawler import limits
from crawler.html import sniff
from crawler.net.codings import DAMAGED, Decoder
from crawler.net.messages import DownloadError, Terms
from crawler.policy.retries import Fault


class BodyKind(NamedTuple):
    media_type: str
    is_wanted: bool
    max_bytes: int


def kind_of_body(
    content_type: str | None, head: bytes, terms: Terms, url: str = "", name: str | None = None
) -> BodyKind:
    """Judges by the header and the first bytes alone, so a cached or foreign response is judged like our own.

    `name` is the file's name in the Content-Disposition header.
    """
    declared, wanted, head = sniff.declared_type(content_type), terms.content_types, head[: sniff.HEAD_BYTES]
    if wanted is not None and not sniff.needs_a_look(declared, wanted, url):
        return BodyKind(declared, False, 0)
    media_type = sniff.media_type_of(declared, head, name or url.partition("?")[0], is_sent=bool(name))
    if wanted is not None and sniff.listing_kind(head):
        return BodyKind(media_type, True, max(limits.SITEMAP_BYTES, terms.max_bytes))
    most = terms.file_bytes if terms.file_bytes and sniff.is_file(media_type) else terms.max_bytes
    return BodyKind(media_type, wanted is None or sniff.is_wanted(media_type, wanted), most)


def too_large(max_bytes: int, when: str = "", *, is_file: bool = False) -> DownloadError:
    when += " (max_file_mb sets the limit)" if is_file else ""
    return DownloadError(Fault("too_large", f"the body is larger than {max_bytes / 2**20:g} MiB{when}"))


def decompressed(body: bytes, content_encodings: Sequence[str], max_bytes: int) -> bytes:
    """Undoes Content-Encoding for an HTTP client that hands over the body as it was sent."""
    decoder, content = Decoder(content_encodings), bytearray()
    for piece in decoder.feed(body):
        content += piece
        if len(content) > max_bytes or decoder.most_taken > 2 * max_bytes:
            raise too_large(max_bytes, " when decompressed")
    if decoder.most_taken and not decoder.has_ended:
        raise DownloadError(DAMAGED)
    return bytes(content)
