import json
import sys
from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass
from datetime import UTC
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import attrs
import pytest
import scrapy
from hypothesis import given
from hypothesis import strategies as st

from crawler.engine.codec import Codec, CodecError
from crawler.engine.requests import Packer
from crawler.errors import CrawlerError
from crawler.model.entries import Entry

codec = Codec("shop")


class Book(scrapy.Item):
    title = scrapy.Field()


@dataclass(frozen=True)
class Row:
    book: Book


@attrs.define
class Cell:
    number: int = attrs.field(converter=lambda number: number + 1)


class Books(scrapy.Spider):
    name = "books"

    def __private(self, response):
        pass

    def request(self):
        return scrapy.Request("http://user:word@EXAMPLE.test:80/书#part", self.__private, priority=3)


def through_json(value):
    return codec.decode(json.loads(json.dumps(codec.encode(value))))


hashable = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(st.characters()),
    st.binary(),
    st.decimals(allow_nan=False),
    st.dates(),
    st.times(),
    st.datetimes(timezones=st.none() | st.just(UTC)),
    st.timedeltas(),
    st.uuids(),
)
values = st.recursive(
    hashable | st.sets(hashable) | st.frozensets(hashable),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(hashable, inner),
    max_leaves=8,
)


@given(values)
def test_a_value_comes_back_equal_and_of_its_type(value):
    assert (through_json(value), type(through_json(value))) == (value, type(value))


@pytest.mark.parametrize(
    "value",
    [
        Row(Book(title=("a", b"b"))),
        Cell(1),
        HTTPStatus.OK,
        urlsplit("http://a.test/"),
        Path("a/b"),
        Counter("aab"),
        OrderedDict(b=1, a=2),
        ["bytes", "AAAA"],
    ],
    ids=lambda value: type(value).__name__,
)
def test_items_and_their_like_come_back(value):
    assert repr(through_json(value)) == repr(value)


def test_what_would_not_come_back_is_refused():
    @dataclass
    class Local:
        number: int

    loop = []
    loop += [loop, loop]
    for value in (object(), len, Local(1), defaultdict(list), loop):
        with pytest.raises(CodecError):
            codec.encode({"value": value})


@pytest.mark.parametrize("name", ["pathlib:Path", "os:getcwd", "this:Anything"])
def test_decoding_makes_nothing_but_data(name):
    with pytest.raises(CodecError):
        codec.decode(["object", name, {}])
    assert "this" not in sys.modules


def test_a_request_comes_back_as_it_was_written():
    spider = Books()
    packer, request = Packer(spider), spider.request()
    entry = packer.pack(request)
    assert entry.host == "example.test"
    back = packer.unpack(Entry.unpack(entry.host, entry.pack()))
    assert back.to_dict(spider=spider) == request.to_dict(spider=spider)
    with pytest.raises(CrawlerError, match="no method '_Books__private'"):
        Packer(scrapy.Spider("other")).unpack(entry)
