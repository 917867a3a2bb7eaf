"""A page that is nothing but rows which each lead to another page. The model takes a bare one for a manual."""

import re

import numpy as np

from crawler.extraction.body.blocks import FLAGS, LINK_SHIFT, Layout
from crawler.extraction.body.cues import TAG_CODES
from crawler.extraction.body.features import Features
from crawler.extraction.body.rows import Array, where

_MOST_BLOCKS = 200  # the model knows longer pages well
_FEWEST_ROWS = 3
_ROW_BLOCKS = 6
_ROW_LETTERS = 350
_TITLE = 0.2  # of a paragraph
_AROUND = 0.35  # of the rows' text, for an introduction and a pager
_MEMBER = re.compile(r"/u/|user|member|profile|uid=|/people/|/author|/@")


def teaser_rows(layout: Layout, features: Features, own: Array, titled: bool) -> Array | None:
    """The blocks of the rows, if the blocks in `own` are little else. `titled` rows open with a heading."""
    if len(own) > _MOST_BLOCKS:
        return None
    size, place = features.size * own, features.outline.place
    groups: dict[int, dict[str, int]] = {}
    # A paragraph of prose may open with a link too.
    linked = features.link > np.where(features.tag == TAG_CODES["p"], _TITLE, 0)
    for at in where(own & linked & (features.is_heading | (not titled))):
        if href := _opening_link(layout, at):
            groups.setdefault(features.outline.path[at], {}).setdefault(href, at)
    for group in groups.values():
        leads = list(group.values())
        if len(leads) < _FEWEST_ROWS or (height := np.diff(leads).max()) > _ROW_BLOCKS:
            continue
        # A title opens its row, and "Read more" closes it.
        start = leads[0] if len({layout.blocks[at].text for at in leads}) > 1 else leads[0] - height + 1
        rows = own & (place >= start) & (place < start + leads[-1] - leads[0] + height)
        listed, plain = size[rows].sum(), size * (1 - features.link)
        # Rows of nothing but links may be the menu of a page with little text.
        has_teasers = 3 * len(leads) < plain[rows].sum() and listed < _ROW_LETTERS * len(leads)
        if has_teasers and plain[~rows].sum() < _AROUND * listed:
            return rows
    return None


def _opening_link(layout: Layout, at: int) -> str | None:
    """The page that the block's first words lead to, unless it is a person's."""
    block = layout.blocks[at]
    for run in range(block.start, block.end):
        if any(map(str.isalpha, layout.runs[run])):
            if layout.styles[run] <= FLAGS:
                return None
            href = layout.elements[layout.styles[run] >> LINK_SHIFT].get("href", "").partition("#")[0]
            return None if _MEMBER.search(href) or href.startswith(("javascript:", "mailto:")) else href
    return None
