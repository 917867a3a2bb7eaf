"""The library's messages in the console's words: without command-line flags, and in the reader's language.

They are stored, and raised, as English text. So `messages.toml` knows them by that text, with `{}` where it varies.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from starlette.requests import Request

from crawler.web.console.labels import LOCALES, table

LOCALE_HEADER = "Siftnet-Locale"
"""The console's script sends it. A program does not, and gets the library's own words."""
_LONGEST = 1000
_DEEPEST = 4
_CODE = re.compile(r"\{(\d):code\}")


class Message(NamedTuple):
    text: str
    pattern: re.Pattern[str]
    wordings: dict[str, str]
    """By locale. `{0}` is the first blank, and `{0:code}` is one that holds an option's name or a term."""


@cache
def messages() -> list[Message]:
    """Those that spell out the most come first."""
    found = []
    for text, given in tomllib.loads((Path(__file__).parent / "messages.toml").read_text("utf-8")).items():
        pieces = text.split("{}")
        english = "".join(f"{piece}{{{n}}}" for n, piece in enumerate(pieces[:-1])) + pieces[-1]
        wordings = {"en": english} | ({"zh": given} if isinstance(given, str) else given)
        # An atomic group keeps its first fit, so no text takes long to refuse.
        inner = "".join(f"(?>(.*?){re.escape(piece)})" for piece in pieces[1:-1])
        last = f"(.*){re.escape(pieces[-1])}" if pieces[1:] else ""
        first = r"(?=\d+ \w+$)" if re.fullmatch(r"{} \w+", text) else re.escape(pieces[0])  # a count
        found.append(Message(text, re.compile(first + inner + last), wordings))
    return sorted(found, key=lambda message: -len(message.text.replace("{}", "")))


def worded(locale: str, text: str) -> str:
    """One that is not known stays as it is. Only the library's own first word is ever capitalised."""
    return _worded(locale, text, 0)


def _worded(locale: str, text: str, depth: int) -> str:
    for message in messages() if len(text) <= _LONGEST and depth <= _DEEPEST else ():
        if found := message.pattern.fullmatch(text):
            wording, pieces = message.wordings[locale], message.text.split("{}")
            # What stands in quotes was typed by someone. Anything else may be a message of its own.
            blanks = [
                blank if before.endswith("'") else _worded(locale, blank, depth + 1)
                for before, blank in zip(pieces, found.groups(), strict=False)
            ]
            for number in map(int, _CODE.findall(wording)):
                blanks[number] = table(locale)["codes"].get(found[number + 1], found[number + 1])
            if not depth and re.match(r"(?!robots|topic|follow|keep)[a-z]", wording):
                wording = wording[0].upper() + wording[1:]
            return _CODE.sub(r"{\1}", wording).format(*blanks)
    return text


def worded_for(request: Request, text: str) -> str:
    locale = request.headers.get(LOCALE_HEADER)
    return worded(locale, text) if locale and locale in LOCALES else text
