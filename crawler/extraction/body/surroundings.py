"""The features that tell where a block stands among the others. Each function takes the `Features` so far."""

import numpy as np

from crawler.extraction.body.characters import QUOTE
from crawler.extraction.body.cues import TAG_CODES
from crawler.extraction.body.outline import LEVELS
from crawler.extraction.body.rows import Array, Rows

# Named again so that they are C numbers when compiled.
_LEVELS, _QUOTE, _ARTICLE, _H1 = LEVELS, QUOTE, TAG_CODES["article"], TAG_CODES["h1"]


def position(features: Array, rows: Rows) -> None:
    """In the page, from the headline, and under the last heading."""
    outline, anchor, is_heading = features.outline, features.anchor, rows.flags(features.is_heading)
    size, link = rows.floats(features.size), rows.floats(features.link)
    tag, phrase = rows.integers(features.tag), rows.integers(features.phrase)
    linked, prose = rows.floats(features.sums[1]), rows.floats(features.sums[2])
    depths, box, count = rows.integers(outline.depths), rows.integers(outline.box), outline.blocks
    heading = legal = related = comments = 0
    for at in range(count):
        if is_heading[at]:
            heading = at
        if at > anchor and size[at] < 40:  # lines that close an article
            legal += phrase[at] == 1
            related += phrase[at] == 2
            comments += phrase[at] == 3
        rows.begin(at)
        rows.put(at / count)
        rows.put(prose[at] / (prose[count] + 1))
        rows.put(prose[count] - prose[at + 1])
        rows.put(at - anchor)
        rows.put(linked[at] - linked[anchor])
        rows.put(prose[at] - prose[anchor])
        rows.put(at - heading)
        rows.put(phrase[heading])
        rows.put(tag[heading])
        rows.put(link[heading])
        rows.put(legal)
        rows.put(related)
        rows.put(comments)
        rows.put(depths[box[at]] - depths[box[anchor]])


def since_opening(features: Array, rows: Rows) -> None:
    """How far the page has moved on from the first prose below the headline. Teasers for other stories follow it."""
    outline, anchor, is_heading = features.outline, features.anchor, rows.flags(features.is_heading)
    size, link, prose = rows.floats(features.size), rows.floats(features.link), rows.floats(features.prose)
    path, count = rows.integers(outline.path), outline.blocks
    inner, outer = rows.integers(outline.levels[0]), rows.integers(outline.levels[1])
    opening = anchor
    for at in range(anchor + 1, count):
        if prose[at] > 40 and not is_heading[at]:
            opening = at
            break
    titles = changes = boxes = 0
    last_title, last_prose = -count, opening
    for at in range(count):
        if at > opening and link[at] > 0.8 and size[at] > 20:
            titles += is_heading[at]
            last_title = at
        if at > opening and prose[at] > 20:
            changes += path[at] != path[last_prose]
            boxes += inner[at] != inner[last_prose]
        rows.begin(at)
        rows.put(at - opening)
        rows.put(path[at] == path[opening])
        rows.put((inner[at] == inner[opening]) + (outer[at] == outer[opening]))
        rows.put(titles)
        rows.put(min(at - last_title, 30))
        rows.put(changes)
        rows.put(boxes)
        if at > opening and prose[at] > 20:
            last_prose = at


def rings(features: Array, rows: Rows) -> tuple[Array, Array]:
    """The boxes around the headline are rings. Text beyond one full of prose is seldom wanted.

    Gives each block's innermost ring, and the ring inside that.
    """
    outline, anchor, totals = features.outline, features.anchor, features.totals
    size, linked, prose = rows.floats(totals[0]), rows.floats(totals[1]), rows.floats(totals[2])
    starts, ends = rows.integers(outline.starts), rows.integers(outline.ends)
    depths, box, count = rows.integers(outline.depths), rows.integers(outline.box), outline.blocks
    tags, article, titles = rows.integers(outline.tags), rows.zeros(outline.boxes), rows.zeros(count + 1)
    for number in range(outline.boxes):
        article[number] = number if tags[number] == _ARTICLE else 0
    outline.handed_down(article)
    for at in range(count):
        titles[at + 1] = titles[at] + (tags[box[at]] == _H1)
    way = outline.boxes_around(anchor, anchor)
    table = np.empty((2, count), np.int64)
    around, found = rows.integers(np.array(way, np.int64)), rows.integers(table)
    depth, deepest = 0, len(way) - 1
    for at in range(count):
        while depth < deepest and starts[around[depth + 1]] <= at <= anchor:
            depth += 1
        while depth and ends[around[depth]] <= at:
            depth -= 1
        found[at] = ring = around[depth]
        found[count + at] = inner = around[min(depth + 1, deepest)]
        rows.begin(at)
        rows.put(prose[inner])
        rows.put(prose[inner] / (prose[ring] + 1))
        rows.put(prose[ring] / (prose[0] + 1))
        rows.put(linked[ring] / size[ring])
        rows.put(depths[box[at]] - depth)
        rows.put((article[box[at]] == article[box[anchor]]) * 2 + (article[box[at]] > 0))
        rows.put(titles[at + 1] - titles[anchor + 1])
    return table[0], table[1]


