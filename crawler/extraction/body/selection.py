"""From the model's scores to the blocks that are kept, with the rules that hold whatever the model says."""

import numpy as np

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES, mask
from crawler.extraction.body.features import Features
from crawler.extraction.body.model import Verdict
from crawler.extraction.body.outline import ABSENT, Array, shifted

FURNITURE = mask(
    "nav <nav> crumb footer <footer> legal side <aside> pager share advert offer overlay related"
)
_FRAME = mask("<nav> footer <footer> legal")
_HEADER = mask("header <header>")
_COMMENTS = mask("comment")
_LEGAL = PHRASES.index("legal") + 1
_SMALL_PAGE = 400  # letters outside links and furniture; the model has seen no page so bare
_FEW_BLOCKS = 25
_ARTICLE = 150  # letters before a comment section, for it to be one


class Selection:
    """`kept` marks the content. `confidence` is the F1 that the model expects of its own choice."""

    def __init__(self, layout: Layout, features: Features, verdict: Verdict, headlines: list[int]) -> None:
        self.features = features
        self.kinds = verdict.kinds
        self.scores = verdict.scores.copy()
        self.headline = headlines[0] if headlines else None
        # A cue on a box that holds the headline, or most of a long text, describes the page and not a part.
        self._apart = ~features.outline.holding(features.anchor)
        wanted = features.outline.totals(self.scores * features.size)
        self._minor = self._apart & (wanted < max(wanted[0] / 2, _SMALL_PAGE))
        self.furniture = self._under(FURNITURE, self._minor)
        self.barred = self._barred(layout)
        self.barred[[at for at in headlines if at == self.headline or features.tag[at] == 0]] = True
        self.scores[self.barred] = 0
        self.kept, self.confidence = self._best_cut()
        self.plain = ~self.furniture & ~self.barred & (features.link < 0.6) & (features.phrase != _LEGAL)
        words = features.size * (1 - features.link) * (self.plain | self.kept)
        self.is_small = bool(words.sum() < _SMALL_PAGE and (features.link < 0.6).sum() < _FEW_BLOCKS)
        self._complete()

    def _under(self, cues: int, among: Array) -> Array:
        """The blocks inside those of the boxes `among` that have one of the cues."""
        outline = self.features.outline
        return outline.inherit((outline.bits & cues != 0) & among, np.logical_or)[outline.box]

    def _barred(self, layout: Layout) -> Array:
        """What is hidden, unless the content itself is; comments on an article; requests for JavaScript."""
        features = self.features
        wanted = self.scores * features.size
        barred: Array = features.reach[CUE["hidden"]] < ABSENT
        if (wanted * barred).sum() > 4 * (wanted * ~barred).sum() + _ARTICLE:
            barred = np.zeros_like(barred)
        if self.kinds["forum"] < 0.25:
            comments = self._under(_COMMENTS, self._apart)
            barred |= comments & ((wanted * ~comments).cumsum() > _ARTICLE)
        for place in np.flatnonzero((features.reach[CUE["<noscript>"]] < ABSENT) & (features.size < 300)):
            barred[place] |= "javascript" in layout.blocks[place].text.lower()
        return barred

    def _best_cut(self) -> tuple[Array, float]:
        """The threshold that gives the highest expected F1 is half of that F1."""
        scores, size = self.scores, self.features.size
        order = np.argsort(-scores)
        hits = (scores * size)[order].cumsum()
        expected = float((2 * hits / (size[order].cumsum() + hits[-1])).max())
        return scores > expected * CUT, expected

    def _complete(self) -> None:
        """Blocks are scored one by one, but a text with holes in it, or without its headings, reads wrong."""
        features, kept = self.features, self.kept
        outline, size = features.outline, features.size
        if self.is_small:
            self._keep_plain()
        if not kept.any():
            return
        first, last = np.flatnonzero(kept)[[0, -1]]
        inside = (first <= outline.place) & (outline.place <= last)
        if self.kinds["manual"] > MANUAL:
            kept |= (
                outline.blocks_of(outline.around(first, last))
                & ~self.barred
                & (self.scores > MLOW)
                & ~(self.furniture & (self.scores < 0.2))
            )
        shares = outline.by_path(size * kept) / outline.by_path(size)
        allowed = ~self.barred & ~self.furniture & (features.phrase == 0)
        kept |= allowed & inside & (shares > SHARE) & (features.link < 0.6)
        kept |= ~self.barred & inside & (features.tag == TAG_CODES["pre"])
        # A list or a table is kept whole or, if little of it is wanted, as the model left it.
        parent = outline.parents[outline.box]
        holder = np.where(features.tag == TAG_CODES["li"], parent, outline.parents[parent])
        is_item = (features.tag >= TAG_CODES["td"]) & (features.tag <= TAG_CODES["li"])
        is_item &= outline.counts[outline.box] == 1
        whole = np.bincount(holder, size * kept * is_item) > WHOLE * np.bincount(holder, size * is_item)
        kept |= ~self.barred & is_item & whole[holder]
        for _ in range(2):
            kept |= (
                allowed
                & features.is_heading
                & (shifted(kept, 1) > 0)
                & (outline.place > features.anchor)
                & (self.scores > HLOW)
            )

    def _keep_plain(self) -> None:
        """On a bare page all plain text is content, or else its links are."""
        features = self.features
        plain = self.plain & ~self._under(_HEADER, self._minor)
        marked = (features.reach[[CUE["<main>"], CUE["<article>"]]] < ABSENT).any(axis=0)
        if (plain & marked).any():
            plain &= marked
        self.kept &= ~self._under(_FRAME, self._minor) & (features.phrase != _LEGAL)
        self.kept |= plain
        if not self.kept.any():
            self.kept |= ~self.furniture & ~self.barred & (features.phrase != _LEGAL)


CUT, MANUAL, MLOW, SHARE, WHOLE, HLOW = 0.5, 0.5, 0.0, 0.7, 0.6, 0.05
