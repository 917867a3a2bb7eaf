"""What the first scores say about a block's surroundings: the features that the second scoring adds."""

import numpy as np

from crawler.extraction.body.features import Features
from crawler.extraction.body.outline import running
from crawler.extraction.body.rows import Array, Rows

_NOWHERE = 1000  # blocks beyond the page's ends


def context_rows(features: Features, scores: Array, kinds: Array) -> Array:
    wanted = scores * features.size
    sums = running(wanted)
    in_boxes = sums[features.outline.ends] - sums[features.outline.starts]
    # Each box's F1 against the scored content. Of equal boxes, the innermost is the best.
    match = 2 * in_boxes / (features.totals[0] + in_boxes[0] + 1)
    best = len(match) - 1 - int(match[::-1].argmax())
    total = sums[-1] + 1
    of_page = [[total], [match[best]], [(wanted * scores).sum() / total]]
    return np.concatenate(
        (
            _nearby(features, scores.data, sums.data, scores.max()),
            _in_boxes(features, wanted.data, in_boxes.data, match, best, total),
            _along_page(
                features, scores.data, sums.data, running(features.size - wanted).data, in_boxes.data
            ),
            np.array([*kinds.tolist(), 1 - kinds.sum()])[:, None].repeat(len(scores), axis=1),
            _among_alike(features, scores, wanted, total),
            np.array(of_page).repeat(len(scores), axis=1),
        ),
        dtype=np.float32,
    )


def _nearby(features: Array, scores: Array, wanted: Array, highest: float) -> Array:
    sums, count = features.sums.data, len(scores)
    rows = Rows(count)
    for at in range(count):
        rows.put(scores[at])
        rows.put(scores[at] / highest)
        for other in (at - 2, at - 1, at + 1, at + 2):
            rows.put(scores[other] if 0 <= other < count else -1)
        for width in (3, 10):
            start, end = max(at - width, 0), min(at + 1 + width, count)
            rows.put((wanted[at] - wanted[start]) / (sums[0, at] - sums[0, start] + 1))
            rows.put((wanted[end] - wanted[at + 1]) / (sums[0, end] - sums[0, at + 1] + 1))
    return rows.matrix()


def _in_boxes(
    features: Array, wanted: Array, in_boxes: Array, match: Array, best: int, total: float
) -> Array:
    outline, size, totals = features.outline, features.size.data, features.totals.data
    levels, depths, box = outline.levels.data, outline.depths.data, outline.box.data
    nearest, start, end = outline.highest(match).data, outline.starts[best], outline.ends[best]
    best_match = match[best]
    rows = Rows(len(box))
    for at in range(len(box)):
        for level in range(len(levels)):
            around = levels[level, at]
            rows.put((in_boxes[around] - wanted[at]) / (totals[0, around] - size[at] + 1))
        for level in range(len(levels)):
            rows.put(in_boxes[levels[level, at]] / total)
        rows.put(nearest[box[at]] / (best_match + 1e-6))
        rows.put_distance(at, start, end)
        rows.put(depths[box[at]] - depths[best])
    return rows.matrix()


def _along_page(features: Array, scores: Array, wanted: Array, unwanted: Array, in_boxes: Array) -> Array:
    """`wanted` and `unwanted` are running sums. Their difference rises through the content and falls outside it."""
    anchor, ring, inner_ring, count = (
        features.anchor,
        features.ring.data,
        features.inner_ring.data,
        len(scores),
    )
    start = end = lowest = 0
    rise = 0.0
    for at in range(count + 1):
        gain, least = wanted[at] - unwanted[at], wanted[lowest] - unwanted[lowest]
        if gain < least:
            lowest = at
        elif gain - least > rise:
            start, end, rise = lowest, at, gain - least
    total, peak = wanted[count] + 1, 0.0
    last_good, next_good = -_NOWHERE, 0
    rows = Rows(count)
    for at in range(count):
        while next_good < count and (next_good <= at or scores[next_good] <= 0.5):
            next_good += 1
        onward = (wanted[at] - unwanted[at]) - (wanted[anchor] - unwanted[anchor]) if at > anchor else 0.0
        peak = max(peak, onward)
        rows.put_distance(at, start, end)
        rows.put(at - (last_good if at else -1))
        rows.put((-1 if at == count - 1 else next_good if next_good < count else count + _NOWHERE) - at)
        rows.put(wanted[at] / total)
        rows.put((total - wanted[at + 1]) / total)
        rows.put(wanted[at] - wanted[anchor])
        rows.put(unwanted[at] - unwanted[anchor])
        rows.put(peak)
        rows.put(peak - onward)
        rows.put(in_boxes[inner_ring[at]])
        rows.put(in_boxes[inner_ring[at]] / total)
        rows.put(in_boxes[ring[at]] / total)
        if scores[at] > 0.5:
            last_good = at
    return rows.matrix()


def _among_alike(features: Array, scores: Array, wanted: Array, total: float) -> Array:
    """How the blocks on the same path, under the same heading and of the same text were scored."""
    outline, size, first_copy = features.outline, features.size, features.first_copy
    heading = np.maximum.accumulate(outline.place * features.is_heading)
    on_path = outline.by_path(wanted)
    return (
        on_path / outline.by_path(size),
        on_path / total,
        np.bincount(heading, wanted)[heading] / np.bincount(heading, size)[heading],
        scores[heading],
        np.bincount(first_copy, scores)[first_copy] - scores,
        size / total,
    )
