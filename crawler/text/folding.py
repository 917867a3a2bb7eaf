"""One spelling for text that readers take as the same."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from crawler.text.scripts import has_han

# Soft hyphens, zero-width spaces and the like, which sit inside words unseen.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_COMMONEST_WIDE = tuple(zip("，：；（）！？\u3000\xa0", ",:;()!?  ", strict=True))
# Lone surrogates cannot be handed to a library as UTF-8.
_UNENCODABLE = re.compile("[\x00\ud800-\udfff]")


def fold(text: str) -> str:
    """`text` in half width, lower case and simplified characters. Its length may change."""
    if text.isascii():
        return text.lower()
    # Normalising is quick only where there is nothing to do. So do the commonest by hand, and let any
    # other character slow down just its own sentence.
    for wide, narrow in _COMMONEST_WIDE:
        text = text.replace(wide, narrow)
    sentences = _INVISIBLE.sub("", text).split("。")
    return simplify("。".join([unicodedata.normalize("NFKC", sentence) for sentence in sentences]).casefold())


def fold_aligned(text: str) -> str:
    """Like `fold`, but each character keeps its offset: the few that would grow stay as they are."""
    if text.isascii():
        return text.lower()
    return simplify(text.translate(_ONE_FOR_ONE))


def simplify(text: str) -> str:
    """Traditional characters as simplified ones, offset for offset."""
    text = _UNENCODABLE.sub(" ", text)
    return _converter()(text) if has_han(text) else text


class _OneForOne(dict[int, int]):
    def __missing__(self, code: int) -> int:
        folded = unicodedata.normalize("NFKC", chr(code)).casefold()
        self[code] = ord(folded) if len(folded) == 1 else code
        return self[code]


_ONE_FOR_ONE = _OneForOne()


@cache
def _converter() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s", include_tofu_risk_dictionaries=False).convert
