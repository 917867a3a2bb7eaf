"""Stems of words in the scripts that have spaces."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

# The ISO 639-1 codes that Snowball has a stemmer for, less those whose words we cut otherwise.
_STEMMED = frozenset(
    """
    ar ca da de el en es eu fi fr ga hi hu id it lt nl no pt ro ru sr sv tr
    """.split()  # noqa: SIM905
)
_LATIN_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")


def stem_language(lang: str | None) -> str:
    """The language to stem a page in. Western words in a Chinese page are nearly always English."""
    primary = (lang or "").lower().partition("-")[0]
    return primary if primary in _STEMMED else "en"


def stem(word: str, lang: str = "en") -> str:
    """The stem of a folded word. Accents go, since many people search without them."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", word)))
    return _stemmer(lang)(word) or word


@cache
def _stemmer(lang: str) -> Callable[[str], str]:
    from Stemmer import Stemmer

    # Its own cache is not safe among threads.
    stem_word: Callable[[str], str] = Stemmer(lang, 0).stemWord
    return stem_word
