"""The features that tell where a block stands among the others. Each function takes the `Features` so far."""

import numpy as np

from crawler.extraction.body.characters import QUOTE
from crawler.extraction.body.cues import TAG_CODES
from crawler.extraction.body.rows import Array, Rows


def position(features: Array) -> Array:
    """In the page, from the headline, and under the last heading."""
    size, link, tag, phrase = features.size.data, features.link.data, features.tag.data, features.phrase.data
    sums, is_heading, anchor = features.sums.data, features.is_heading.data, features.anchor
    depth = features.outline.depths[features.outline.box].data
    count = len(size)
    rows = Rows(count)
    heading = legal = related = comments = 0
    for at in range(count):
        if is_heading[at]:
            heading = at
        if at > anchor and size[at] < 40:  # lines that close an article
            legal += phrase[at] == 1
            related += phrase[at] == 2
            comments += phrase[at] == 3
        rows.put(at / count)
        rows.put(sums[2, at] / (sums[2, count] + 1))
        rows.put(sums[2, count] - sums[2, at + 1])
        rows.put(at - anchor)
        rows.put(sums[1, at] - sums[1, anchor])
        rows.put(sums[2, at] - sums[2, anchor])
        rows.put(at - heading)
        rows.put(phrase[heading])
        rows.put(tag[heading])
        rows.put(link[heading])
        rows.put(legal)
        rows.put(related)
        rows.put(comments)
        rows.put(depth[at] - depth[anchor])
    return rows.matrix()


def since_opening(features: Array) -> Array:
    """How far the page has moved on from the first prose below the headline. Teasers for other stories follow it."""
    size, link, prose, anchor = features.size.data, features.link.data, features.prose.data, features.anchor
    path, is_heading, count = features.outline.path.data, features.is_heading.data, len(features.size)
    levels = features.outline.levels.data
    opening = anchor
    for at in range(anchor + 1, count):
        if prose[at] > 40 and not is_heading[at]:
            opening = at
            break
    rows = Rows(count)
    titles = changes = boxes = 0
    last_title, last_prose = -count, opening
    for at in range(count):
        if at > opening and link[at] > 0.8 and size[at] > 20:
            titles += is_heading[at]
            last_title = at
        if at > opening and prose[at] > 20:
            changes += path[at] != path[last_prose]
            boxes += levels[0, at] != levels[0, last_prose]
        rows.put(at - opening)
        rows.put(path[at] == path[opening])
        rows.put((levels[0, at] == levels[0, opening]) + (levels[1, at] == levels[1, opening]))
        rows.put(titles)
        rows.put(min(at - last_title, 30))
        rows.put(changes)
        rows.put(boxes)
        if at > opening and prose[at] > 20:
            last_prose = at
    return rows.matrix()


def rings(features: Array) -> tuple[Array, Array, Array]:
    """The boxes around the headline are rings. Text beyond one full of prose is seldom wanted.

    Gives each block's innermost ring, the ring inside that, and the features.
    """
    outline, totals, anchor = features.outline, features.totals.data, features.anchor
    starts, ends, depths, box = outline.starts.data, outline.ends.data, outline.depths.data, outline.box.data
    is_article = outline.tags == TAG_CODES["article"]
    article = outline.highest(np.arange(len(starts)) * is_article).data
    titles = (features.tag == TAG_CODES["h1"]).cumsum().data
    around: Array = np.array(outline.boxes_around(anchor, anchor), np.int64).data
    table: Array = np.empty((2, len(box)), np.int64)
    found = table.data
    rows = Rows(len(box))
    depth, deepest = 0, len(around) - 1
    for at in range(len(box)):
        while depth < deepest and starts[around[depth + 1]] <= at <= anchor:
            depth += 1
        while ends[around[depth]] <= at:
            depth -= 1
        found[0, at] = ring = around[depth]
        found[1, at] = inner = around[min(depth + 1, deepest)]
        rows.put(totals[2, inner])
        rows.put(totals[2, inner] / (totals[2, ring] + 1))
        rows.put(totals[2, ring] / (totals[2, 0] + 1))
        rows.put(totals[1, ring] / totals[0, ring])
        rows.put(depths[box[at]] - depth)
        rows.put((article[box[at]] == article[box[anchor]]) * 2 + (article[box[at]] > 0))
        rows.put(titles[at] - titles[anchor])
    return table[0], table[1], rows.matrix()


