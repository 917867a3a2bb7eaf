"""What the model is told about each block before anything is scored. A row is a feature."""

from collections import Counter

import numpy as np

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES, count_link_words, read_name, read_phrase
from crawler.extraction.body.head import Head
from crawler.extraction.body.letters import COMMA, QUOTE, STOP, Letters
from crawler.extraction.body.outline import Array, Outline, running, shifted, unpack, windows

_OWN_CUES = [CUE[name] for name in ("meta", "author", "title", "control", "caption", "summary", "tags")]
_PAGE_CUES = [
    CUE[name] for name in ("forum", "reply", "comment", "product", "card", "manual", "<article>", "<main>")
]
_ELLIPSES = ("...", "…", "…]", "...]", " more", " More", "»", "→")
_PHRASE_KINDS = np.arange(1, len(PHRASES) + 1)[:, None]


class Features:
    """`rows` holds the features; the other attributes are the measures that later steps use again."""

    def __init__(self, layout: Layout, headlines: list[int], headline: str, head: Head) -> None:
        self.head = head
        description = head.description
        self.hints = (*head.hints, *count_link_words(layout.hrefs))
        texts, _, _, _, linked, emphasised, names = zip(*layout.blocks, strict=True)
        self.outline = outline = Outline(layout)
        self.letters = letters = Letters(texts)
        self.size = size = letters.size
        self.tag = outline.tags[outline.box]
        self.link, emphasis = np.minimum(np.array((linked, emphasised)) / letters.lengths, 1)
        punctuated = letters.counts[STOP] + letters.counts[COMMA] > 0
        self.prose = np.maximum(size * (1 - self.link) - 40, 0) * np.where(punctuated, 1, 0.3)
        self.measures = np.array((size, size * self.link, self.prose))
        self.sums = running(self.measures)
        self.totals = outline.totals(self.measures)
        self.phrase = np.array(list(map(read_phrase, texts)))
        self.is_heading = self.tag <= TAG_CODES["h6"]

        described = np.array([len(text) > 24 and text[:24] in description for text in texts])
        self.anchor = headlines[0] if headlines else int(self.tag.argmin())
        bits = outline.bits | outline.holding(self.anchor).astype(np.int64) << CUE["headline"]
        if described.any():
            opening = int((described * size).argmax())
            bits |= outline.holding(opening).astype(np.int64) << CUE["description"]
        self.reach = outline.cue_reach(bits, self.totals[0] / self.totals[0, 0])
        own = np.array([read_name("", name)[0] if name else 0 for name in names], np.int64)
        own |= outline.bits[outline.box]

        copies = Counter(texts)
        firsts = dict(zip(texts[::-1], range(len(texts) - 1, -1, -1), strict=True))
        self.first_copy = np.array([firsts[text] for text in texts])
        self.pictures = np.bincount([place for place, _ in layout.pictures], minlength=len(texts) + 1)
        self.rows = stack(
            len(texts),
            size,
            self.link,
            emphasis,
            self.prose,
            self.tag,
            self.tag == TAG_CODES["p"],
            letters.counts[: STOP + 1] / letters.sampled,
            letters.counts[[COMMA, STOP]],
            letters.opening,
            letters.closing,
            self.phrase == _PHRASE_KINDS,
            np.array([copies[text] for text in texts]),
            outline.place - self.first_copy,
            letters.overlap(headline),
            letters.overlap(description),
            described,
            unpack(own).T[_OWN_CUES],
            self.pictures[:-1],
            self.reach,
            *self._position(),
            *self._around_headline(),
            np.array([text.endswith(_ELLIPSES) for text in texts]),
            *self._neighbours(),
            *self._ancestors(),
            *self._look_alikes(),
            len(headlines),
            self.totals[2, 0],
            self.totals[1, 0] / self.totals[0, 0],
            np.count_nonzero(self.tag == TAG_CODES["pre"]),
            np.count_nonzero(self.phrase == len(PHRASES)),
            ((self.reach[_PAGE_CUES] < 255) * size).sum(axis=1, keepdims=True) / self.totals[0, 0],
        )

    def _position(self) -> list[Array]:
        place, sums = self.outline.place, self.sums
        heading = np.maximum.accumulate(place * self.is_heading)
        closers = running(
            (self.phrase == np.array([[1], [2], [3]])) & (self.size < 40) & (place > self.anchor)
        )
        return [
            place / len(place),
            sums[2, :-1] / (sums[2, -1] + 1),
            sums[2, -1] - sums[2, 1:],
            place - self.anchor,
            sums[1:, :-1] - sums[1:, self.anchor, None],
            place - heading,
            self.phrase[heading],
            self.tag[heading],
            self.link[heading],
            closers[:, 1:],
            self.outline.depths[self.outline.box] - self.outline.depths[self.outline.box[self.anchor]],
        ]

    def _around_headline(self) -> list[Array]:
        """The boxes around the headline are rings. Text beyond one full of prose is seldom wanted."""
        outline = self.outline
        rings = np.flatnonzero(outline.holding(self.anchor))
        inward = np.minimum(
            outline.starts[rings].searchsorted(outline.place, "right"),
            (-outline.ends[rings]).searchsorted(-outline.place),
        )
        self.ring = rings[inward - 1]
        self.inner_ring = rings.take(inward, mode="clip")
        prose = self.totals[2]
        numbers = np.arange(len(prose))
        article = outline.inherit(numbers * (outline.tags == TAG_CODES["article"]), np.maximum)[outline.box]
        titles = running(self.tag == TAG_CODES["h1"])[1:]
        return [
            prose[self.inner_ring],
            prose[self.inner_ring] / (prose[self.ring] + 1),
            prose[self.ring] / (prose[0] + 1),
            self.totals[1, self.ring] / self.totals[0, self.ring],
            outline.depths[outline.box] - outline.depths[self.ring],
            (article == article[self.anchor]) * 2 + (article > 0),
            titles - titles[self.anchor],
        ]

    def _neighbours(self) -> list[Array]:
        own = np.array((self.size, self.link, self.tag, self.letters.closing >= QUOTE))
        rows = [shifted(own, -1), shifted(own, 1), shifted(own[:2], -2), shifted(own[:2], 2)]
        for width in (3, 10):
            for size, linked, prose in windows(self.sums, width):
                rows += [linked / (size + 1), prose]
        return rows

    def _ancestors(self) -> list[Array]:
        outline = self.outline
        size, linked, prose = self.totals
        # The box with most prose directly in it, or in its children, usually is the article.
        gathered: Array = np.bincount(outline.levels[0], self.prose, len(size))
        gathered += np.bincount(outline.levels[1], self.prose, len(size)) / 2
        gathered *= 1 - linked / (size + 1)
        best = gathered.argmax()
        gathered /= gathered[best] + 1
        boxes = np.array(
            (
                size,
                linked / (size + 1),
                prose / (prose[0] + 1),
                size / np.maximum(outline.counts, 1),
                outline.counts,
                gathered,
            ),
            np.float32,
        )
        return [
            boxes.take(outline.levels, axis=1).reshape(-1, len(outline.box)),
            outline.place - outline.starts[outline.levels[:2]],
            outline.ends[outline.levels[:2]] - outline.place,
            outline.inherit(gathered, np.maximum)[outline.box],
            distance(outline.place, outline.starts[best], outline.ends[best]),
            outline.tags[outline.parents[outline.box]],
        ]

    def _look_alikes(self) -> list[Array]:
        outline = self.outline
        count = outline.by_path(np.ones(len(outline.box)))
        size, linked, prose = map(outline.by_path, self.measures)
        # Posts, comments and cards are boxes of several blocks that repeat.
        several = outline.counts > 2
        repeats = np.bincount(outline.paths, several)[outline.paths] * several
        self.repeats = outline.inherit(repeats, np.maximum)[outline.box]
        return [
            count,
            size / count,
            linked / size,
            prose / (self.totals[2, 0] + 1),
            outline.by_path(self.first_copy != outline.place) / count,
            self.repeats,
            repeats[outline.levels[:2]],
        ]


def distance(place: Array, start: int, end: int) -> Array:
    """How many blocks lie between each block and a range: negative before it, 0 inside it."""
    return np.minimum(place - start, 0) + np.maximum(place - (end - 1), 0)


def stack(width: int, *parts: Array | float | np.number) -> Array:
    """One matrix from numbers, rows and matrices, each stretched to `width` columns."""
    heights = [len(part) if isinstance(part, np.ndarray) and part.ndim == 2 else 1 for part in parts]
    rows = np.empty((sum(heights), width), np.float32)
    top = 0
    for part, height in zip(parts, heights, strict=True):
        rows[top : top + height] = part
        top += height
    return rows
