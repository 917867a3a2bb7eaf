"""How names are spelt in the index, so that an abbreviation finds them by its first character.

中央银行 is also filed as 央银行<中, and a definition as 工行=中国工商银行 and the other way round.
"""

from collections.abc import Iterator, Sequence

from crawler.text import Analyser, abbreviations
from crawler.text.scripts import HAN_RUN

DEFINES = "="
_TURNED = "<"
_HEADING_OPENINGS = 5


def name_terms(folded: str, pieces: Sequence[str], analyser: Analyser, heading: bool) -> Iterator[str]:
    for name in abbreviations.names(pieces):
        yield from (_turned(name, at) for at in abbreviations.openings(name))
    for name in HAN_RUN.findall(folded) if heading else ():
        if 3 <= len(name) <= abbreviations.LONGEST_NAME:
            yield from (_turned(name, at) for at in range(min(len(name) - 1, _HEADING_OPENINGS)))
    for short, full in abbreviations.definitions(folded, analyser):
        yield from (short + DEFINES + full, full + DEFINES + short)


def name_in(term: str) -> str:
    rest, _, start = term.partition(_TURNED)
    return start + rest


def _turned(name: str, at: int) -> str:
    return name[at:] + _TURNED + name[:at] if at else name
