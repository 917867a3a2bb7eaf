"""Query generators as people write them in the config file."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

from crawler import limits
from crawler.config.generators import PLACEHOLDER, Dates, Generator, Numbers, Parameter, Words, day_meant
from crawler.config.options import Options, option_name, unknown
from crawler.errors import BadInputError
from crawler.inputs.seeds import parse_seed
from crawler.inputs.words import read_words
from crawler.model.entries import Entry
from crawler.model.sites import twinless
from crawler.model.urls import digest, host_of, origin_of, resolve, take_credentials
from crawler.util.redact import one_line

MOST_QUERIES = 10**9
_KEYS = ["url", "method", "encoding", "params", "form_page", "headers", "json"]
_KEYS += ["rows", "fields", "link", "next", "next_page", "detail"]
_STEP = re.compile(r"(\d{1,5})? ?(day|week|month|year)?s?")
_UNITS = {
    None: (1, "day"),
    "day": (1, "day"),
    "week": (7, "day"),
    "month": (1, "month"),
    "year": (12, "month"),
}


@dataclass
class Generators:
    folder: Path | None
    """Where files of words are looked for; with None, none is read."""
    written: list[tuple[str | None, Any]] = field(default_factory=list)
    """Each table, with the site that it stands under."""
    words: dict[str, list[str]] = field(default_factory=dict)
    """The files' words, by digest."""

    def take(self, values: dict[str, Any]) -> None:
        """Takes the generators out of the options, those of single sites too."""
        sites = values.get("sites")
        if isinstance(sites, dict):
            sites = values["sites"] = {k: dict(v) if isinstance(v, dict) else v for k, v in sites.items()}
        for site, table in [(None, values), *(sites.items() if isinstance(sites, dict) else ())]:
            found = table.pop("generators", []) if isinstance(table, dict) else []
            self.written += [(site, one) for one in (found if isinstance(found, list) else [found])]

    def read(self, options: Options, seeds: Sequence[Entry]) -> list[Generator]:
        generators = []
        for number, (site, table) in enumerate(self.written, 1):
            try:
                generators.append(self._generator(table, _base_of(site, seeds), options))
            except BadInputError as error:
                raise BadInputError(one_line(f"bad generator {number}: {error}", 500)) from None
        return generators

    def _generator(self, table: Any, base: str | None, options: Options) -> Generator:
        from crawler.html.forms.submission import sending_encoding
        from crawler.templates.recipe_loading import ROW_KEYS, headers_of, json_of, recipe_of
        from crawler.templates.writing import write_recipe

        if not isinstance(table, Mapping):
            raise BadInputError("write it as a [[generators]] table in the config file")
        table = _keys(table, _KEYS, "")
        params, method = (
            table.get("params", {}),
            str(table.get("method", "POST" if "json" in table else "GET")).strip().upper(),
        )
        if not isinstance(params, Mapping):
            raise BadInputError("params is a table of names and values")
        if method not in ("GET", "POST"):
            raise BadInputError(f"the method is GET or POST, not '{method}'")
        url = _url(table.get("url"), base, "url")
        label = str(table.get("encoding") or options.for_host(host_of(url)).encoding or "utf-8")
        if (encoding := sending_encoding(label)) is None:
            raise BadInputError(f"'{label}' is not a known encoding")
        parameters = {}
        for name, value in params.items():
            try:
                parameters[name] = self._parameter(value)
            except BadInputError as error:
                raise BadInputError(f"the parameter '{name}': {error}") from None
        if "json" in table and method != "POST":
            raise BadInputError("a json body is sent by POST")
        rules = {key: table[key] for key in ROW_KEYS if key in table}
        generator = Generator(
            url=url,
            method="POST" if method == "POST" else "GET",
            encoding=encoding,
            params=parameters,
            form_page=_url(table["form_page"], url, "form_page") if "form_page" in table else None,
            headers=headers_of(table.get("headers", {})),
            body=json_of(table.get("json")),
            recipe=write_recipe(recipe_of(rules, is_checked=True)) if rules else None,
        )
        _check(generator)
        return generator

    def _parameter(self, value: Any) -> Parameter:
        if isinstance(value, list):
            if not value:
                raise BadInputError("its list is empty")
            return list(dict.fromkeys(map(_text, value)))
        if not isinstance(value, Mapping):
            return _text(value)
        table = _keys(value, ["from", "to", "step", "format", "end", "file", "column", "date"], "")
        if "date" in table:
            day = _keys(table, ["date", "format"], " beside date").pop("date")
            return _range({"from": day, "to": day, "format": table.get("format", "%Y-%m-%d")})
        if "file" not in table:
            return _range(table)
        _keys(table, ["file", "column"], " beside file")
        if self.folder is None:
            raise BadInputError("no file is read here: give the words as a list")
        words = read_words(self.folder / os.path.expanduser(str(table["file"])), table.get("column"))
        self.words[key := digest(*words)] = words
        return Words(digest=key, count=len(words))


def scope_seeds(generators: Sequence[Generator]) -> list[Entry]:
    """Seeds that put the generators' sites in scope, and are never fetched."""
    urls = [url.partition("{")[0] for g in generators for url in (g.url, g.form_page) if url]
    return [Entry(url, type="form", request={"key": f"generator {url}"}) for url in urls]


def _base_of(site: str | None, seeds: Sequence[Entry]) -> str | None:
    named = parse_seed(site) if site else None
    same = (seed for seed in seeds if named and twinless(seed.host) == twinless(named.host))
    return origin_of(next(same, named).url) if named else None


