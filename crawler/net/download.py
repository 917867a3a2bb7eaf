"""Reads as much of a response's body as the terms want, and judges whether it is whole."""

import asyncio
import re
from contextlib import aclosing

from crawler import limits
from crawler.errors import UnavailableError
from crawler.html.file_names import name_in_header
from crawler.html.sniff import HEAD_BYTES, declared_type, is_file, listing_kind, needs_a_look
from crawler.model.visits import ODD_RESPONSE
from crawler.net.bodies import kind_of_body, too_large
from crawler.net.codings import DAMAGED, Decoder
from crawler.net.http1 import Body, Head, broken
from crawler.net.messages import DownloadError, Request, Terms
from crawler.net.streams import Stream
from crawler.policy.retries import Blame, Fault
from crawler.util.spool import Spool

_DOCUMENT_END = re.compile(
    rb"(?:</(?:html|rss|feed|urlset|sitemapindex|rdf:rdf)\s*>(?:\s|<!--(?:(?!-->).)*+-->)*+|%%EOF\s*)\Z",
    re.I | re.S,
)
_TAIL_BYTES = 1024
_SPILLED_AT_ONCE = 2**18
_SLOWEST_FILE = 20_000
"""Bytes a second. A file that comes at least this fast never times out."""
_GRACE_SECONDS = 3.0
"""How long the announced rest of a body is waited for once the body looks whole."""
_UNFINISHED = (
    f"{ODD_RESPONSE}it did not end as its headers said, and was kept because its content looks whole"
)
_SURPLUS = f"{ODD_RESPONSE}it is longer than its Content-Length, so the end of the page may be missing"


class Download:
    def __init__(
        self, stream: Stream, head: Head, request: Request, terms: Terms, deadline: asyncio.Timeout
    ) -> None:
        self._stream, self._request, self._terms, self._deadline = stream, request, terms, deadline
        self._is_awaited = 200 <= head.status < 300 or terms.reads_errors
        types = [value for name, value in head.headers if name.lower() == "content-type"]
        self._content_type = types[-1] if types else None
        names = [value for name, value in head.headers if name.lower() == "content-disposition"]
        self._name = name_in_header(names[-1]) if names else None
        self._is_file = False
        self._head = b""
        self.spool: Spool | None = None
        self._codings = [*head.words("content-encoding"), *head.words("transfer-encoding")]
        self._decoder = Decoder(())
        self.sent = Body(stream, head, request.method, self._patience)
        self.content = bytearray()
        self.is_partial = False
        self.warnings: tuple[str, ...] = ()

    async def run(self) -> None:
        terms = self._terms
        if not self._is_awaited:
            # Reading one that has arrived keeps the connection; an endless or broken one must not hide the status.
            try:
                await self._read(limits.HEADER_BYTES, truncate=True)
                self.is_partial |= not self.sent.has_ended
            except DownloadError:
                self.is_partial = True
            if self.is_partial:
                self.content.clear()
        elif terms.truncate or self._may_be_wanted():
            await self._read(terms.max_bytes, terms.truncate)
            if not self.is_partial:
                self._check_whole()
            if self.spool:
                self._spill(keep=0)
                self.content = bytearray(self._head)
        else:
            self.is_partial = not self.sent.has_ended

    def _may_be_wanted(self) -> bool:
        wanted = self._terms.content_types
        return wanted is None or needs_a_look(declared_type(self._content_type), wanted, self._request.url)

    async def _read(self, most: int, truncate: bool) -> None:
        decoder = self._decoder = Decoder(self._codings)
        is_judged = truncate or self._terms.content_types is None
        if is_judged and not truncate:
            self._check_size(most)
        async with aclosing(self.sent.pieces()) as pieces:
            async for data in pieces:
                for piece in decoder.feed(data):
                    self.content += piece
                    if not is_judged and len(self.content) >= HEAD_BYTES:
                        is_judged = True
                        _, is_wanted, most = self._kind()
                        if not is_wanted:
                            return self._stop_at(HEAD_BYTES)
                    if self._is_file:
                        self._take_of_file(len(piece))
                    if truncate and len(self.content) > most:
                        return self._stop_at(most)
                    if decoder.most_taken > 2 * most + HEAD_BYTES:
                        raise too_large(most)
                    if is_judged and not truncate:
                        self._check_size(most)
        if not is_judged:
            _, is_wanted, most = self._kind()
            if not is_wanted:
                self.is_partial = not self.sent.has_ended
            else:
                self._check_size(most)
        return None

    def _kind(self) -> tuple[str, bool, int]:
        self._head = bytes(self.content[:HEAD_BYTES])
        kind = kind_of_body(self._content_type, self._head, self._terms, self._request.url, self._name)
        self._is_file = (
            self._terms.file_bytes is not None and is_file(kind.media_type) and not listing_kind(self._head)
        )
        return kind

    def _take_of_file(self, size: int) -> None:
        """A file gets more time as long as it keeps coming, and leaves memory once it is large."""
        if (when := self._deadline.when()) and not self._deadline.expired():
            latest = asyncio.get_running_loop().time() + self._terms.timeout
            self._deadline.reschedule(min(when + size / _SLOWEST_FILE, latest))
        if len(self.content) > (_SPILLED_AT_ONCE if self.spool else max(self._terms.spool_bytes, HEAD_BYTES)):
            self._spill(keep=_TAIL_BYTES)

    def _spill(self, keep: int) -> None:
        end = len(self.content) - keep
        try:
            self.spool = self.spool or Spool()
            self.spool.write(self.content[:end])
        except UnavailableError as error:
            raise DownloadError(Fault("no_room", str(error), Blame.PAGE)) from None
        del self.content[:end]

    def _stop_at(self, size: int) -> None:
        del self.content[size:]
        self.is_partial = True

    def _check_size(self, most: int) -> None:
        if (self.sent.length or 0) > most:
            raise too_large(most, is_file=self._is_file)
        if len(self.content) + (self.spool.size if self.spool else 0) > most:
            when = " when decompressed" if self._decoder.is_compressed else ""
            raise too_large(most, when, is_file=self._is_file)

    def _patience(self) -> float | None:
        if not self._is_awaited:
            return 0
        # A PDF has an end mark after each of its revisions.
        return _GRACE_SECONDS if self._looks_whole() and not self.spool else None

    def _looks_whole(self) -> bool:
        return self._decoder.has_ended or bool(_DOCUMENT_END.search(self.content[-_TAIL_BYTES:]))

    def _check_whole(self) -> None:
        sent, decoder = self.sent, self._decoder
        if decoder.has_ended:
            return
        if sent.has_ended and not decoder.most_taken:
            if sent.length and self._stream.buffer.strip() and not self._looks_whole():
                self.warnings = (_SURPLUS,)
        elif self._looks_whole() or self._is_whole_text():
            self.warnings = (_UNFINISHED,)
        else:
            raise (
                DownloadError(DAMAGED)
                if decoder.most_taken
                else broken("the response broke off before its end")
            )

    def _is_whole_text(self) -> bool:
        """robots.txt has no closing tag, and to refuse it would lose its whole host."""
        hung_up = self._stream.is_closed and not self._stream.was_reset
        at_a_boundary = self.sent.is_between_chunks or self.content.endswith(b"\n")
        is_robots = self._request.url.endswith("/robots.txt")
        return is_robots and not self._decoder.is_compressed and hung_up and at_a_boundary
