"""Structures that are kept whole or not at all. The model scores their blocks one by one."""

from crawler.extraction.body.blocks import Layout
from crawler.extraction.body.cues import CUE, TAG_CODES
from crawler.extraction.body.features import Features
from crawler.extraction.body.outline import ABSENT
from crawler.extraction.body.rows import Array, where
from crawler.extraction.body.tables import read_table

_LINKED = 0.6  # of a panel's text, for it to be a list of other pages
_CITED = 12  # items of a list that a sentence introduces


def keep_whole(
    layout: Layout, features: Features, kept: Array, barred: Array, boilerplate: Array, is_article: bool
) -> None:
    """Adds to `kept`, which has some blocks already. Lists and threads have filters and profiles in such shapes."""
    places = where(kept)
    first, last = places[0], places[-1]
    _introduced_lists(layout, features, kept, boilerplate)
    for place in layout.formulas:
        kept[place] |= first < place < last or kept[max(place - 1, 0) : place + 2].any()
    if layout.panels and is_article:
        _panels(layout, features, kept, first, last)
    if features.head.is_wiki:
        _wiki_text(layout, features, kept, boilerplate)
    kept &= ~barred
    if features.outline.cues >> CUE["<table>"] & 1 and is_article:
        _tables(layout, features, kept, first, last, boilerplate)
        # The headline may be a cell too.
        kept &= ~barred | (features.outline.place == features.anchor)


def _introduced_lists(layout: Layout, features: Features, kept: Array, boilerplate: Array) -> None:
    """A kept line that ends in a colon promises the list or the code below it."""
    for place in where(kept[:-1] > kept[1:]):
        after = place + 1
        if (
            not layout.blocks[place].text.endswith((":", "："))
            or features.phrase[place]
            or boilerplate[after]
        ):
            continue
        box = layout.boxes[layout.blocks[after].box]
        if box.tag == "pre":
            kept[after] = True
        elif (
            box.tag == "li"
            and layout.boxes[box.parent].start == after
            and layout.ends[box.parent] - after <= _CITED
        ):
            kept[after : layout.ends[box.parent]] = True


def _panels(layout: Layout, features: Features, kept: Array, first: int, last: int) -> None:
    """Panels within the text, or beside one that is kept, each with its label."""
    groups: dict[int, list[int]] = {}
    for number, box in enumerate(layout.boxes):
        if box.element in layout.panels and layout.ends[number] > box.start:
            groups.setdefault(features.outline.paths[box.parent], []).append(number)
    size, linked, _ = features.totals
    for group in groups.values():
        spans = [slice(layout.boxes[number].start, layout.ends[number]) for number in group]
        if any(kept[span].any() or first < span.start <= last + 2 for span in spans):
            for number, span in zip(group, spans, strict=True):
                if linked[number] < _LINKED * size[number]:
                    kept[max(span.start - 1, 0) : span.stop] = True


def _tables(
    layout: Layout, features: Features, kept: Array, first: int, last: int, boilerplate: Array
) -> None:
    """A table of data that lacks some cells says something else."""
    outline = features.outline
    counts = outline.totals(kept * 1.0)
    for number in where((outline.bits >> CUE["<table>"] & 1 != 0) & (counts < outline.counts)):
        start, end = layout.boxes[number].start, layout.ends[number]
        is_within = first < start and end <= last and not boilerplate[start]
        is_plain = features.totals[1, number] < _LINKED * features.totals[0, number]
        if (counts[number] or is_within) and is_plain and read_table(layout, number):
            kept[start:end] = True


def _wiki_text(layout: Layout, features: Features, kept: Array, boilerplate: Array) -> None:
    """MediaWiki marks what its authors wrote, in which lists of links are content."""
    for number, box in enumerate(layout.boxes):
        span = slice(box.start, layout.ends[number])
        if "mw-parser-output" in box.name and kept[span].any():
            is_text = (features.tag <= TAG_CODES["p"]) | (features.tag == TAG_CODES["li"])
            is_text &= ~boilerplate & (features.reach[CUE["contents"]] == ABSENT)
            kept[span] |= is_text[span]
            return
