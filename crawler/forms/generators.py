"""A generator's queries by position, so that any worker can go on from any point without making the earlier ones."""

import re
from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta
from math import prod
from urllib.parse import quote

from crawler.config.generators import PLACEHOLDER, Dates, Generator, Numbers, Parameter, Words
from crawler.forms.queries import Query
from crawler.html.forms.submission import encode
from crawler.model.entries import Entry
from crawler.model.urls import digest

WordAt = Callable[[Words, int], str]


def size_of(generator: Generator) -> int:
    return prod(map(_size, generator.params.values()))


def entry_at(generator: Generator, position: int, word_at: WordAt) -> Entry:
    """The last parameter varies fastest."""
    chosen = {}
    for name, parameter in reversed(generator.params.items()):
        position, index = divmod(position, _size(parameter))
        chosen[name] = _values(name, parameter, index, word_at)
    values = {key: value for name in generator.params for key, value in chosen[name].items()}
    varying = {
        name: value for name, value in values.items() if not isinstance(generator.params.get(name), str)
    }
    query = Query(digest(generator.method, generator.url, repr(values))[:16], varying or values)
    if generator.form_page:
        return query.by_way_of(generator.form_page, generator.method, generator.url, values, named=True)

    in_url = set(re.findall(PLACEHOLDER, generator.url))
    url = re.sub(PLACEHOLDER, lambda name: _escaped(values[name[1]], generator.encoding), generator.url)
    pairs = [pair for pair in values.items() if pair[0] not in in_url]
    sent = encode(generator.method, url, pairs, generator.encoding)
    if generator.method == "GET" and "?" in url:
        sent = sent._replace(url="&".join(filter(None, (url.rstrip("&"), sent.url.partition("?")[2]))))
    return query.entry(sent)


def _escaped(value: str, encoding: str) -> str:
    return quote(value, safe="", encoding=encoding, errors="xmlcharrefreplace")


def _size(parameter: Parameter) -> int:
    if isinstance(parameter, str):
        return 1
    if isinstance(parameter, list):
        return len(parameter)
    if isinstance(parameter, Words):
        return parameter.count
    if isinstance(parameter, Numbers):
        return abs(parameter.last - parameter.first) // parameter.step + 1
    early, late = sorted((parameter.first, parameter.last))
    if parameter.unit == "day":
        return (late - early).days // parameter.step + 1
    months = 12 * (late.year - early.year) + late.month - early.month
    return (months - (_later(early, months, "month") > late)) // parameter.step + 1


def _values(name: str, parameter: Parameter, index: int, word_at: WordAt) -> dict[str, str]:
    if isinstance(parameter, str):
        return {name: parameter}
    if isinstance(parameter, list):
        return {name: parameter[index]}
    if isinstance(parameter, Words):
        return {name: word_at(parameter, index)}
    if isinstance(parameter, Numbers):
        step = parameter.step if parameter.last >= parameter.first else -parameter.step
        return {name: parameter.format % (parameter.first + index * step)}
    return _period(name, parameter, index)


def _period(name: str, dates: Dates, index: int) -> dict[str, str]:
    """Periods are counted from the earlier date, so a range that runs backwards has the same ones."""
    early, late = sorted((dates.first, dates.last))
    last_index = _size(dates) - 1
    index = index if early == dates.first else last_index - index
    values = {name: _later(early, index * dates.step, dates.unit).strftime(dates.format)}
    if dates.end:
        if index < last_index:
            late = _later(early, (index + 1) * dates.step, dates.unit) - timedelta(days=1)
        values[dates.end] = late.strftime(dates.format)
    return values


def _later(day: date, count: int, unit: str) -> date:
    if unit == "day":
        return day + timedelta(days=count)
    year, month = divmod(12 * day.year + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
