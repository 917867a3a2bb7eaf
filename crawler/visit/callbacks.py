"""A spider's own requests as frontier entries, and back.

The method, headers and body stand in `Entry.request` as a form's do. `spider` holds the rest, as JSON text: the
callback, the errback, `meta`, `cb_kwargs` and cookies. `callback` marks a request that is not for `parse`.
"""

import json
from typing import Any

from scrapy import Request, Spider

from crawler.engine.codec import CodecError
from crawler.engine.gate import TICKET
from crawler.engine.messages import plain_request
from crawler.engine.requests import Packer
from crawler.model.entries import Entry
from crawler.model.urls import digest, resolve, take_credentials, with_route

_CARRIED = ("callback", "errback", "cb_kwargs", "cookies", "flags", "priority")
# What a response's meta has gained on its way. The proxy may hold a password.
_NOT_CARRIED = ("verbatim_url", "dont_redirect", "dont_cache", "proxy", "_auth_proxy", "_scheme_proxy")
_ANY_URL = "http://localhost/"


class Callbacks:
    def __init__(self, spider: Spider) -> None:
        self._spider = spider
        self._packer = Packer(spider)

    def entry_of(self, request: Request, origin: str, parent: Request | None = None) -> Entry:
        """Raises CodecError if no other worker could make the request.

        `origin` tells a `dont_filter` request from others like it, and is the same when its page is fetched again.
        """
        if (url := resolve(request.url)) is None:
            raise CodecError("it is not for http(s)")
        meta, plain = request.meta, plain_request(request)
        headers = {name: _text(value) for name, value in plain.headers.items()}
        if TICKET in meta:
            meta = {k: v for k, v in meta.items() if k not in _NOT_CARRIED and not k.startswith("download_")}
            # In a copy of the page's own request, the crawl's headers are for the crawl to add again.
            for name, value in plain_request(parent).headers.items() if parent else ():
                if headers.get(name) == _text(value) and name != "Content-Type":
                    del headers[name]
        rest = {name: getattr(request, name) for name in _CARRIED}
        if rest["callback"] == self._spider.parse:
            rest["callback"] = None
        packed = self._packer.pack(Request(_ANY_URL, meta=meta, **rest)).request
        stored: dict[str, Any] = {
            "method": plain.method != "GET" and plain.method,
            "headers": headers,
            "spider": len(packed["values"]) > 1 and json.dumps(packed),
            "callback": rest["callback"] is not None,
        }
        stored = {name: value for name, value in stored.items() if value}
        if plain.body or "method" in stored:
            stored |= {"body": request.body.decode("latin-1"), "codec": "latin-1"}
        entry = Entry(with_route(take_credentials(url)[0], request.url), request=stored)
        # A page is fetched once in a run whatever `dont_filter` says, since it has one record.
        is_unique = request.dont_filter and "callback" in stored
        return entry.but(request=stored | {"key": digest(entry.key, origin)}) if is_unique else entry

    def restore(self, entry: Entry, request: Request) -> None:
        """Gives the request what its spider gave it. Raises CrawlerError if this spider lacks its callback."""
        if packed := entry.request.get("spider"):
            original = self._packer.unpack(Entry(entry.url, request=json.loads(packed)))
            request.callback, request.errback = original.callback, original.errback
            request.cookies, request.flags = original.cookies, original.flags
            request.cb_kwargs.update(original.cb_kwargs)
            request.meta.update(original.meta | {"dont_redirect": True})


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("utf-8", "replace")
