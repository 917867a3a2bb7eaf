"""What the model is told about each block before anything is scored. A row is a feature."""

import numpy as np

from crawler.extraction.body.blocks import Block, Layout
from crawler.extraction.body.characters import COMMA, STOP, WEIGHTS
from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES, count_link_words, read_name, read_phrase
from crawler.extraction.body.head import Head
from crawler.extraction.body.letters import Letters
from crawler.extraction.body.outline import ABSENT, Outline
from crawler.extraction.body.rows import Rows
from crawler.extraction.body.surroundings import (
    ancestors,
    look_alikes,
    neighbours,
    position,
    rings,
    since_opening,
)

_OWN_CUES = [CUE[name] for name in ("meta", "author", "title", "control", "caption", "summary", "tags")]
_PAGE_CUES = [CUE[name] for name in "forum reply comment product card manual <article> <main>".split()]  # noqa: SIM905
_KINDS, _COMMA, _STOP, _ABSENT = len(WEIGHTS), COMMA, STOP, ABSENT  # C numbers when compiled
_MOST_ROWS = 256
_ELLIPSES = ("...", "…", "…]", "...]", " more", " More", "»", "→")


class Features:
    """`rows` holds the features; the other attributes are the measures that later steps use again.

    `link` is the share of a block that is in links. `sums` are the running sums of size, linked size and prose,
    and `totals` the same three for each box. `anchor` is the headline's block, or else the highest heading's.
    """

    def __init__(self, layout: Layout, headlines: list[int], headline: str, head: Head) -> None:
        self.head = head
        self.hints = (*head.hints, *count_link_words(layout.hrefs))
        self.outline = outline = Outline(layout)
        blocks = layout.blocks
        texts = [block.text for block in blocks]
        self.letters = Letters(texts)
        self.size = self.letters.size
        self.tag = outline.tags[outline.box]
        self.is_heading = self.tag <= TAG_CODES["h6"]
        self.anchor = headlines[0] if headlines else int(self.tag.argmin())
        rows = Rows(len(texts), _MOST_ROWS)
        self._read_texts(rows, texts, layout.pictures)
        self._measure(rows, blocks)
        self._reach(rows, self._own(rows, blocks, headline))
        position(self, rows)
        since_opening(self, rows)
        self.ring, self.inner_ring = rings(self, rows)
        for at in range(len(texts)):
            rows.begin(at)
            rows.put(texts[at].endswith(_ELLIPSES))
        neighbours(self, rows)
        ancestors(self, rows)
        self.repeats = look_alikes(self, rows)
        self._of_page(rows, len(headlines))
        self.rows = rows.matrix()

    def _read_texts(self, rows: Rows, texts: list[str], pictures: list[tuple[int, Block]]) -> None:
        self.phrase, self.first_copy = np.empty(len(texts), np.int64), np.empty(len(texts), np.int64)
        self.pictures = np.zeros(len(texts) + 1, np.int64)
        phrase, first_copy = rows.integers(self.phrase), rows.integers(self.first_copy)
        firsts: dict[str, int] = {}
        for at in range(len(texts)):
            first_copy[at] = firsts.setdefault(texts[at], at)
            phrase[at] = read_phrase(texts[at]) if first_copy[at] == at else phrase[first_copy[at]]
        before = rows.integers(self.pictures)
        for place, _ in pictures:
            before[place] += 1

    def _measure(self, rows: Rows, blocks: list[Block]) -> None:
        count, boxes = len(blocks), self.outline.boxes
        self.link, self.prose = np.empty(count), np.empty(count)
        self.sums, self.totals = np.zeros((3, count + 1)), np.empty((3, boxes))
        size, link, prose = rows.floats(self.size), rows.floats(self.link), rows.floats(self.prose)
        counts, sums, totals = (
            rows.integers(self.letters.counts),
            rows.floats(self.sums),
            rows.floats(self.totals),
        )
        width = count + 1
        for at in range(count):
            block = blocks[at]
            link[at] = min(block.linked / len(block.text), 1.0)
            has_marks = counts[at * _KINDS + _STOP] + counts[at * _KINDS + _COMMA]
            prose[at] = max(size[at] * (1 - link[at]) - 40, 0.0) * (1.0 if has_marks else 0.3)
            sums[at + 1] = sums[at] + size[at]
            sums[width + at + 1] = sums[width + at] + size[at] * link[at]
            sums[2 * width + at + 1] = sums[2 * width + at] + prose[at]
        starts, ends = rows.integers(self.outline.starts), rows.integers(self.outline.ends)
        for row in range(3):
            for box in range(boxes):
                totals[row * boxes + box] = sums[row * width + ends[box]] - sums[row * width + starts[box]]

    def _own(self, rows: Rows, blocks: list[Block], headline: str) -> int:
        """What a block is like in itself. Gives the largest block that the page's description quotes, or -1."""
        letters, description, count = self.letters, self.head.description, len(blocks)
        size, link, prose = rows.floats(self.size), rows.floats(self.link), rows.floats(self.prose)
        tag, phrase = rows.integers(self.tag), rows.integers(self.phrase)
        counts, sampled = rows.integers(letters.counts), rows.integers(letters.sampled)
        opening, closing = rows.flags(letters.opening), rows.flags(letters.closing)
        in_headline = rows.floats(letters.overlap(headline))
        in_description = rows.floats(letters.overlap(description))
        first_copy, copies = rows.integers(self.first_copy), rows.zeros(count)
        pictures, bits = rows.integers(self.pictures), rows.integers(self.outline.bits)
        paragraph, phrases, quoted = TAG_CODES["p"], len(PHRASES), -1
        for at in range(count):
            copies[first_copy[at]] += 1
        for at in range(count):
            block = blocks[at]
            is_described = len(block.text) > 24 and len(description) > 23 and block.text[:24] in description
            if is_described and (quoted < 0 or size[at] > size[quoted]):
                quoted = at
            rows.begin(at)
            rows.put(size[at])
            rows.put(link[at])
            rows.put(min(block.emphasised / len(block.text), 1.0))
            rows.put(prose[at])
            rows.put(tag[at])
            rows.put(tag[at] == paragraph)
            for kind in range(_STOP + 1):
                rows.put(counts[at * _KINDS + kind] / sampled[at])
            rows.put(counts[at * _KINDS + _COMMA])
            rows.put(counts[at * _KINDS + _STOP])
            rows.put(opening[at])
            rows.put(closing[at])
            for kind in range(1, phrases + 1):
                rows.put(phrase[at] == kind)
            rows.put(copies[first_copy[at]])
            rows.put(at - first_copy[at])
            rows.put(in_headline[at])
            rows.put(in_description[at])
            rows.put(is_described)
            cues = read_name("", block.name)[0] if block.name else 0
            for cue in _OWN_CUES:
                rows.put((cues | bits[block.box]) >> cue & 1)
            rows.put(pictures[at])
        return quoted

    def _reach(self, rows: Rows, quoted: int) -> None:
        outline = self.outline
        bits = rows.integers(outline.bits.copy())
        for block, name in ((self.anchor, "headline"), (quoted, "description")):
            for box in outline.boxes_around(block, block) if block >= 0 else ():
                bits[box] |= 1 << CUE[name]
        self.reach = outline.cue_reach(bits, rows.floats(self.totals))
        rows.extend(self.reach)

    def _of_page(self, rows: Rows, headlines: int) -> None:
        count, boxes, pre, forum = self.outline.blocks, self.outline.boxes, TAG_CODES["pre"], len(PHRASES)
        size, totals, reach = rows.floats(self.size), rows.floats(self.totals), rows.flags(self.reach)
        tag, phrase = rows.integers(self.tag), rows.integers(self.phrase)
        listings = replies = 0
        for at in range(count):
            listings += tag[at] == pre
            replies += phrase[at] == forum
        values = [headlines, totals[2 * boxes], totals[boxes] / totals[0], listings, replies]
        for cue in _PAGE_CUES:
            cued = 0.0
            for at in range(count):
                cued += size[at] if reach[cue * count + at] < _ABSENT else 0.0
            values.append(cued / totals[0])
        rows.fill(values)
