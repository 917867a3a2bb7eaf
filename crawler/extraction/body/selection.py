"""From the model's scores to the blocks that are kept, with the rules that hold whatever the model says."""

import re

import numpy as np

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES, mask, read_name
from crawler.extraction.body.features import Features
from crawler.extraction.body.model import Verdict
from crawler.extraction.body.outline import ABSENT
from crawler.extraction.body.rows import Array, where
from crawler.extraction.body.teasers import teaser_rows
from crawler.extraction.body.wholes import keep_whole

BOILERPLATE = mask(
    "nav <nav> crumb footer <footer> legal side <aside> pager share advert offer overlay related"
)
_FRAME = mask("<nav> footer <footer> legal")
_HEADER = mask("header <header>")
_FOOTER = mask("footer")
_COMMENTS = mask("comment")
_HIDDEN = mask("hidden")
_MAIN = mask("main <main> content")
_LEGAL = PHRASES.index("legal") + 1
_COUNTER = re.compile(r"counter|(?<![a-z])(?:(?:page)?views|view.?count|visit(?:or)?s|hits)(?![a-z])", re.I)
_COPYRIGHT = re.compile(r"©|copyright\s*(?:©|\(c\)|\d{4})|版权所有|版權所有", re.I)

# In letters.
_SMALL_PAGE = 400  # outside links and boilerplate; the model has seen few pages so small
_ARTICLE = 150  # before comments or a notice, for them to be an appendage
_LONG_TEXT = 1500
_NOTICE = 300
_LINE = 80

_FEW_BLOCKS = 25  # that are not links, on a bare page
_CUT = 0.48  # of the expected F1; one half would be best if the scores were independent
_MANUAL = 0.3
_THREAD = 0.3  # a page less likely than this to be a thread has comments, not replies
FORUM = 0.35  # for a page to be called one
_NO_ARTICLE = 0.2  # the other kinds together; below it the model is sure of an article
_MOST = 0.55  # of a list, a table or a set of like paragraphs, for the rest to be kept too
_LINK = 0.6  # of a block, for it to count as a link
_UNLIKELY = 0.05


