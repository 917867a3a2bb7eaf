"""A text's language and its length in words."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module

from crawler.html import strings

CJK = "\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_CJK_RUN = re.compile(f"[{CJK}]+")
_KANA = re.compile("[\u3041-\u30fa]")
# Dashes, quotes and symbols; not the apostrophe, which stands inside words.
_MARKS = "\xa0-\xa9\xab\xb0\xb6\xb7\xbb\xd7\u2000-\u200a\u2012-\u2018\u201a-\u205e\u2190-\u2bff\ufe0f"
_WIDE_MARKS = "\u3000-\u303f\u30fb\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65\U0001f000-\U0001faff"
_TAG = re.compile(r"[a-z]{2,3}(?![a-z])")
_ISO_CODES = {"iw": "he", "jw": "jv", "wuu": "zh", "yue": "zh", "nb": "no"}
_SAMPLE = 300
_FEW_CHARACTERS = 40


def _kinds() -> bytes:
    kinds = bytearray([strings.LETTER]) * 0x110000
    for kind, ranges in (
        (strings.IGNORED, "!-/:-@[-`{-~\ud800-\udfff"),
        (strings.GAP, f"\t-\r {_MARKS}{_WIDE_MARKS}"),
        (strings.WORD, CJK),
    ):
        for first, last in re.findall("(.)(?:-(.))?", ranges):
            start, end = ord(first), ord(last or first) + 1
            kinds[start:end] = bytes([kind]) * (end - start)
    return bytes(kinds)


_KINDS = _kinds()


def count_words(text: str) -> int:
    """Each Chinese or Japanese character is a word, as word processors count; punctuation is not."""
    return strings.count_words(text, _KINDS)


def find_language(text: str, declared: str = "") -> str | None:
    """The ISO 639 code of the text's language. `declared` counts only when the text is too short to tell."""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[len(text) * third // 3 :][:_SAMPLE] for third in range(3))
    text = strings.squeeze(text)
    wide = len(text) - len(text.encode("latin-1", "ignore"))
    han = sum(map(len, _CJK_RUN.findall(text))) if wide > 0.1 * len(text) else 0
    # Technical Chinese is full of Latin letters, and one character says as much as several of them.
    if han > 0.12 * len(text):
        return "ja" if len(_KANA.findall(text)) > 0.1 * han else "zh"
    code = None
    if len(text) >= _FEW_CHARACTERS or not text.isascii():
        code = _detector()("".join(filter(str.isprintable, text)) if not text.isprintable() else text)
    if (code is None or len(text) < _FEW_CHARACTERS) and (tag := _TAG.match(declared)):
        code = tag[0]
    return _ISO_CODES.get(code, code) if code else None


@cache
def _detector() -> Callable[[str], str | None]:
    try:
        pycld2 = import_module("pycld2")
    except ImportError:  # it has no wheels for some platforms, which get the larger, slower py3langid
        import py3langid

        return lambda text: py3langid.classify(text)[0] if any(map(str.isalpha, text)) else None

    def detect(text: str) -> str | None:
        try:
            code: str = pycld2.detect(text, isPlainText=True, bestEffort=True)[2][0][1].partition("-")[0]
        except pycld2.error:  # a code point that Unicode reserves
            return None
        return None if code in ("un", "xx") else code

    return detect
