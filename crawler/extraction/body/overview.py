"""The features of a page as a whole, from which its kind is told."""

import numpy as np

from crawler.extraction.body.characters import DIGIT, WEIGHTS
from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES
from crawler.extraction.body.features import Features
from crawler.extraction.body.outline import ABSENT
from crawler.extraction.body.rows import Array, Views

# What is summed for each box, or for each path.
_IN_BOX, _IN_OUTER_BOX, _LINK_SIZE, _LINKS, _LINKED_HEADINGS, _PROSE_BELOW, _PROSE, _STAMPS, _SUMS = range(9)
# Named again so that they are C numbers when compiled.
_KINDS, _DIGIT, _ABSENT, _AUTHOR, _COMMENT = len(WEIGHTS), DIGIT, ABSENT, CUE["author"], CUE["comment"]
_CUES, _TAGS, _PHRASES = CUE["headline"], len(TAG_CODES) + 1, len(PHRASES) + 1


def page_row(features: Features, first: Array) -> Array:
    """One column, from the features of the blocks and their first scores."""
    views, weights = Views(), first * features.size
    scores, wanted, total = views.floats(first), views.floats(weights), 1.0
    for at in range(len(first)):
        total += wanted[at]
    own = _shape(features, views, scores, wanted, total) + _makeup(features, views, wanted, total)
    means = np.einsum("ij,j->i", features.rows, (weights / total).astype(np.float32))
    return np.concatenate((own, means), dtype=np.float32)[:, None]


def _makeup(features: Features, views: Views, wanted: Array, total: float) -> list[float]:
    """How much of the page has each tag, phrase and cue."""
    tag, phrase = views.integers(features.tag), views.integers(features.phrase)
    reach, prose, count = views.flags(features.reach), views.floats(features.prose), features.outline.blocks
    tags, phrases = views.zeros(_TAGS), views.zeros(_PHRASES)
    # Replies, which the first scores may have taken for comments.
    in_comments, authors = 0.0, 0
    for at in range(count):
        tags[tag[at]] += wanted[at]
        phrases[phrase[at]] += 1
        in_comments += prose[at] if reach[_COMMENT * count + at] < _ABSENT else 0.0
        if at and reach[_AUTHOR * count + at] < _ABSENT <= reach[_AUTHOR * count + at - 1]:
            authors += 1
    return [
        *(in_comments / total, authors),
        *[tags[code] / total for code in range(_TAGS)],
        *[phrases[kind] for kind in range(_PHRASES)],
        *[views.count_below(reach, cue * count, count, _ABSENT) / count for cue in range(_CUES)],
    ]


def _shape(features: Features, views: Views, scores: Array, wanted: Array, total: float) -> list[float]:
    outline, anchor, is_heading = features.outline, features.anchor, views.flags(features.is_heading)
    size, link, prose = views.floats(features.size), views.floats(features.link), views.floats(features.prose)
    levels, path, count = views.integers(outline.levels), views.integers(outline.path), outline.blocks
    counts, pictures = views.integers(features.letters.counts), views.integers(features.pictures)
    sums, most, repeats = (
        views.zeros(_SUMS * outline.boxes),
        views.zeros(_SUMS),
        views.floats(features.repeats),
    )
    links_below = sure = largest = most_repeats = 0.0
    bylines, opening, all_pictures = 0, -1, pictures[count]
    for at in range(count):
        in_box, on_path = _SUMS * levels[at], _SUMS * path[at]
        sums[in_box + _IN_BOX] += wanted[at]
        sums[_SUMS * levels[count + at] + _IN_OUTER_BOX] += wanted[at]
        sums[on_path + _PROSE] += prose[at]
        sure, largest = sure + wanted[at] * scores[at], max(largest, wanted[at])
        all_pictures, most_repeats = all_pictures + pictures[at], max(most_repeats, repeats[at])
        if link[at] > 0.7:
            sums[on_path + _LINKED_HEADINGS] += is_heading[at]
            if size[at] > 30:
                sums[on_path + _LINK_SIZE] += size[at]
                sums[on_path + _LINKS] += 1
                links_below += size[at] if at >= anchor else 0
        # What stands below the headline, scored or not: an article has a long run of prose there.
        if at >= anchor:
            sums[in_box + _PROSE_BELOW] += prose[at] * (1 - link[at])
            if opening < 0 and prose[at] > 60:
                opening = at
            if counts[at * _KINDS + _DIGIT] and 8 < size[at] < 70:
                sums[on_path + _STAMPS] += 1
                bylines += at + 2 < count and scores[at + 1] + scores[at + 2] > 0.6
    for box in range(outline.boxes):
        for kind in range(_SUMS):
            most[kind] = max(most[kind], sums[_SUMS * box + kind])
    opening = max(opening, 0)
    return [
        *(
            total,
            total / views.floats(features.totals)[0],
            most[_IN_BOX] / total,
            most[_IN_OUTER_BOX] / total,
        ),
        *(most[_LINK_SIZE] / total, most[_LINKS], most[_LINKED_HEADINGS], links_below / total),
        *(sure / total, largest / total, all_pictures / total, size[anchor]),
        *features.hints,
        *(most[_PROSE_BELOW], sums[_SUMS * path[opening] + _PROSE], opening - anchor),
        *(most_repeats, most[_STAMPS], bylines),
    ]