class Selection:
    """`kept` marks the content. `confidence` is the F1 that the model expects of its own choice."""

    def __init__(self, layout: Layout, features: Features, verdict: Verdict, headlines: list[int]) -> None:
        self.features = features
        self.kinds = verdict.kinds
        self._is_manual = features.head.is_manual or verdict.kinds["manual"] > _MANUAL
        self._scores = verdict.scores.copy()
        self.headline = headlines[0] if headlines else None
        # A cue on a box that holds the headline, or most of a long text, describes the page and not a part.
        self._apart = ~features.outline.holding(features.anchor)
        wanted = features.outline.totals(self._scores * features.size)
        self._minor = self._apart & (wanted < max(wanted[0] / 2, _SMALL_PAGE))
        if self._is_manual:  # ids are made from titles there, so "see-also" and "privacy" are no cues
            tags = features.outline.tags
            self._minor &= (tags != TAG_CODES["section"]) & (tags > TAG_CODES["h6"])
        self.boilerplate = self._under(BOILERPLATE, self._minor)
        self.barred = self._barred(layout)
        self._is_link = features.link >= _LINK
        is_bare = bool((~self._is_link).sum() < _FEW_BLOCKS)
        if (is_bare or self._is_manual) and not features.head.is_manual and features.outline.cues & _COMMENTS:
            self.barred |= self._closing_comments(layout)
        if is_bare:
            self.barred |= self._counters(layout)
        # The only words on a page are its text, unless they are marked as its headline.
        if len(layout.blocks) > 1 or features.is_heading[0]:
            copies = [place for place in headlines if features.tag[place] == TAG_CODES["h1"]]
            self.barred[headlines[:1] + copies] = True
        self._scores[self.barred] = 0
        self.kept, self.confidence = self._best_cut()

        self._plain = ~self.boilerplate & ~self.barred & ~self._is_link
        self._notices = (features.phrase == _LEGAL) & (features.outline.place != self._plain.argmax())
        self._plain &= ~self._notices
        words = features.size * (1 - features.link) * (self._plain | self.kept)
        self.is_small = is_bare and bool(words.sum() < _SMALL_PAGE)
        self._dropped = self.barred.copy()  # what no rule may bring back
        if self.is_small:
            self._keep_plain()
        if is_bare:
            self._trim_ends()
        self._drop_closing_notice()
        if self.kept.any():
            self._complete()
            is_article = self.kinds["forum"] + self.kinds["navigation"] < 0.5
            keep_whole(layout, features, self.kept, self.barred, self.boilerplate, is_article)
        rows = None
        if not features.head.is_manual and sum(self.kinds.values()) > _NO_ARTICLE:
            own = self.kept | ~(self.boilerplate | self.barred)
            rows = teaser_rows(layout, features, own, self.kinds["forum"] > FORUM)
        self.is_list = rows is not None
        if rows is not None:
            self.kept |= rows

    def has_no_replies(self) -> bool:
        """Whether a doubtful thread is a long text that ends before its comments, which make it look like one."""
        features = self.features
        if self.kinds["forum"] > 0.5 or (features.reach[CUE["forum"]] < ABSENT)[self.kept].any():
            return False
        comments = self._under(_COMMENTS, self._apart)
        before = (features.size * self.kept)[: comments.argmax()].sum()
        return bool(before > _LONG_TEXT and not (self.kept & comments).any())

    def _under(self, cues: int, among: Array) -> Array:
        """The blocks inside those of the boxes `among` that have one of the cues."""
        outline = self.features.outline
        if not outline.cues & cues:
            return np.zeros(len(outline.box), bool)
        return outline.inside((outline.bits & cues != 0) & among)[outline.box]

    def _barred(self, layout: Layout) -> Array:
        """What is hidden, unless the content itself is; comments; footers; requests for JavaScript."""
        features, outline = self.features, self.features.outline
        wanted = self._scores * features.size
        barred = features.reach[CUE["hidden"]] < ABSENT
        if outline.cues & _HIDDEN and (wanted * barred).sum() > 4 * (wanted * ~barred).sum() + _ARTICLE:
            barred = np.zeros(len(barred), bool)
        if outline.cues & _COMMENTS and self.kinds["forum"] < _THREAD and not self._is_manual:
            among = self._apart & (outline.bits & _COMMENTS != 0) & (outline.tags > TAG_CODES["h6"])
            for box in where(among):  # papers have a section of this name too
                among[box] = "discussion" not in layout.boxes[box].name.lower()
            comments = self._under(_COMMENTS, among)
            barred |= comments & ((wanted * ~comments).cumsum() > _ARTICLE)
        for box in where((outline.bits & _FOOTER != 0) & self._minor):
            inside = slice(outline.starts[box], outline.ends[box])
            if "footer" in layout.boxes[box].name.lower() and wanted[inside].sum() < _NOTICE:
                barred[inside] = True
        for place in where((features.reach[CUE["<noscript>"]] < ABSENT) & (features.size < _NOTICE)):
            barred[place] |= "javascript" in layout.blocks[place].text.lower()
        return barred

    def _closing_comments(self, layout: Layout) -> Array:
        """Comments below a text that is short, or so plainly marked up that it passes for a manual."""
        features, outline = self.features, self.features.outline
        among = self._apart & (outline.bits & _COMMENTS != 0) & (outline.tags > TAG_CODES["h6"])
        has_code = (features.tag == TAG_CODES["pre"]).any()
        for box in where(among):
            element, name = layout.boxes[box].element, layout.boxes[box].name
            # In a manual, an id is the title of a section.
            names = element.get("class", "") if has_code else name
            among[box] = bool(read_name("", names)[0] & _COMMENTS) and "discussion" not in name.lower()
        comments = self._under(_COMMENTS, among)
        is_thread = self.kinds["forum"] > FORUM or (features.reach[CUE["forum"]] < ABSENT)[comments].any()
        text = features.size * ~(
            comments | self.boilerplate | self.barred | self._is_link | features.is_heading
        )
        first = comments.argmax()
        closing: Array = comments & (not is_thread and text[:first].sum() > 2 * text[first:].sum())
        return closing

    def _counters(self, layout: Layout) -> Array:
        """Lines that change with no edit: a count of visits, and a closing copyright line."""
        found = np.zeros(len(self.barred), bool)
        for place in where((self.features.size < _LINE) & (self.features.tag > TAG_CODES["pre"])):
            block = layout.blocks[place]
            if place > self.features.anchor and any(map(str.isdigit, block.text)):
                is_alone = self.features.outline.counts[block.box] == 1
                names = f"{block.name} {layout.boxes[block.box].name if is_alone else ''}"
                is_last = place == len(found) - 1
                found[place] = bool(_COUNTER.search(names) or (is_last and _COPYRIGHT.match(block.text)))
        counters: Array = (
            found & (~found & ~self.boilerplate & ~self.features.is_heading & ~self._is_link).any()
        )
        return counters

    def _best_cut(self) -> tuple[Array, float]:
        """The blocks whose scores are high enough to raise the expected F1, and that F1."""
        scores, size = self._scores, self.features.size
        order = np.argsort(-scores)
        hits = (scores * size)[order].cumsum()
        expected = float((2 * hits / (size[order].cumsum() + hits[-1])).max())
        return scores > expected * _CUT, expected

    def _keep_plain(self) -> None:
        """On a small page all plain text is content, or else its links are."""
        plain = self._plain & ~self._under(_HEADER, self._minor)
        marked = (self.features.reach[[CUE["<main>"], CUE["<article>"]]] < ABSENT).any(axis=0)
        if (plain & marked).any():
            plain &= marked
        self.kept &= ~self._under(_FRAME, self._minor) & ~self._notices
        self.kept &= ~(
            self._under(_HEADER, self._minor) & (self.features.outline.place < (self.headline or 0))
        )
        self.kept |= plain
        if not self.kept.any():
            self.kept |= ~self.boilerplate & ~self.barred & ~self._notices

    def _trim_ends(self) -> None:
        """On a bare page the model may take the links and boilerplate around the text for more text."""
        features, place = self.features, self.features.outline.place
        text = where(self.kept & self._plain)
        if len(text):
            outside = (place < text[0]) | (place > text[-1])
            links = outside & (features.link > 0.8) & (features.tag != TAG_CODES["p"])
            if (
                features.size[links & self.kept].sum() < 2 * features.size[text].sum()
                and not features.is_heading[text[-1]]
            ):
                self._drop(links & ~features.is_heading)
            if features.size[self.kept & outside & self.boilerplate].sum() < _NOTICE:
                self._drop(outside & self.boilerplate)

    def _drop_closing_notice(self) -> None:
        """A copyright line is often the last paragraph of a news story, and is marked up like the others."""
        size = self.features.size
        notices = self.kept & self._notices & (size < _NOTICE) & (self._scores < 0.9)
        if notices.any() and sum(self.kinds.values()) < 0.5:
            read = (size * self.kept).cumsum()
            self._drop(notices & (read - size > _ARTICLE) & (read[-1] - read < _NOTICE))

    def _drop(self, blocks: Array) -> None:
        self._dropped |= blocks
        self.kept &= ~blocks

    def _complete(self) -> None:
        """Blocks are scored one by one, but a text with holes in it, or without its headings, reads wrong."""
        features, kept = self.features, self.kept
        outline, size = features.outline, features.size
        first, last = kept.argmax(), len(kept) - 1 - kept[::-1].argmax()
        if self._is_manual:
            self._keep_manual(first, last)
        between = (first <= outline.place) & (outline.place <= last)
        ordinary = ~self.boilerplate & (features.phrase == 0)
        like_kept = outline.by_path(size * kept) > _MOST * outline.by_path(size)
        kept |= between & ((ordinary & like_kept & ~self._is_link) | (features.tag == TAG_CODES["pre"]))

        is_item = (features.tag >= TAG_CODES["td"]) & (features.tag <= TAG_CODES["li"])
        is_item &= outline.counts[outline.box] == 1
        if (is_item & kept).any():
            parent = outline.parents[outline.box]
            holder = np.where(features.tag == TAG_CODES["li"], parent, outline.parents[parent])
            whole = np.bincount(holder, size * kept * is_item) > _MOST * np.bincount(holder, size * is_item)
            kept |= is_item & whole[holder]
        kept &= ~self._dropped

        likely = (ordinary & (self._scores > _UNLIKELY)) | (between & like_kept & ~self._dropped)
        headings = likely & features.is_heading & (outline.place > features.anchor)
        for _ in range(3):  # a heading, and those above it
            kept[:-1] |= headings[:-1] & kept[1:]

    def _keep_manual(self, first: int, last: int) -> None:
        """A manual's page has no teasers or advertisements: all that stands with its text belongs to it."""
        outline = self.features.outline
        inside = outline.blocks_of(outline.around(first, last))
        mains = where(outline.holding(first) & outline.holding(last) & (outline.bits & _MAIN != 0))
        if len(mains):
            inside |= outline.blocks_of(mains[-1]) & (outline.place > self.features.anchor)
        self.kept |= inside & ~(self.boilerplate & (self._scores < 0.2))