def neighbours(features: Array, rows: Rows) -> None:
    size, link, tag = rows.floats(features.size), rows.floats(features.link), rows.integers(features.tag)
    sums, closing, count = features.sums, rows.flags(features.letters.closing), len(features.size)
    sizes, linked, prose = rows.floats(sums[0]), rows.floats(sums[1]), rows.floats(sums[2])
    for at in range(count):
        rows.begin(at)
        for other in (at - 1, at + 1, at - 2, at + 2):
            exists = 0 <= other < count
            rows.put(size[other] if exists else -1)
            rows.put(link[other] if exists else -1)
            if at - 1 <= other <= at + 1:
                rows.put(tag[other] if exists else -1.0)
                rows.put((1.0 if closing[other] >= _QUOTE else 0.0) if exists else -1.0)
        for width in (3, 10):
            for after in range(2):
                start = at + 1 if after else max(at - width, 0)
                end = min(at + 1 + width, count) if after else at
                rows.put((linked[end] - linked[start]) / (sizes[end] - sizes[start] + 1))
                rows.put(prose[end] - prose[start])


def ancestors(features: Array, rows: Rows) -> None:
    outline, totals, own_prose = features.outline, features.totals, rows.floats(features.prose)
    size, linked, prose = rows.floats(totals[0]), rows.floats(totals[1]), rows.floats(totals[2])
    levels, box = rows.integers(outline.levels), rows.integers(outline.box)
    starts, ends = rows.integers(outline.starts), rows.integers(outline.ends)
    tags, parents = rows.integers(outline.tags), rows.integers(outline.parents)
    count, boxes = outline.blocks, outline.boxes
    # The box with most prose directly in it, or in its children, usually is the article.
    gathered, in_children, nearest = rows.zeros(boxes), rows.zeros(boxes), rows.zeros(boxes)
    for at in range(count):
        gathered[levels[at]] += own_prose[at]
        in_children[levels[count + at]] += own_prose[at]
    best = 0
    for number in range(boxes):
        gathered[number] += in_children[number] / 2
        gathered[number] *= 1 - linked[number] / (size[number] + 1)
        best = number if gathered[number] > gathered[best] else best
    measures, most = rows.zeros(6 * boxes), gathered[best] + 1
    for number in range(boxes):
        blocks = ends[number] - starts[number]
        measures[6 * number] = size[number]
        measures[6 * number + 1] = linked[number] / (size[number] + 1)
        measures[6 * number + 2] = prose[number] / (prose[0] + 1)
        measures[6 * number + 3] = size[number] / max(blocks, 1)
        measures[6 * number + 4] = blocks
        measures[6 * number + 5] = nearest[number] = gathered[number] / most
    outline.handed_down(nearest)
    for at in range(count):
        rows.begin(at)
        for measure in range(6):
            for level in range(_LEVELS):
                rows.put(measures[6 * levels[level * count + at] + measure])
        for level in range(2):
            rows.put(at - starts[levels[level * count + at]])
        for level in range(2):
            rows.put(ends[levels[level * count + at]] - at)
        rows.put(nearest[box[at]])
        rows.put_distance(at, starts[best], ends[best])
        rows.put(tags[parents[box[at]]])


def look_alikes(features: Array, rows: Rows) -> Array:
    """Gives, for each block, how often the most repeated box around it occurs."""
    outline, first_copy = features.outline, rows.integers(features.first_copy)
    size, link, prose = rows.floats(features.size), rows.floats(features.link), rows.floats(features.prose)
    path, paths = rows.integers(outline.path), rows.integers(outline.paths)
    levels, box, counts = (
        rows.integers(outline.levels),
        rows.integers(outline.box),
        rows.integers(outline.counts),
    )
    count, boxes = outline.blocks, outline.boxes
    sums, all_prose = rows.zeros(5 * boxes), rows.floats(features.totals)[2 * boxes]
    for at in range(count):
        sums[5 * path[at]] += 1
        sums[5 * path[at] + 1] += size[at]
        sums[5 * path[at] + 2] += size[at] * link[at]
        sums[5 * path[at] + 3] += prose[at]
        sums[5 * path[at] + 4] += first_copy[at] != at
    # Posts, comments and cards are boxes of several blocks that repeat.
    on_path, repeats, highest = rows.zeros(boxes), rows.zeros(boxes), rows.zeros(boxes)
    for number in range(boxes):
        on_path[paths[number]] += counts[number] > 2
    for number in range(boxes):
        repeats[number] = highest[number] = on_path[paths[number]] if counts[number] > 2 else 0
    outline.handed_down(highest)
    of_blocks = np.empty(count)
    most_repeats = rows.floats(of_blocks)
    for at in range(count):
        first, most_repeats[at] = 5 * path[at], highest[box[at]]
        rows.begin(at)
        rows.put(sums[first])
        rows.put(sums[first + 1] / sums[first])
        rows.put(sums[first + 2] / sums[first + 1])
        rows.put(sums[first + 3] / (all_prose + 1))
        rows.put(sums[first + 4] / sums[first])
        rows.put(most_repeats[at])
        rows.put(repeats[levels[at]])
        rows.put(repeats[levels[count + at]])
    return of_blocks
