"""What the model is told about each block before anything is scored. A row is a feature."""

import numpy as np

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.characters import COMMA, STOP
from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES, count_link_words, read_name, read_phrase
from crawler.extraction.body.head import Head
from crawler.extraction.body.letters import Letters
from crawler.extraction.body.outline import ABSENT, Outline, running
from crawler.extraction.body.rows import Array, Rows
from crawler.extraction.body.surroundings import (
    ancestors,
    look_alikes,
    neighbours,
    position,
    rings,
    since_opening,
)

_OWN_CUES = [CUE[name] for name in ("meta", "author", "title", "control", "caption", "summary", "tags")]
_PAGE_CUES = np.array(
    [CUE[name] for name in ("forum", "reply", "comment", "product", "card", "manual", "<article>", "<main>")]
)
_ELLIPSES = ("...", "…", "…]", "...]", " more", " More", "»", "→")


class Features:
    """`rows` holds the features; the other attributes are the measures that later steps use again.

    `link` is the share of a block that is in links. `sums` are the running sums of size, linked size and prose,
    and `totals` the same three for each box. `anchor` is the headline's block, or else the highest heading's.
    """

    def __init__(self, layout: Layout, headlines: list[int], headline: str, head: Head) -> None:
        self.head = head
        self.hints = (*head.hints, *count_link_words(layout.hrefs))
        texts = [block.text for block in layout.blocks]
        self.outline = outline = Outline(layout)
        self.letters = letters = Letters(texts)
        self.size = size = letters.size
        self.tag = outline.tags[outline.box]
        self.is_heading = self.tag <= TAG_CODES["h6"]
        self.anchor = headlines[0] if headlines else int(self.tag.argmin())
        self.phrase = np.array(list(map(read_phrase, texts)), np.int64)
        self.link, self.prose, emphasis = _shares(layout.blocks, letters)
        self.measures = (size, size * self.link, self.prose)
        self.sums = np.array(list(map(running, self.measures)))
        self.totals = self.sums.take(outline.ends, axis=1) - self.sums.take(outline.starts, axis=1)
        firsts: dict[str, int] = {}
        self.first_copy = np.array([firsts.setdefault(text, at) for at, text in enumerate(texts)], np.int64)
        self.pictures = np.bincount([place for place, _ in layout.pictures], minlength=len(texts) + 1)

        described = np.array([len(text) > 24 and text[:24] in head.description for text in texts])
        self.reach = self._reach(described)
        self.ring, self.inner_ring, around_headline = rings(self)
        self.repeats, alike = look_alikes(self)
        parts = (
            _own(self, layout.blocks, emphasis.data, described.data, headline),
            self.reach,
            position(self),
            since_opening(self),
            around_headline,
            [[text.endswith(_ELLIPSES) for text in texts]],
            neighbours(self),
            ancestors(self),
            alike,
            self._of_page(len(headlines))[:, None].repeat(len(texts), axis=1),
        )
        self.rows = np.empty((sum(map(len, parts)), len(texts)), np.float32)
        np.concatenate(parts, out=self.rows)

    def _reach(self, described: Array) -> Array:
        outline = self.outline
        bits = outline.bits.copy()
        bits[outline.boxes_around(self.anchor, self.anchor)] |= 1 << CUE["headline"]
        opening = int((described * self.size).argmax())
        if described[opening]:
            bits[outline.boxes_around(opening, opening)] |= 1 << CUE["description"]
        return outline.cue_reach(bits, self.totals[0] / self.totals[0, 0])

    def _of_page(self, headlines: int) -> Array:
        size, linked, prose = self.totals[:, 0].tolist()
        cued = ((self.reach[_PAGE_CUES] < ABSENT) * self.size).sum(axis=1) / size
        code, forum = self.tag.tolist().count(TAG_CODES["pre"]), self.phrase.tolist().count(len(PHRASES))
        return np.array([headlines, prose, linked / size, code, forum, *cued.tolist()], np.float32)


def _shares(blocks: Array, letters: Letters) -> Array:
    """Each block's share in links, its amount of prose, and its share in bold or italics."""
    table: Array = np.empty((3, len(blocks)))
    cells, size, counts, lengths = table.data, letters.size.data, letters.counts.data, letters.lengths.data
    comma, stop = COMMA, STOP
    for at in range(len(blocks)):
        linked, emphasised = blocks[at].linked, blocks[at].emphasised
        cells[0, at] = link = min(linked / lengths[at], 1.0)
        cells[1, at] = max(size[at] * (1 - link) - 40, 0.0) * (
            1 if counts[at, stop] + counts[at, comma] else 0.3
        )
        cells[2, at] = min(emphasised / lengths[at], 1.0)
    return table


def _own(features: Array, blocks: Array, emphasis: Array, described: Array, headline: str) -> Array:
    """What a block is like in itself."""
    letters, size, link, prose = features.letters, features.size.data, features.link.data, features.prose.data
    tag, phrase, first_copy = features.tag.data, features.phrase.data, features.first_copy.data
    counts, sampled = letters.counts.data, letters.sampled.data
    opening, closing = letters.opening.data, letters.closing.data
    in_headline, in_description = (
        letters.overlap(headline).data,
        letters.overlap(features.head.description).data,
    )
    copies: Array = np.bincount(features.first_copy).data
    pictures, box_cues = features.pictures.data, features.outline.bits[features.outline.box].data
    paragraph, comma, stop, phrases = TAG_CODES["p"], COMMA, STOP, len(PHRASES)
    rows = Rows(len(blocks))
    for at in range(len(blocks)):
        rows.put(size[at])
        rows.put(link[at])
        rows.put(emphasis[at])
        rows.put(prose[at])
        rows.put(tag[at])
        rows.put(tag[at] == paragraph)
        for kind in range(stop + 1):
            rows.put(counts[at, kind] / sampled[at])
        rows.put(counts[at, comma])
        rows.put(counts[at, stop])
        rows.put(opening[at])
        rows.put(closing[at])
        for kind in range(1, phrases + 1):
            rows.put(phrase[at] == kind)
        rows.put(copies[first_copy[at]])
        rows.put(at - first_copy[at])
        rows.put(in_headline[at])
        rows.put(in_description[at])
        rows.put(described[at])
        name = blocks[at].name
        cues = read_name("", name)[0] if name else 0
        for cue in _OWN_CUES:
            rows.put((cues | box_cues[at]) >> cue & 1)
        rows.put(pictures[at])
    return rows.matrix()
