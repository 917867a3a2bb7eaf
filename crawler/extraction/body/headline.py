"""Where the headline stands among the blocks."""

import re
from functools import lru_cache

from crawler.extraction.body.blocks import CELLS, Layout
from crawler.html.visibility import HEADINGS

NOT_WORD = re.compile(r"[\W_]+")


@lru_cache(maxsize=256)
def key(text: str) -> str:
    """What two spellings of one title have in common."""
    return NOT_WORD.sub("", text).casefold()


def find_headline(layout: Layout, headline: str | None) -> list[int]:
    """The blocks that say the headline and nothing else, the likeliest first."""
    wanted = key(headline or "")
    if not headline or not wanted:
        return []
    shortest, longest = len(wanted), len(headline) + 8
    probe = max(NOT_WORD.split(headline), key=len).casefold()
    found = [
        (layout.boxes[block.box].tag, block.linked > 0, place)
        for place, block in enumerate(layout.blocks)
        if shortest <= len(block.text) <= longest
        and probe in block.text.casefold()
        and key(block.text) == wanted
    ]
    found.sort(key=_rank)
    return [place for _, _, place in found]


def _rank(match: tuple[str, bool, int]) -> tuple[bool, ...]:
    tag, is_linked, _ = match
    return tag != "h1", tag not in HEADINGS, is_linked, tag in CELLS