def neighbours(features: Array) -> Array:
    size, link, tag, sums = features.size.data, features.link.data, features.tag.data, features.sums.data
    is_closed = (features.letters.closing >= QUOTE).data
    count = len(size)
    rows = Rows(count)
    for at in range(count):
        for other in (at - 1, at + 1, at - 2, at + 2):
            exists = 0 <= other < count
            rows.put(size[other] if exists else -1)
            rows.put(link[other] if exists else -1)
            if at - 1 <= other <= at + 1:
                rows.put(tag[other] if exists else -1.0)
                rows.put(is_closed[other] if exists else -1.0)
        for width in (3, 10):
            for after in range(2):
                start = at + 1 if after else max(at - width, 0)
                end = min(at + 1 + width, count) if after else at
                rows.put((sums[1, end] - sums[1, start]) / (sums[0, end] - sums[0, start] + 1))
                rows.put(sums[2, end] - sums[2, start])
    return rows.matrix()


def ancestors(features: Array) -> Array:
    outline = features.outline
    size, linked, prose = features.totals
    # The box with most prose directly in it, or in its children, usually is the article.
    gathered: Array = np.bincount(outline.levels[0], features.prose, len(size))
    gathered += np.bincount(outline.levels[1], features.prose, len(size)) / 2
    link = linked / (size + 1)
    gathered *= 1 - link
    best = gathered.argmax()
    gathered /= gathered[best] + 1
    mean_size = size / np.maximum(outline.counts, 1)
    measures: Array = np.array((size, link, prose / (prose[0] + 1), mean_size, outline.counts, gathered)).data
    levels, starts, ends, box = outline.levels.data, outline.starts.data, outline.ends.data, outline.box.data
    nearest, parent_tags = outline.highest(gathered).data, outline.tags[outline.parents].data
    rows = Rows(len(box))
    for at in range(len(box)):
        for measure in range(len(measures)):
            for level in range(len(levels)):
                rows.put(measures[measure, levels[level, at]])
        for level in range(2):
            rows.put(at - starts[levels[level, at]])
        for level in range(2):
            rows.put(ends[levels[level, at]] - at)
        rows.put(nearest[box[at]])
        rows.put_distance(at, starts[best], ends[best])
        rows.put(parent_tags[box[at]])
    return rows.matrix()


def look_alikes(features: Array) -> tuple[Array, Array]:
    """For each block, how often the most repeated box around it occurs; and the features."""
    outline = features.outline
    path, levels, first_copy = outline.path.data, outline.levels.data, features.first_copy.data
    size, linked, prose = [measure.data for measure in features.measures]
    sums: Array = np.zeros((len(outline.paths), 5)).data
    for at in range(len(path)):
        sums[path[at], 0] += 1
        sums[path[at], 1] += size[at]
        sums[path[at], 2] += linked[at]
        sums[path[at], 3] += prose[at]
        sums[path[at], 4] += first_copy[at] != at
    # Posts, comments and cards are boxes of several blocks that repeat.
    several = outline.counts > 2
    of_boxes = np.bincount(outline.paths, several)[outline.paths] * several
    of_blocks = outline.highest(of_boxes)[outline.box]
    repeats, most_repeats, all_prose = of_boxes.data, of_blocks.data, features.totals[2, 0]
    rows = Rows(len(path))
    for at in range(len(path)):
        count = sums[path[at], 0]
        rows.put(count)
        rows.put(sums[path[at], 1] / count)
        rows.put(sums[path[at], 2] / sums[path[at], 1])
        rows.put(sums[path[at], 3] / (all_prose + 1))
        rows.put(sums[path[at], 4] / count)
        rows.put(most_repeats[at])
        rows.put(repeats[levels[0, at]])
        rows.put(repeats[levels[1, at]])
    return of_blocks, rows.matrix()
