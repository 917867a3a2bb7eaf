"""A visit: what last became of one URL, with what is needed to go on from it without fetching it again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Any

from crawler.model.entries import ATTACHMENT, Entry, Link
from crawler.model.urls import digest
from crawler.util.compression import compress, decompress


class Outcome(StrEnum):
    STORED = "stored"
    UNKEPT = "unkept"
    """A page that `keep`, `newer_than` or `topic` leaves out."""
    NOINDEX = "noindex"
    REDIRECT = "redirect"
    SITEMAP = "sitemap"
    """A sitemap or a feed."""
    FILE = "file"
    """An image, an archive or the like, whose body was not downloaded."""
    QUERY = "query"
    """A step of a query that is no document: the page of its form, a probe, or a notice that nothing matches."""
    CALLBACK = "callback"
    """A response that went to a callback of the user's spider, and is no record."""
    KNOWN = "known"
    """Left alone because of `revisit`; the run went on through its stored links."""
    HELD = "held"
    """Its answer would replace a stored page, and waits to be judged with the rest of its host's."""
    BLOCKED = "blocked"
    """A wall stood in its place. What it last answered is kept, and the next run tries it first."""
    FAILED = "failed"
    DEFERRED = "deferred"
    SKIPPED = "skipped"


PAGES = frozenset({Outcome.STORED, Outcome.UNKEPT, Outcome.NOINDEX})
"""The outcomes that budgets count."""
ANSWERED = PAGES | {Outcome.REDIRECT, Outcome.SITEMAP, Outcome.FILE, Outcome.QUERY, Outcome.CALLBACK}
FAILURES = (Outcome.FAILED, Outcome.BLOCKED, Outcome.DEFERRED)
"""The outcomes that a retry fetches again."""
RENDERED, NOT_RENDERED = "rendered in a browser", "a script draws this page, and it was not rendered"
"""How a visit's `detail` starts."""
ODD_RESPONSE = "odd response: "
"""How a record's warning starts if it is about the download, which a snapshot does not show."""
PROXY_TROUBLE = ("the proxy ", "cannot connect to the proxy ")
"""How a visit's `detail` starts if its host was never reached because the proxy itself failed."""
BLOCKING = "its host showed a wall"
"""How the reason starts for which a blocking host is set aside."""
USUAL_SITEMAP = "/sitemap.xml"


