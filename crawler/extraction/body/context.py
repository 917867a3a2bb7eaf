"""What the first scores say about a block's surroundings: the features that the second scoring adds."""

from crawler.extraction.body.features import Features
from crawler.extraction.body.outline import LEVELS
from crawler.extraction.body.rows import Array, Rows

_NOWHERE = 1000  # blocks beyond the page's ends
_LEVELS = LEVELS  # a C number when compiled
_MOST_ROWS = 64


def context_rows(features: Features, first: Array, kinds: Array) -> Array:
    outline, count = features.outline, len(first)
    rows = Rows(count, _MOST_ROWS)
    scores, size = rows.floats(first), rows.floats(features.size)
    wanted, unwanted, sure = rows.zeros(count), rows.zeros(count), 0.0
    for at in range(count):
        wanted[at] = scores[at] * size[at]
        unwanted[at] = size[at] - wanted[at]
        sure += wanted[at] * scores[at]
    sums, in_boxes = rows.running(wanted, count), rows.zeros(outline.boxes)
    starts, ends, total = rows.integers(outline.starts), rows.integers(outline.ends), sums[count] + 1
    for box in range(outline.boxes):
        in_boxes[box] = sums[ends[box]] - sums[starts[box]]
    _nearby(features, rows, scores, sums)
    best_match = _in_boxes(features, rows, wanted, in_boxes, total)
    _along_page(features, rows, scores, sums, rows.running(unwanted, count), in_boxes)
    shares = kinds.tolist()
    rows.fill([*shares, 1 - sum(shares)])
    _among_alike(features, rows, scores, wanted, total)
    rows.fill([total, best_match, sure / total])
    return rows.matrix()


def _nearby(features: Features, rows: Rows, scores: Array, wanted: Array) -> None:
    sizes, count, highest = rows.floats(features.sums), features.outline.blocks, 0.0
    for at in range(count):
        highest = max(highest, scores[at])
    for at in range(count):
        rows.begin(at)
        rows.put(scores[at])
        rows.put(scores[at] / highest)
        for other in (at - 2, at - 1, at + 1, at + 2):
            rows.put(scores[other] if 0 <= other < count else -1)
        for width in (3, 10):
            start, end = max(at - width, 0), min(at + 1 + width, count)
            rows.put((wanted[at] - wanted[start]) / (sizes[at] - sizes[start] + 1))
            rows.put((wanted[end] - wanted[at + 1]) / (sizes[end] - sizes[at + 1] + 1))


def _in_boxes(features: Features, rows: Rows, wanted: Array, in_boxes: Array, total: float) -> float:
    """Gives the highest F1 of a box against the scored content. Of equal boxes, the innermost is the best."""
    outline, size, sizes = features.outline, rows.floats(features.size), rows.floats(features.totals)
    levels, depths, box = (
        rows.integers(outline.levels),
        rows.integers(outline.depths),
        rows.integers(outline.box),
    )
    match, best, count = rows.zeros(outline.boxes), 0, outline.blocks
    for number in range(outline.boxes):
        match[number] = 2 * in_boxes[number] / (sizes[number] + in_boxes[0] + 1)
        best = number if match[number] >= match[best] else best
    start, end = rows.integers(outline.starts)[best], rows.integers(outline.ends)[best]
    best_match = match[best]
    nearest = outline.handed_down(match)
    for at in range(count):
        rows.begin(at)
        for level in range(_LEVELS):
            around = levels[level * count + at]
            rows.put((in_boxes[around] - wanted[at]) / (sizes[around] - size[at] + 1))
        for level in range(_LEVELS):
            rows.put(in_boxes[levels[level * count + at]] / total)
        rows.put(nearest[box[at]] / (best_match + 1e-6))
        rows.put_distance(at, start, end)
        rows.put(depths[box[at]] - depths[best])
    return best_match  # type: ignore[no-any-return]


def _along_page(
    features: Features, rows: Rows, scores: Array, wanted: Array, unwanted: Array, in_boxes: Array
) -> None:
    """`wanted` and `unwanted` are running sums. Their difference rises through the content and falls outside it."""
    anchor, count = features.anchor, features.outline.blocks
    ring, inner_ring = rows.integers(features.ring), rows.integers(features.inner_ring)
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
    for at in range(count):
        while next_good < count and (next_good <= at or scores[next_good] <= 0.5):
            next_good += 1
        onward = (wanted[at] - unwanted[at]) - (wanted[anchor] - unwanted[anchor]) if at > anchor else 0.0
        peak = max(peak, onward)
        rows.begin(at)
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


def _among_alike(features: Features, rows: Rows, scores: Array, wanted: Array, total: float) -> None:
    """How the blocks on the same path, under the same heading and of the same text were scored."""
    outline, size, is_heading = features.outline, rows.floats(features.size), rows.flags(features.is_heading)
    path, first_copy, count = rows.integers(outline.path), rows.integers(features.first_copy), outline.blocks
    on_path, path_size = rows.zeros(outline.boxes), rows.zeros(outline.boxes)
    in_section, section_size, of_copies = rows.zeros(count), rows.zeros(count), rows.zeros(count)
    heading = 0
    for at in range(count):
        heading = at if is_heading[at] else heading
        on_path[path[at]] += wanted[at]
        path_size[path[at]] += size[at]
        in_section[heading] += wanted[at]
        section_size[heading] += size[at]
        of_copies[first_copy[at]] += scores[at]
    heading = 0
    for at in range(count):
        heading = at if is_heading[at] else heading
        rows.begin(at)
        rows.put(on_path[path[at]] / path_size[path[at]])
        rows.put(on_path[path[at]] / total)
        rows.put(in_section[heading] / section_size[heading])
        rows.put(scores[heading])
        rows.put(of_copies[first_copy[at]] - scores[at])
        rows.put(size[at] / total)
