"""A request with `{names}` in it, as generators and recipes describe theirs."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from crawler.html.forms.submission import URLENCODED, Submission
from crawler.model.urls import resolve

NAME = re.compile(r"\{([^{}\"]+)\}")
_TODAY = re.compile(r"today(?: ?([-+]) ?(\d{1,5})d?)?")
Values = Mapping[str, Any]


def built_in(name: str) -> str | int | None:
    """`{today}`, `{today-7}`, and `{now}` in milliseconds or `{now_seconds}`."""
    if day := _TODAY.fullmatch(name):
        return (date.today() + timedelta(days=int(day[1] + day[2]) if day[1] else 0)).isoformat()
    return {"now": int(time.time() * 1000), "now_seconds": int(time.time())}.get(name)


@dataclass(frozen=True, slots=True)
class Request:
    """`form` and `json` are the body's text. A name with no value is left out of a query, and is null in JSON."""

    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    form: str | None = None
    json: str | None = None

    @property
    def names(self) -> set[str]:
        texts = [self.url, self.form or "", self.json or "", *self.headers.values()]
        return {name for text in texts for name in NAME.findall(text)}

    def send(self, values: Values, base: str | None = None) -> tuple[Submission, dict[str, str]] | None:
        """The request and its headers; None if it has no http(s) URL."""
        values = {name: value for name in self.names if (value := built_in(name))} | dict(values)
        place, mark, query = self.url.partition("?")
        url = resolve(_filled(place, values, safe="/") + mark + _pairs(query, values), base)
        if url is None:
            return None
        headers = {name: re.sub(r"[^ -~]", "", _filled(text, values)) for name, text in self.headers.items()}
        if self.json is not None:
            body = json.dumps(
                fill_json(json.loads(self.json), values), ensure_ascii=False, separators=(",", ":")
            )
            return Submission(self.method, url, body.encode("utf-8", "replace"), "application/json"), headers
        if self.method == "POST":
            return Submission("POST", url, _pairs(self.form or "", values).encode(), URLENCODED), headers
        return Submission("GET", url.removesuffix("?")), headers


def fill_json(value: Any, values: Values) -> Any:
    """A text that is one name alone takes that value as it is, so a number stays a number."""
    if isinstance(value, dict):
        return {key: fill_json(inner, values) for key, inner in value.items()}
    if isinstance(value, list):
        return [fill_json(inner, values) for inner in value]
    if not isinstance(value, str):
        return value
    whole = NAME.fullmatch(value)
    return values[whole[1]] if whole and whole[1] in values else _filled(value, values)


def _filled(text: str, values: Values, safe: str | None = None) -> str:
    def value_of(found: re.Match[str]) -> str:
        if found[1] not in values:
            return found[0]
        value = "" if values[found[1]] is None else str(values[found[1]])
        return value if safe is None else quote(value, safe=safe, errors="replace")

    return NAME.sub(value_of, text)


def _pairs(query: str, values: Values) -> str:
    absent = {f"{{{name}}}" for name, value in values.items() if value is None}
    pairs = (pair for pair in query.split("&") if pair.partition("=")[2] not in absent)
    return "&".join(_filled(pair, values, safe="") for pair in pairs)