@dataclass
class Visit:
    id: str
    crawl: str
    run: int
    stamp: str
    """Orders the leases of one URL, across runs."""
    url: str
    depth: int
    type: str
    found_on: str | None
    at: str
    outcome: str = Outcome.FAILED
    reason: str | None = None
    """One word for counting, such as `robots` or `http_500`."""
    detail: str | None = None
    status: int | None = None
    content_type: str | None = None
    date: str | None = None
    via: list[str] = field(default_factory=list)
    request: dict[str, Any] = field(default_factory=dict)
    trail: list[Any] = field(default_factory=list)
    paged: int = 0
    snapshot: str | None = None
    """Of a page that could not be read; a record names its own."""
    sitemaps: list[str] = field(default_factory=list)
    """On a seed: those that robots.txt names and the run reads, or else USUAL_SITEMAP."""
    transient: bool = False
    """A failure that the next run tries again, whatever `revisit` says."""
    spilled: bool = False
    """The frontier was full, so the links are still to be offered."""
    own_key: str | None = None
    held_from: str | None = None
    source: str | None = None
    listing: str | None = None
    """These four are its entry's."""
    stop: str | None = None
    """Why this run needs no further page of its list."""
    is_held: bool = False
    """Whether its real outcome waits in the table of held answers."""
    requests: list[str] = field(default_factory=list)
    """What the spider yielded for it: the URL, the `Entry.request` and the priority of each, as JSON."""

    # The rest describes the last real answer, and outlives failures.
    answer: str | None = None
    """That answer's outcome."""
    etag: str | None = None
    last_modified: str | None = None
    reading: str | None = None
    """A hash of the options that it was read with. When they change, validators are not sent.

    `reprocess` adds a second, after a space.
    """
    body: str | None = None
    """A hash of the body and of the headers that bear on reading it."""
    watch: list[Any] = field(default_factory=list)
    """The fields of its `Watch`."""
    target: str | None = None
    data: bytes | None = None
    """The links, packed."""
    barren: bool = False
    """Whether it had no new text: none at all, or that of an earlier page."""
    shows: str | None = None
    """A hash of that text, for the pages after it in a run that finds this one unchanged."""
    block: list[str] = field(default_factory=list)
    """While walls stand in for that answer: since when, and the last wall's signatures."""
    filled: list[Any] = field(default_factory=list)
    """[its template's name, the rules that found something, those that did not]."""
    series: str | None = None
    """Set if it may be one part of a longer article."""
    left_out: list[str] = field(default_factory=list)
    """If what it says keeps it from being stored: the option, and its date or the topic."""
    results: dict[str, Any] = field(default_factory=dict)
    """Of a query: its `hits`, a probe's `furniture`, and the `next` step."""

    @cached_property
    def links(self) -> list[Link]:
        return unpack_links(self.data)

    @property
    def entry(self) -> Entry:
        way = (self.url, self.depth, self.type, self.found_on)
        own = {"own_key": self.own_key, "source": self.source, "listing": self.listing}
        return Entry(*way, date=self.date, request=self.request, paged=self.paged, **own)  # type: ignore[arg-type]

    @property
    def list_id(self) -> str:
        return self.listing or self.id[:16]

    @property
    def part_id(self) -> str:
        return digest(self.series or "", self.id)

    @property
    def tally(self) -> str:
        """The name that this visit is counted under."""
        return f"{self.outcome}:{self.reason}" if self.reason else str(self.outcome)

    @property
    def leads_on(self) -> bool:
        """Whether the run goes on through the last answer's links."""
        return self.outcome not in (Outcome.DEFERRED, Outcome.SKIPPED)

    @property
    def awaits_a_page(self) -> bool:
        """Whether it is a file that was passed over as a plain link, and would be stored as an attachment."""
        is_file = self.content_type is not None and "html" not in self.content_type
        return is_file and self.type != ATTACHMENT and self.outcome in (Outcome.FILE, Outcome.UNKEPT)

    def inherit(self, earlier: "Visit") -> None:
        for name in _ANSWER_FIELDS:
            setattr(self, name, getattr(earlier, name))

    def to_stored(self) -> dict[str, Any]:
        """Empty fields are left out."""
        values = vars(self)
        stored = {name: values[name] for name in _FIELDS[1:] if values[name] or name in _ALWAYS_STORED}
        stored["_id"], stored["_stamp"] = self.id, stored.pop("stamp")
        return stored

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Visit":
        known = {name: stored[name] for name in _FIELDS if name in stored}
        return cls(**known, id=stored["_id"], stamp=stored["_stamp"])


_FIELDS = tuple(f.name for f in fields(Visit))
_ALWAYS_STORED = frozenset(_FIELDS[: _FIELDS.index("reason")])
_ANSWER_FIELDS = _FIELDS[_FIELDS.index("answer") :]


def pack_links(links: Sequence[Link]) -> bytes:
    rows = [link.url if link.type == "link" and link.date is None else link for link in links]
    return compress(json.dumps(rows, separators=(",", ":")).encode())


def unpack_links(data: bytes | None) -> list[Link]:
    if not data:
        return []
    return [Link(row) if isinstance(row, str) else Link(*row) for row in json.loads(decompress(data))]


def links_with(data: bytes | None, marks: Sequence[str]) -> list[str]:
    """The URLs among packed links that hold every mark. It is quick where none does."""
    text = decompress(data).decode() if data else "[]"
    if not all(mark in text for mark in marks):
        return []
    urls = [row if isinstance(row, str) else row[0] for row in json.loads(text)]
    for mark in marks:
        urls = [url for url in urls if mark in url]
    return urls
