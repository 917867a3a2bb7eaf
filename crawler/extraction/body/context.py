"""What the first scores say about a block's surroundings, and about the page as a whole."""

import numpy as np

from crawler.extraction.body.cues import CUE, PHRASES, TAG_CODES
from crawler.extraction.body.features import Features, distance, stack
from crawler.extraction.body.letters import DIGIT
from crawler.extraction.body.outline import ABSENT, Array, running, shifted, windows


def best_box(features: Features, scores: Array) -> tuple[int, Array]:
    """The innermost box that best matches the scored content, and each box's F1 against that content."""
    wanted = features.outline.totals(scores * features.size)
    match = 2 * wanted / (features.totals[0] + wanted[0] + 1)
    return len(match) - 1 - int(match[::-1].argmax()), match


def context_rows(features: Features, scores: Array, types: Array) -> Array:
    """The features of the second scoring, which sees those of the first too."""
    outline, size = features.outline, features.size
    place = outline.place
    wanted = scores * size
    sums = running(np.array((wanted, size, size - wanted)))
    total = sums[0, -1] + 1
    in_boxes = outline.totals(wanted)
    best, match = best_box(features, scores)
    around = in_boxes[outline.levels]
    good = scores > 0.5
    last_good = shifted(np.maximum.accumulate(np.where(good, place, -1000)), -1)
    next_good = shifted(np.minimum.accumulate(np.where(good, place, len(place) + 1000)[::-1])[::-1], 1)
    # Gains minus losses, summed along the page, rise through the content and fall outside it.
    gain = sums[0] - sums[2]
    end = int((gain - np.minimum.accumulate(gain)).argmax())
    start = int(gain[: end + 1].argmin())
    onward = (gain[:-1] - gain[features.anchor]) * (place > features.anchor)
    peak = np.maximum.accumulate(onward)
    heading = np.maximum.accumulate(place * features.is_heading)
    path_wanted = outline.by_path(wanted)
    return stack(
        len(place),
        scores,
        scores / scores.max(),
        *(shifted(scores, step) for step in (-2, -1, 1, 2)),
        *(part[0] / (part[1] + 1) for width in (3, 10) for part in windows(sums[:2], width)),
        (around - wanted) / (features.totals[0][outline.levels] - size + 1),
        around / total,
        outline.inherit(match, np.maximum)[outline.box] / (match[best] + 1e-6),
        distance(place, outline.starts[best], outline.ends[best]),
        outline.depths[outline.box] - outline.depths[best],
        distance(place, start, end),
        place - last_good,
        next_good - place,
        sums[0, :-1] / total,
        (total - sums[0, 1:]) / total,
        (sums[:, :-1] - sums[:, features.anchor, None])[::2],
        peak,
        peak - onward,
        in_boxes[features.inner_ring],
        in_boxes[features.inner_ring] / total,
        in_boxes[features.ring] / total,
        types[:, None],
        1 - types.sum(),
        path_wanted / outline.by_path(size),
        path_wanted / total,
        np.bincount(heading, wanted)[heading] / np.bincount(heading, size)[heading],
        scores[heading],
        np.bincount(features.first_copy, scores)[features.first_copy] - scores,
        size / total,
        total,
        match[best],
        (wanted * scores).sum() / total,
    )


def page_row(features: Features, scores: Array) -> Array:
    """One column that describes the page, for telling its type."""
    outline, size = features.outline, features.size
    wanted = scores * size
    total = wanted.sum() + 1
    kinds = np.bincount(features.tag, wanted, len(TAG_CODES) + 1) / total
    cued = features.reach[: CUE["headline"]] < ABSENT
    long_links = (features.link > 0.7) & (size > 30)
    below = outline.place >= features.anchor
    stamped = (features.letters.counts[DIGIT] > 0) & (size < 70) & (size > 8) & below
    page = np.array(
        (
            total,
            total / features.totals[0, 0],
            np.bincount(outline.levels[0], wanted).max() / total,
            np.bincount(outline.levels[1], wanted).max() / total,
            np.bincount(outline.path, size * long_links).max() / total,
            np.bincount(outline.path, long_links).max(),
            np.bincount(outline.path, features.is_heading & (features.link > 0.7)).max(),
            (size * long_links * below).sum() / total,
            (wanted * scores).sum() / total,
            wanted.max() / total,
            features.pictures.sum() / total,
            size[features.anchor],
            *features.hints,
            # What stands below the headline, scored or not: an article has a long run of prose there.
            np.bincount(outline.levels[0], features.prose * below * (1 - features.link)).max(),
            np.bincount(outline.path, features.prose)[outline.path[(features.prose * below > 60).argmax()]],
            (features.prose * below > 60).argmax() - features.anchor,
            features.repeats.max(),
            np.bincount(outline.path, stamped).max(),
            (stamped & (shifted(scores, 1) + shifted(scores, 2) > 0.6)).sum(),
            # Replies, which the first scores may have taken for comments.
            (cued[CUE["comment"]] * features.prose).sum() / total,
            (cued[CUE["author"]][1:] > cued[CUE["author"]][:-1]).sum(),
        )
    )
    phrases = np.bincount(features.phrase, minlength=len(PHRASES) + 1)
    means = np.einsum("ij,j->i", features.rows, (wanted / total).astype(np.float32))
    return np.concatenate((page, kinds, phrases, cued.mean(axis=1), means), dtype=np.float32)[:, None]
