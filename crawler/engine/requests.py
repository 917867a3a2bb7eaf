"""A Scrapy request as a frontier entry, and back."""

import inspect
from typing import Any

from scrapy import Request, Spider

from crawler.engine.codec import Codec, CodecError
from crawler.engine.gate import TICKET
from crawler.errors import CrawlerError
from crawler.model.entries import Entry
from crawler.model.urls import origin_of, resolve
from crawler.util.redact import one_line

FORMAT = 1
_METHODS = ("callback", "errback")
_BLANK = Request("data:,")


def origin(request: Request) -> str | None:
    """None unless the request is for http(s)."""
    url = resolve(request.url)
    return origin_of(url) if url else None


class Packer:
    def __init__(self, spider: Spider) -> None:
        self._spider = spider
        self._codec = Codec(type(spider).__module__.partition(".")[0])
        # By the name it is found under, which a decorator or a leading `__` makes differ from its own.
        self._names = {
            getattr(member, "__func__", member): name
            for kind in reversed(type(spider).__mro__)
            for name, member in vars(kind).items()
            if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod)
        }

    def pack(self, request: Request) -> Entry:
        """Raises CodecError for a request that only this process can send."""
        if (site := origin(request)) is None:
            raise CodecError("it is not for http(s)")
        values = {name: getattr(request, name) for name in request.attributes}
        values["meta"] = {key: value for key, value in request.meta.items() if key != TICKET}
        if type(request) is Request:
            values = {name: value for name, value in values.items() if value != getattr(_BLANK, name)}
        if "headers" in values:
            values["headers"] = dict(request.headers)
        values |= {name: self._name_of(values[name]) for name in _METHODS if values.get(name)}
        data = {"format": FORMAT, "values": self._codec.encode(values)}
        entry = Entry(f"{site}/", request=data)
        if type(request) is not Request:
            data["class"] = self._codec.name_of(type(request))
            try:
                self.unpack(entry)
            except CrawlerError:
                raise CodecError(f"a {type(request).__name__} cannot be made from its attributes") from None
        return entry

    def _name_of(self, method: Any) -> str:
        function = getattr(method, "__func__", method)
        name = self._names.get(function) if inspect.isfunction(function) else None
        if name is None or getattr(self._spider, name) != method:
            raise CodecError("its callback or errback is not a method of the spider")
        return name

    def unpack(self, entry: Entry) -> Request:
        data = entry.request
        try:
            if data["format"] > FORMAT:
                raise CodecError("a later release of Siftnet wrote it")
            kind = self._codec.class_named(data["class"]) if "class" in data else Request
            if not issubclass(kind, Request):
                raise CodecError(f"{data['class']} is not a request")
            values = self._codec.decode(data["values"])
            for name in _METHODS:
                if values.get(name):
                    if values[name] not in self._names.values():
                        raise CodecError(f"the spider has no method '{values[name]}'")
                    values[name] = getattr(self._spider, values[name])
            return kind(**values)
        except Exception as error:
            raise CrawlerError(
                f"cannot read a queued request for {entry.host}: {one_line(error)}. Run the code that queued it,"
                " or start afresh with -s SCHEDULER_FLUSH_ON_START=1"
            ) from None
