"""A text's language and its length in words."""

import re
from functools import cache
from typing import Any

from crawler.html import strings

CJK = "\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_CJK_RUN = re.compile(f"[{CJK}]+")
_KANA = re.compile("[\u3041-\u30fa]")
# Dashes, quotes and symbols; not the apostrophe, which stands inside words.
_MARKS = "\xa0-\xa9\xab\xb0\xb6\xb7\xbb\xd7\u2000-\u200a\u2012-\u2018\u201a-\u205e\u2190-\u2bff\ufe0f"
_WIDE_MARKS = "\u3000-\u303f\u30fb\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65\U0001f000-\U0001faff"
_TAG = re.compile(r"[a-z]{2,3}(?![a-z])")
_ISO_CODES = {"wuu": "zh", "yue": "zh", "nb": "no"}
# Words that are frequent in one language and rare in its neighbours.
_COMMON_WORDS = {
    "en": frozenset("the and with that this from are you your which have has not it be by or".split()),  # noqa: SIM905
    "de": frozenset("und das ist nicht mit von ein eine auf für sich auch dem zu wird".split()),  # noqa: SIM905
    "fr": frozenset("et une est dans pour sur pas avec sont du au aux qui à".split()),  # noqa: SIM905
}
_COMMON = 0.06  # of the words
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
        code = _detect(text, declared)
    if (code is None or len(text) < _FEW_CHARACTERS) and (tag := _TAG.match(declared)):
        code = tag[0]
    return _ISO_CODES.get(code, code) if code else None


def _detect(text: str, declared: str) -> str | None:
    """The detector costs a tenth of a page's time, which is spared where the commonest words settle it."""
    words = text.lower().split()
    for code in ("en", declared[:2]):
        common = sum(map(_COMMON_WORDS.get(code, frozenset()).__contains__, words))
        # A list of names has few such words, and misleads the detector.
        if common > max(_COMMON * len(words) / (3 if declared.startswith(code) else 1), 1):
            return code
    if not any(map(str.isalpha, text)):
        return None
    return str(_detector().classify(text)[0])


@cache
def _detector() -> Any:
    import numpy as np
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    class Sparse(LanguageIdentifier):  # type: ignore[misc]
        def nb_classprobs(self, fv: Any) -> Any:
            """The library's dense product goes to BLAS, whose threads spin on every core for milliseconds."""
            seen = fv.nonzero()[0]
            return np.einsum("i,ij->j", fv[seen].astype(np.float32), self.nb_ptc[seen]) + self.nb_pc

    load = getattr(Sparse, "from_model_file", None) or Sparse.from_pickled_model  # renamed in 0.4
    return load(MODEL_FILE)
