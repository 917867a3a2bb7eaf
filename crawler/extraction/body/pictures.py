"""Which of the images and players that stand on lines of their own belong to the content."""

import numpy as np

from crawler.extraction.body.blocks import Block, Layout
from crawler.extraction.body.cues import mask
from crawler.extraction.body.rows import where
from crawler.extraction.body.selection import BOILERPLATE, Selection

_ELSEWHERE = BOILERPLATE | mask("author signature hidden")
_LEAD = 8  # blocks between the headline and the text: bylines, captions and share buttons


def chosen_pictures(layout: Layout, selection: Selection) -> list[tuple[int, Block]]:
    """Those from the headline to the end of the text, in the box around both."""
    features = selection.features
    outline = features.outline
    places = where(selection.kept)
    if selection.headline is not None and (not places or 0 < places[0] - selection.headline <= _LEAD):
        places.insert(0, selection.headline)
    if not places:
        return []
    first, last = places[0], places[-1]
    nearby = [picture for picture in layout.pictures if first <= picture[0] <= last + 1]
    if not nearby:
        return []
    around = outline.around(first, last)
    if first == last:
        around = int(outline.parents[around])
    numbers = np.arange(len(outline.parents))
    inside = outline.inside(numbers == around)
    inside &= ~outline.inside((outline.bits & _ELSEWHERE != 0) & (numbers > around))
    # A picture goes with the text nearest to it, so a teaser's picture is dropped with its link.
    nearest = outline.highest(numbers * (outline.counts > 0)).astype(int)
    dropped_links = outline.totals(features.size * features.link * ~selection.kept)
    inside &= (2 * dropped_links <= features.totals[0])[nearest] | (nearest == around)
    return [picture for picture in nearby if inside[picture[1].box]]