def _keys(table: Mapping[str, Any], known: list[str], place: str) -> dict[str, Any]:
    named = {option_name(key): value for key, value in table.items()}
    for name in named:
        if name not in known:
            raise BadInputError(f"{unknown(name, known, place)} (it takes {', '.join(known)})")
    return named


def _url(written: Any, base: str | None, name: str) -> str:
    if not isinstance(written, str) or not written.strip():
        raise BadInputError(f"it needs a {name}")
    # Resolving would escape the braces, and a name inside them.
    names = iter(re.findall(PLACEHOLDER, written))
    mark = digest(written)
    marked = re.sub(PLACEHOLDER, mark, written.strip())
    seed = parse_seed(marked)
    url = seed.url if seed else resolve(marked, base) if base else None
    if url is None or len(url) > limits.URL_LENGTH:
        raise BadInputError(f"its {name} is not an http(s) URL")
    if take_credentials(url)[1]:
        raise BadInputError(f"its {name} holds a password: give that in the site's headers")
    if mark in host_of(url):
        raise BadInputError(f"the host of its {name} cannot vary: write a generator for each")
    return re.sub(mark, lambda _: f"{{{next(names)}}}", url)


def _text(value: Any) -> str:
    if isinstance(value, list | Mapping):
        raise BadInputError("a list holds only text, numbers and dates")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _bound(value: Any) -> int | date | str:
    text = str(value.date() if isinstance(value, datetime) else value).strip()
    if re.fullmatch(r"[-+]?\d{1,18}", text):
        return int(text)
    if day_meant(text, date.today()):
        return text.lower()
    if day := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text):
        try:
            return date(*map(int, day.groups()))
        except ValueError:
            pass
    raise BadInputError(
        f"'{text}' is neither a whole number nor a date such as 2024-01-31, today or today-7d"
    )


def _range(table: dict[str, Any]) -> Numbers | Dates:
    if not {"from", "to"} <= table.keys():
        raise BadInputError("a table takes from and to, or file")
    first, last = _bound(table["from"]), _bound(table["to"])
    step = _STEP.fullmatch(str(table.get("step", 1)).strip().lower().removeprefix("-"))
    count = int(step[1] or 1) if step and step[0] else 0
    if not isinstance(first, int) and not isinstance(last, int):
        if not (step and count):
            raise BadInputError('the step is a number of days, or text such as "1 month"')
        form, (times, unit) = str(table.get("format", "%Y-%m-%d")), _UNITS[step[2]]
        if "%" not in form:
            raise BadInputError(f"the format '{form}' has no codes: write it as in %Y-%m-%d")
        end = str(table["end"]) if "end" in table else None
        dates = {
            "first": first,
            "last": last,
            "step": count * times,
            "unit": unit,
            "format": form,
            "end": end,
        }
        return Dates.model_validate(dates)
    if not isinstance(first, int) or not isinstance(last, int):
        raise BadInputError("from and to are both numbers, or both dates")
    _keys(table, ["from", "to", "step", "format"], " in a range of numbers")
    stride = _bound(table.get("step", 1))
    if not isinstance(stride, int) or not stride:
        raise BadInputError("the step is a whole number other than 0")
    written = str(table["from"]).strip()
    form = str(table.get("format", f"%0{len(written)}d" if written.startswith("0") else "%d"))
    if not re.fullmatch(r"[^%]*%(?:0\d\d?)?d[^%]*", form):
        raise BadInputError(f"the format '{form}' is not one such as %d or %04d")
    return Numbers(first=first, last=last, step=abs(stride), format=form)


def _check(generator: Generator) -> None:
    from crawler.recipes.generators import on_day, size_of
    from crawler.recipes.steps import loaded_recipe
    from crawler.templates.requests import NAME, built_in

    ends = [p.end for p in generator.params.values() if isinstance(p, Dates) and p.end]
    if twice := set(ends) & generator.params.keys():
        raise BadInputError(f"'{min(twice)}' is both a parameter and the end of a range of dates")
    names = re.findall(PLACEHOLDER, generator.url)
    paging = loaded_recipe(generator.recipe).next if generator.recipe else {}
    in_body = NAME.findall(generator.body or "")
    in_headers = NAME.findall(" ".join(generator.headers.values()))
    for place, used in (("url", names), ("json", in_body), ("headers", in_headers)):
        known = (*generator.params, *ends, *paging)
        if missing := [
            name for name in used if name not in known and (place == "url" or built_in(name) is None)
        ]:
            hint = "; a ${VARIABLE} belongs in the site's headers" if place == "headers" else ""
            raise BadInputError(f"its {place} has {{{missing[0]}}}, and params has no such name{hint}")
    if generator.body and (unused := {*generator.params, *ends, *paging} - {*names, *in_body, *in_headers}):
        raise BadInputError(f"neither its url nor its json has {{{min(unused)}}}")
    if generator.form_page and (generator.body or generator.headers or generator.recipe):
        raise BadInputError("with form_page, the form makes the request: leave out json, headers and rows")
    if generator.form_page and (names or "{" in generator.form_page):
        raise BadInputError("with form_page, a URL cannot vary")
    if (size := size_of(on_day(generator, date.today()))) > MOST_QUERIES:
        raise BadInputError(f"it makes {size:,} queries, and the limit is {MOST_QUERIES:,}")
