"""From the model's scores to the blocks that are kept, with the rules that hold whatever the model says."""

import numpy as np

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES, mask
from crawler.extraction.body.features import Features
from crawler.extraction.body.model import Verdict
from crawler.extraction.body.outline import ABSENT, Array

FURNITURE = mask(
    "nav <nav> crumb footer <footer> legal side <aside> pager share advert offer overlay related"
)
_FRAME = mask("<nav> footer <footer> legal")
_HEADER = mask("header <header>")
_COMMENTS = mask("comment")
_MAIN = mask("main <main> content")
_LEGAL = PHRASES.index("legal") + 1
_SMALL_PAGE = 400  # letters outside links and furniture; the model has seen no page so bare
_FEW_BLOCKS = 25
_ARTICLE = 150  # letters before a comment section, for it to be one
_CUT = 0.48  # of the expected F1; one half would be best if the scores were independent
_MANUAL = 0.3
_THREAD = 0.3  # a page less likely than this to be a thread has comments, not replies
_MOST = 0.55  # of a list, a table or a set of like paragraphs, for the rest to be kept too
_LINK = 0.6  # of a block, for it to count as a link
_NOTICE = 300  # letters
_UNLIKELY = 0.05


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
        self.barred[
            [at for at in headlines if at == self.headline or features.tag[at] == TAG_CODES["h1"]]
        ] = True
        self.scores[self.barred] = 0
        self.kept, self.confidence = self._best_cut()
        self.plain = ~self.furniture & ~self.barred & (features.link < _LINK) & (features.phrase != _LEGAL)
        words = features.size * (1 - features.link) * (self.plain | self.kept)
        self.is_small = bool(words.sum() < _SMALL_PAGE and (features.link < _LINK).sum() < _FEW_BLOCKS)
        if self.is_small:
            self._keep_plain()
        if self.kept.any():
            self._drop_closing_notice()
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
        if self.kinds["forum"] < _THREAD:
            comments = self._under(_COMMENTS, self._apart)
            barred |= comments & ((wanted * ~comments).cumsum() > _ARTICLE)
        for place in np.flatnonzero((features.reach[CUE["<noscript>"]] < ABSENT) & (features.size < 300)):
            barred[place] |= "javascript" in layout.blocks[place].text.lower()
        return barred

    def _best_cut(self) -> tuple[Array, float]:
        """The blocks whose scores are high enough to raise the expected F1, and that F1."""
        scores, size = self.scores, self.features.size
        order = np.argsort(-scores)
        hits = (scores * size)[order].cumsum()
        expected = float((2 * hits / (size[order].cumsum() + hits[-1])).max())
        return scores > expected * _CUT, expected

    def _drop_closing_notice(self) -> None:
        """A copyright line is often the last paragraph of a news story, and is marked up like the others."""
        features = self.features
        notices = self.kept & (features.phrase == _LEGAL) & (features.size < _NOTICE)
        if notices.any() and sum(self.kinds.values()) < 0.5:
            read = (features.size * self.kept).cumsum()
            self.barred |= (
                notices
                & (read - features.size > _ARTICLE)
                & (read[-1] - read < _NOTICE)
                & (self.scores < 0.9)
            )
            self.kept &= ~self.barred

    def _complete(self) -> None:
        """Blocks are scored one by one, but a text with holes in it, or without its headings, reads wrong."""
        features, kept = self.features, self.kept
        outline, size = features.outline, features.size
        first, last = np.flatnonzero(kept)[[0, -1]]
        if self.kinds["manual"] > _MANUAL:
            self._keep_manual(first, last)
        between = (first <= outline.place) & (outline.place <= last) & ~self.barred
        allowed = ~self.barred & ~self.furniture & (features.phrase == 0)
        like_kept = outline.by_path(size * kept) > _MOST * outline.by_path(size)
        kept |= between & (
            (allowed & like_kept & (features.link < _LINK)) | (features.tag == TAG_CODES["pre"])
        )

        is_item = (features.tag >= TAG_CODES["td"]) & (features.tag <= TAG_CODES["li"])
        is_item &= outline.counts[outline.box] == 1
        if (is_item & kept).any():
            parent = outline.parents[outline.box]
            holder = np.where(features.tag == TAG_CODES["li"], parent, outline.parents[parent])
            whole = np.bincount(holder, size * kept * is_item) > _MOST * np.bincount(holder, size * is_item)
            kept |= ~self.barred & is_item & whole[holder]

        headings = (
            allowed & features.is_heading & (outline.place > features.anchor) & (self.scores > _UNLIKELY)
        )
        for _ in range(2):  # a heading, and the one above it
            kept[:-1] |= headings[:-1] & kept[1:]

    def _keep_manual(self, first: int, last: int) -> None:
        """A manual's page has no teasers or advertisements: all that stands with its text belongs to it."""
        features = self.features
        outline = features.outline
        around = outline.around(first, last)
        inside = outline.blocks_of(around)
        holders = np.flatnonzero(outline.holding(first) & outline.holding(last) & (outline.bits & _MAIN != 0))
        if len(holders):
            inside |= outline.blocks_of(holders[-1]) & (outline.place > features.anchor)
        self.kept |= inside & ~self.barred & ~(self.furniture & (self.scores < 0.2))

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
