"""The console's words. The English ones stand in the pages, and `zh.toml` has the Chinese for each."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from starlette.requests import Request

LOCALES = ("en", "zh")
LOCALE_COOKIE = "siftnet_locale"


@cache
def table(locale: str) -> dict[str, Any]:
    """`labels` translates the pages' words; `terms` names the library's codes, such as a state or an outcome."""
    return tomllib.loads((Path(__file__).parent / f"{locale}.toml").read_text("utf-8"))


def locale_of(request: Request) -> str:
    # Browsers list their languages best first.
    offered = [part.strip()[:2].lower() for part in request.headers.get("accept-language", "").split(",")]
    wishes = [request.query_params.get("locale"), request.cookies.get(LOCALE_COOKIE), *offered]
    return next((wish for wish in wishes if wish and wish in LOCALES), LOCALES[0])


def label(locale: str, english: str, **values: Any) -> str:
    """An English label may give its singular first, as in `{n} page|{n} pages`."""
    forms: list[str] = table(locale).get("labels", {}).get(english, english).split("|")
    shown = {name: f"{value:,}" if isinstance(value, int) else value for name, value in values.items()}
    return forms[0 if values.get("n") == 1 else -1].format(**shown)


def term(locale: str, code: str) -> str:
    if code.startswith("http_"):
        return f"HTTP {code[5:]}"
    return str(table(locale)["terms"].get(code) or code.replace("_", " ").capitalize())
