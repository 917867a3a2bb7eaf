"""The features of a page as a whole, from which its kind is told."""

import numpy as np

from crawler.extraction.body.characters import DIGIT
from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES
from crawler.extraction.body.features import Features
from crawler.extraction.body.outline import ABSENT
from crawler.extraction.body.rows import Array

# What is summed for each box, or for each path.
_IN_BOX, _IN_OUTER_BOX, _LINK_SIZE, _LINKS, _LINKED_HEADINGS, _PROSE_BELOW, _PROSE, _STAMPS = range(8)


def page_row(features: Features, scores: Array) -> Array:
    """One column, from the features of the blocks and their first scores."""
    wanted = scores * features.size
    total = wanted.sum() + 1
    cued = features.reach[: CUE["headline"]] < ABSENT
    authors = cued[CUE["author"]]
    parts = (
        _shape(features, scores.data, wanted.data, total),
        # Replies, which the first scores may have taken for comments.
        [features.prose[cued[CUE["comment"]]].sum() / total, np.count_nonzero(authors[1:] > authors[:-1])],
        np.bincount(features.tag, wanted, len(TAG_CODES) + 1) / total,
        np.bincount(features.phrase, minlength=len(PHRASES) + 1),
        cued.sum(axis=1) / len(scores),
        np.einsum("ij,j->i", features.rows, (wanted / total).astype(np.float32)),
    )
    return np.concatenate(parts, dtype=np.float32)[:, None]


def _shape(features: Array, scores: Array, wanted: Array, total: float) -> list[float]:
    size, link, prose, anchor = features.size.data, features.link.data, features.prose.data, features.anchor
    levels, path, is_heading = (
        features.outline.levels.data,
        features.outline.path.data,
        features.is_heading.data,
    )
    counts, digit, count = features.letters.counts.data, DIGIT, len(scores)
    table: Array = np.zeros((8, len(features.outline.paths)))
    sums = table.data
    links_below = sure = largest = 0.0
    bylines, opening = 0, -1
    for at in range(count):
        sums[_IN_BOX, levels[0, at]] += wanted[at]
        sums[_IN_OUTER_BOX, levels[1, at]] += wanted[at]
        sums[_PROSE, path[at]] += prose[at]
        sure, largest = sure + wanted[at] * scores[at], max(largest, wanted[at])
        if link[at] > 0.7:
            sums[_LINKED_HEADINGS, path[at]] += is_heading[at]
            if size[at] > 30:
                sums[_LINK_SIZE, path[at]] += size[at]
                sums[_LINKS, path[at]] += 1
                links_below += size[at] if at >= anchor else 0
        # What stands below the headline, scored or not: an article has a long run of prose there.
        if at >= anchor:
            sums[_PROSE_BELOW, levels[0, at]] += prose[at] * (1 - link[at])
            if opening < 0 and prose[at] > 60:
                opening = at
            if counts[at, digit] and 8 < size[at] < 70:
                sums[_STAMPS, path[at]] += 1
                bylines += at + 2 < count and scores[at + 1] + scores[at + 2] > 0.6
    most, opening = table.max(axis=1).tolist(), max(opening, 0)
    return [
        *(total, total / features.totals[0, 0], most[_IN_BOX] / total, most[_IN_OUTER_BOX] / total),
        *(most[_LINK_SIZE] / total, most[_LINKS], most[_LINKED_HEADINGS], links_below / total),
        *(sure / total, largest / total, features.pictures.sum() / total, size[anchor]),
        *features.hints,
        *(most[_PROSE_BELOW], sums[_PROSE, path[opening]], opening - anchor),
        *(features.repeats.max(), most[_STAMPS], bylines),
    ]
