"""Tells when a page was decoded with the wrong charset. The text itself is left as it is."""

import re

from w3lib.encoding import html_to_unicode

from crawler.html.page import Page
from crawler.html.strings import has_any

_SAMPLE = 3000
_SEARCHED_BYTES = 300_000
_SEARCHED_RUN = 5000
_GUESSED_BYTES = 500
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_TAG_EDGE = re.compile(rb"[<>]")
# The lead and trail bytes of UTF-8, as Latin-1 and windows-1252 show them.
_TRAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_LEADS, _LONG_LEADS = "ÂÃÐÑÎÏ", "âãäåæçèé"
_UTF8_AS_LATIN = re.compile(f"[{_LEADS}]{_TRAIL}|[{_LONG_LEADS}]{_TRAIL}{{2}}")


def garbling_warning(page: Page, text: str) -> str | None:
    """A warning if `text`, drawn from the page, shows that the wrong charset was used."""
    if text.isascii():
        return None
    sample = text if len(text) <= _SAMPLE else text[: _SAMPLE // 2] + text[-_SAMPLE // 2 :]
    if isinstance(page.body, str):
        if _is_damaged(text, sample):
            return (
                "the text looks garbled, and came already decoded: pass its bytes, with the `encoding` option"
            )
        return None
    likely = None if page.encoding.startswith("utf") else _likelier_charset(page.body, page.encoding)
    if likely is None and not _is_damaged(text, sample):
        return None
    if likely is None and "\ufffd" not in text and page.encoding == "utf-8":
        return "the text looks garbled in the utf-8 source itself, which the `encoding` option cannot mend"
    hint = f" (it looks like {likely})" if likely else ""
    return f"the text looks garbled when read as {page.encoding}{hint}: set the `encoding` option"


def _is_damaged(text: str, sample: str) -> bool:
    replaced = text.count("\ufffd")
    if replaced > 1 and 4 * replaced > len(text) - len(text.encode("ascii", "ignore")):
        return True
    misread = len(_UTF8_AS_LATIN.findall(sample)) if has_any(sample, _LEADS + _LONG_LEADS) else 0
    return misread > 1 and 5 * misread > len(_NON_ASCII.findall(sample))


def _likelier_charset(body: bytes, used: str) -> str | None:
    """Most wrong legacy charsets decode without an error, so only the statistics of the bytes can tell."""
    runs = [run.strip() for run in _TAG_EDGE.split(body[:_SEARCHED_BYTES]) if not run.isascii()]
    runs.sort(key=len, reverse=True)
    words = [word for run in runs[:40] for word in run[:_SEARCHED_RUN].split() if not word.isascii()]
    raw = b" ".join(words)[:_SEARCHED_RUN]
    as_utf8 = _NON_ASCII.findall(raw.decode("utf-8", "replace")[:-1] + raw[-1:].decode("ascii", "ignore"))
    # A few Chinese characters in GBK can be valid UTF-8 by chance; Western letters cannot.
    is_single_byte = used.startswith(("cp12", "cp8", "iso8859", "koi8", "mac"))
    enough = 1 if is_single_byte else 4
    if len(as_utf8) >= enough and 20 * as_utf8.count("\ufffd") <= len(as_utf8):
        return "utf-8"
    # A character cut in two would rule out the right charset.
    end = raw.find(b" ", _GUESSED_BYTES, 3 * _GUESSED_BYTES)
    raw = raw[: end if end > 0 else 3 * _GUESSED_BYTES]
    high = len(raw) - len(raw.decode("ascii", "ignore"))
    # The statistics cannot tell one Latin charset from another, where few letters are outside ASCII.
    if high < 16 or (2 * high < len(raw) and is_single_byte):
        return None
    guess, reading = html_to_unicode(None, raw)
    if end < 0 and len(reading) == len(raw):
        guess, reading = min((guess, reading), html_to_unicode(None, raw[:-1]), key=lambda pair: len(pair[1]))
    shown = set(_NON_ASCII.findall(raw.decode(used, "ignore")))
    return guess if 2 * len(shown & set(reading)) < len(shown) else None
