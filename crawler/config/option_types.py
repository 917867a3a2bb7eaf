"""The types of options' values: each takes what a person types, or says what is wrong with it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from w3lib.encoding import resolve_encoding

from crawler.config.ages import cutoff_of
from crawler.config.durations import seconds_in
from crawler.model.sites import site_name

LONGEST_TIMEOUT = 300
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def _word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _switch(value: Any) -> Any:
    return {True: "on", False: "off", "true": "on", "false": "off", "yes": "on", "no": "off"}.get(
        _word(value) if isinstance(value, str | bool) else None,
        _word(value),
    )


def _limit(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it takes a number")
    return None if _word(value) in ("", "none") else value


def _patterns(value: Any) -> Any:
    return [pattern for pattern in ([value] if isinstance(value, str) else value) if pattern != ""]


def _names(value: Any) -> Any:
    return re.findall(r"[^,\s]+", value) if isinstance(value, str) else value


def checked_regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"'{pattern}' is not a regular expression ({error})") from None
    return pattern


def _media_types(value: Any) -> Any:
    types = re.split(r"[,;\s]+", value.strip()) if isinstance(value, str) else value
    for media_type in types:
        if not re.fullmatch(r"[\w*.+-]+/[\w*.+-]+", str(media_type)):
            raise ValueError(f"'{media_type}' is not a content type such as text/html or image/*")
    return [media_type.lower() for media_type in types]


def _header_lines(value: Any) -> Any:
    if isinstance(value, Mapping):
        return value
    lines = value.splitlines() if isinstance(value, str) else value
    if not all(isinstance(line, str) and ":" in line for line in lines):
        raise ValueError("write each header as 'Name: value'")
    return {name.strip(): text.strip() for name, _, text in (line.partition(":") for line in lines)}


def _headers(headers: dict[str, str]) -> dict[str, str]:
    if not all(_HEADER_NAME.fullmatch(name) for name in headers):
        raise ValueError("a header's name holds a space or another character that HTTP forbids")
    return {name.title(): _header_value(value) for name, value in headers.items()}


def _header_value(value: str) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", value):
        raise ValueError("a header cannot hold a line break or a control character")
    return value


def _encoding(label: str) -> str:
    if resolve_encoding(label) is None:
        raise ValueError(f"'{label}' is not a known encoding")
    return label


def _duration(typed: str) -> str:
    seconds_in(typed)
    return typed


def _span(typed: Any) -> Any:
    return "0" if _word(str(typed)) in ("0", "now") else _duration(str(typed))


def _age(typed: Any) -> Any:
    if _word(typed) in (None, "", "none"):
        return None
    cutoff_of(str(typed))
    return str(typed).strip()


Age = Annotated[str | None, BeforeValidator(_age)]
Word = BeforeValidator(_word)
Switch = BeforeValidator(_switch)
Patterns = Annotated[list[Annotated[str, AfterValidator(checked_regex)]], BeforeValidator(_patterns)]
Names = Annotated[list[str], BeforeValidator(_names)]
ParamNames = Annotated[list[Annotated[str, Word]], BeforeValidator(_names)]
SpanOrNow = Annotated[str, BeforeValidator(_span)]
MediaTypes = Annotated[list[str], BeforeValidator(_media_types)]
Depth = Annotated[Annotated[int, Field(ge=0, le=10**6)] | None, BeforeValidator(_limit)]
Budget = Annotated[Annotated[int, Field(ge=1, le=10**12)] | None, BeforeValidator(_limit)]
Timeout = Annotated[float, Field(gt=0, le=LONGEST_TIMEOUT)]
Duration = Annotated[str, AfterValidator(_duration)]
HeaderValue = Annotated[str, AfterValidator(_header_value)]
Headers = Annotated[dict[str, str], BeforeValidator(_header_lines), AfterValidator(_headers)]
Encoding = Annotated[str, Word, AfterValidator(_encoding)]
SiteName = Annotated[str, AfterValidator(site_name)]
