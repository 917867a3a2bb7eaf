"""A URL on its way through the frontier, and a link as a page's visit stores it."""

import json
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from operator import attrgetter
from os.path import commonprefix
from typing import Any, NamedTuple

from crawler.model.urls import host_of, url_key

# `index` is a sitemap file; `sitemap` and `feed` are the pages that such files list.
TYPES = ("seed", "link", "sitemap", "feed", "next_page", "form", "index", "attachment")
ATTACHMENT = "attachment"


class Link(NamedTuple):
    url: str
    type: str = "link"
    date: str | None = None
    turn: int = 0
    """Of a pager's link: how many pages ahead it leads, or behind."""


CALLBACK_MARK = " callback"


@dataclass(frozen=True)
class Entry:
    url: str
    depth: int = 0
    type: str = "seed"
    found_on: str | None = None

    attempts: int = 0
    """Failures that were the page's own."""
    refusals: int = 0
    """Tries that met an unavailable host."""
    expiries: int = 0
    """Leases that ran out."""
    shallower: bool = False
    """Not to be fetched: the URL was met again nearer a seed, so its stored links are offered again."""
    bare: bool = False
    """A seed typed without a scheme."""
    via: list[str] = field(default_factory=list)
    """The URLs that redirected here, in order."""
    cookies: list[list[str]] = field(default_factory=list)
    """Unused, since workers share their cookies. Entries that an earlier release queued may have it."""
    date: str | None = None
    """What a sitemap or feed said."""
    trail: list[Any] = field(default_factory=list)
    """What trap detection knows of the way here."""
    request: dict[str, Any] = field(default_factory=dict)
    """For more than a plain GET: `method`, `body`, `headers`, `meta`; `key` replaces the URL's key."""
    paged: int = 0
    """How many pages of a pager lie between it and where paging began."""
    wall: dict[str, Any] = field(default_factory=dict)
    """If the site asked it for a login: which `session` it had, the `status`, and the `count` of such answers."""
    own_key: str | None = None
    """Its URL's key in this crawl, where the crawl keeps or drops other parameters than `url_key` does."""
    held_from: str | None = None
    """The id of the stored page whose redirect, not yet believed, led here."""
    source: str | None = None
    """The name of the source that led here. At depth 0 it is a page of that source's list."""
    listing: str | None = None
    """Of a source's list, and of the later pages of any other: the list's id."""

    @cached_property
    def host(self) -> str:
        return host_of(self.url)

    @cached_property
    def key(self) -> str:
        if "key" in self.request:
            return str(self.request["key"])
        # A callback's request is kept apart from a link to the same URL, which is crawled as a page.
        key = (self.own_key or url_key(self.url)) + (CALLBACK_MARK if "callback" in self.request else "")
        return key if (body := self.request.get("body")) is None else f"{key} {body}"

    @property
    def is_always_sent(self) -> bool:
        """Queries and callbacks' requests are made anew whenever a run leads to them, whatever `revisit` says."""
        return "query" in self.request or "callback" in self.request

    @property
    def page_url(self) -> str:
        """A row's page may get its content from another address."""
        return str(self.request["detail"]["page"]) if "detail" in self.request else self.url

    def but(self, **changes: Any) -> "Entry":
        return replace(self, **changes)

    def pack(self) -> str:
        """Compact JSON. The host is left out, since queues are kept by host."""
        scheme, _, rest = self.url.partition(f"://{self.host}")
        found_on = self.found_on or ""
        shared = len(commonprefix([self.url, found_on]))  # noqa: RUF071
        packed: list[Any] = [
            int(scheme == "https"),
            rest,
            self.depth,
            TYPES.index(self.type),
            shared,
            found_on[shared:],
        ]
        if any(extras := _extras_of(self)):
            packed.append({name: value for name, value in zip(_EXTRAS, extras, strict=True) if value})
        return _encode(packed)

    @classmethod
    def unpack(cls, host: str, payload: str) -> "Entry":
        secure, rest, depth, type_number, shared, tail, *extras = json.loads(payload)
        url = f"{'https' if secure else 'http'}://{host}{rest}"
        return cls(
            url, depth, TYPES[type_number], url[:shared] + tail or None, **(extras[0] if extras else {})
        )


_EXTRAS = tuple(f.name for f in fields(Entry))[4:]
_extras_of = attrgetter(*_EXTRAS)
_encode = json.JSONEncoder(separators=(",", ":")).encode
