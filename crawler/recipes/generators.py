"""A generator's queries by position, so that any worker can go on from any point without making the earlier ones."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from math import prod
from urllib.parse import quote

from crawler.config.generators import (
    PLACEHOLDER,
    Dates,
    Generator,
    Numbers,
    Parameter,
    Words,
    day_meant,
    later,
)
from crawler.html.forms.submission import Submission, encode
from crawler.html.page import Page
from crawler.lists.queries import Query
from crawler.model.entries import Entry
from crawler.model.urls import digest, origin_of

WordAt = Callable[[Words, int], str]


def on_day(generator: Generator, today: date) -> Generator:
    """With its relative dates settled. A run counts them from the day on which it started."""
    params = dict(generator.params)
    for name, dates in params.items():
        if isinstance(dates, Dates):
            ends = {"first": dates.first, "last": dates.last}
            params[name] = dates.model_copy(
                update={k: day_meant(str(day), today) or day for k, day in ends.items()}
            )
    return generator.model_copy(update={"params": params})


def _ends(dates: Dates) -> list[date]:
    assert isinstance(dates.first, date) and isinstance(dates.last, date), "on_day comes first"
    return sorted((dates.first, dates.last))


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
    query = Query(
        digest(generator.method, generator.url, repr(values), *filter(None, [generator.body]))[:16],
        varying or values,
    )
    if generator.form_page:
        return query.by_way_of(generator.form_page, generator.method, generator.url, values, named=True)

    in_url = set(re.findall(PLACEHOLDER, generator.url))
    url = re.sub(
        PLACEHOLDER,
        lambda name: _escaped(values[name[1]], generator.encoding) if name[1] in values else name[0],
        generator.url,
    )
    in_url |= {name for text in generator.headers.values() for name in re.findall(PLACEHOLDER, text)}
    pairs = [pair for pair in values.items() if pair[0] not in in_url and generator.body is None]
    sent = encode(generator.method, url, pairs, generator.encoding)
    if generator.method == "GET" and "?" in url:
        sent = sent._replace(url="&".join(filter(None, (url.rstrip("&"), sent.url.partition("?")[2]))))
    if not (generator.headers or generator.body or generator.recipe):
        return query.entry(sent)
    return _described(generator, query, sent, values)


def _described(generator: Generator, query: Query, sent: Submission, values: dict[str, str]) -> Entry:
    """With a JSON body, headers or rules for its rows, the query is the request of a list."""
    from crawler.recipes.steps import Step, loaded_recipe
    from crawler.templates.requests import Request
    from crawler.templates.writing import write_recipe

    numbers = {n for n, p in generator.params.items() if isinstance(p, Numbers) and p.format == "%d"}
    typed = {name: int(value) if name in numbers else value for name, value in values.items()}
    form = sent.body.decode() if sent.body and generator.body is None else None
    request = Request(sent.url, generator.method, generator.headers, form, generator.body)
    if generator.recipe:
        recipe = loaded_recipe(generator.recipe)
        if unplaced := "&".join(f"{name}={{{name}}}" for name in recipe.next if name not in request.names):
            request = (
                replace(request, form="&".join(filter(None, (form, unplaced))))
                if generator.method == "POST"
                else replace(request, url=f"{sent.url}{'&' if '?' in sent.url else '?'}{unplaced}")
            )
        first = typed | recipe.first_values(Page(""), {})
        origin = origin_of(sent.url) + "/"
        entry = Step(origin, write_recipe(replace(recipe, request=request)), first).by_recipe(query)
        assert entry
        return entry
    filled = request.send(typed)
    assert filled
    return query.entry(*filled)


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
    early, late = _ends(parameter)
    if parameter.unit == "day":
        return (late - early).days // parameter.step + 1
    months = 12 * (late.year - early.year) + late.month - early.month
    return (months - (later(early, months, "month") > late)) // parameter.step + 1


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
    early, late = _ends(dates)
    last_index = _size(dates) - 1
    index = index if early == dates.first else last_index - index
    values = {name: later(early, index * dates.step, dates.unit).strftime(dates.format)}
    if dates.end:
        if index < last_index:
            late = later(early, (index + 1) * dates.step, dates.unit) - timedelta(days=1)
        values[dates.end] = late.strftime(dates.format)
    return values
