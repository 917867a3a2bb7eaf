"""Text as people save it: its bytes, and TOML with a hint at the usual slips."""

import re
import tomllib
from typing import Any

from w3lib.encoding import read_bom

from crawler.errors import BadInputError


def decode(data: bytes) -> str:
    """UTF-8, or what a byte order mark says. Nothing is guessed: a few words of GBK pass for Hebrew or Russian."""
    try:
        return data.decode(read_bom(data)[0] or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise BadInputError("not UTF-8: save it as UTF-8") from None


def parse_toml(text: str, *, may_quote: bool) -> dict[str, Any]:
    """Quoting the line shows what an editor does not, such as a no-break space, but also any secret on it."""
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except RecursionError:
        raise BadInputError("nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1]
        quoted = f" in {line[:80]!r}" if may_quote and place else ""
        raise BadInputError(f"not valid TOML: {error}{quoted}{_hint(str(error), line)}") from None


def _hint(error: str, line: str) -> str:
    if "Unescaped" in error or "Invalid hex" in error:
        return "; put text that has backslashes in 'single quotes'"
    if any(quote in line for quote in "“”‘’"):
        return "; use straight quotes, not curly ones"
    if any(space in line for space in "\u00a0\u3000"):
        return "; the line has a no-break or full-width space"
    if key := re.match(r"""\s*\[*(?:[\w-]+\.)*([\w-]*[^\W\x00-\x7f][\w-]*)\s*[=.\]]""", line) or re.search(
        r"[{,]\s*([\w-]*[^\W\x00-\x7f][\w-]*)\s*=", line
    ):
        return f'; put a key that is not plain ASCII in quotes, as in "{key[1]}"'
    if "Invalid value" in error:
        return "; text needs quotes, and true and false are written in lower case"
    return ""
