"""Fills the console's pages. Everything is escaped, but for what `untrusted` has cleaned."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from urllib.parse import quote, unquote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from crawler.web.console.labels import LOCALE_COOKIE, label, locale_of, term
from crawler.web.console.messages import worded

_YEAR_SECONDS = 365 * 86_400


def stretches(text: str, spans: Sequence[tuple[Any, ...]]) -> Iterator[tuple[str, int | None]]:
    """The text in pieces, each with the number of its span, or None between spans. A span ends with its bounds."""
    at = 0
    for number, (*_, start, end) in enumerate(spans):
        yield text[at : max(start, at)], None
        yield text[max(start, at) : end], number
        at = max(end, at)
    yield text[at:], None


def readable(url: str) -> str:
    """As an address bar shows it: letters of any script are spelt out, and all else stays escaped."""
    decoded = unquote(url)
    is_plain = all(c.isascii() or c.isalnum() for c in decoded) and decoded.isprintable()
    return decoded if is_plain and not decoded.isascii() else url


def shown(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def size(count: int) -> str:
    return f"{count / 2**20:.1f} MB" if count >= 2**20 else f"{max(count >> 10, 1)} KB"


def crawl_path(crawl: str, *steps: str) -> str:
    return "/".join(["/crawls", *(quote(step, safe="") for step in (crawl, *steps))])


def _with_query(request: Request, path: str = "", **changes: Any) -> str:
    """The query of this address with some parameters set, or with None removed."""
    kept = [(k, v) for k, v in request.query_params.multi_items() if k not in changes and k != "locale"]
    return f"{path}?{urlencode(kept + [(k, v) for k, v in changes.items() if v is not None], doseq=True)}"


_pages = Environment(
    loader=PackageLoader(__package__, "html"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_pages.filters |= {"readable": readable, "shown": shown, "number": "{:,}".format, "size": size}
_pages.tests["web_url"] = lambda value: isinstance(value, str) and value.startswith(("http://", "https://"))
_pages.globals |= {"stretches": stretches, "crawl_path": crawl_path}


def compile_pages() -> None:
    for name in _pages.list_templates():
        _pages.get_template(name)


def render(request: Request, name: str, /, status_code: int = 200, **values: Any) -> HTMLResponse:
    locale = locale_of(request)
    html = _pages.get_template(f"{name}.html").render(
        locale=locale,
        _=partial(label, locale),
        term=partial(term, locale),
        say=partial(worded, locale),
        here=partial(_with_query, request),
        has_token=bool(request.app.state.service.access.token) if "app" in request.scope else False,
        **values,
    )
    response = HTMLResponse(html.encode(errors="replace"), status_code)
    if request.query_params.get("locale") == locale:
        response.set_cookie(LOCALE_COOKIE, locale, _YEAR_SECONDS)
    return response
