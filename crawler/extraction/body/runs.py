"""A block's text from its runs, and edits to those runs."""

from collections.abc import Iterable
from itertools import groupby

from crawler.extraction.body.blocks import CODE, LINE_BREAK, LOWERED, RAISED, VERBATIM, Block, Layout
from crawler.extraction.body.formulas import formulas_in
from crawler.extraction.body.raised import in_plain_text
from crawler.html.strings import squeeze

BLANK = " \n\u200b\u200c\u200d\u2060\ufeff"


def tidy_prose(text: str) -> str:
    text = squeeze(text)
    if LINE_BREAK in text:
        text = "\n".join(filter(None, map(str.strip, text.split(LINE_BREAK))))
    return text.strip(BLANK)


def with_scripts(runs: list[str], styles: list[int]) -> str:
    """The runs joined, with superscripts and subscripts told from the rest."""
    pieces = []
    for level, group in groupby(
        zip(runs, styles, strict=True), lambda run: max(run[1], 0) & (RAISED | LOWERED)
    ):
        text = "".join([run for run, _ in group])
        pieces.append(in_plain_text(text, bool(level & RAISED)) if level else text)
    return "".join(pieces)


def mark_formulas(layout: Layout, start: int) -> bool:
    """Gives the TeX in the last runs, from `start` on, runs of its own. Says whether there was any."""
    runs, styles = layout.runs[start:], layout.styles[start:]
    masked = [
        "\x01" * len(run) if style > 0 and style & (CODE | VERBATIM) else run
        for run, style in zip(runs, styles, strict=True)
    ]
    found = list(formulas_in("".join(masked)))
    if not found:
        return False
    del layout.runs[start:], layout.styles[start:]
    marks = {run: layout.marks.pop(run) for run in range(start, start + len(runs)) if run in layout.marks}
    for place, text, style in _edited(runs, styles, found):
        if place + start in marks and style != VERBATIM:
            layout.marks[len(layout.runs)] = marks[place + start]
        layout.runs.append(text)
        layout.styles.append(style)
    return True


def without(layout: Layout, block: Block, spans: Iterable[tuple[int, int]]) -> Block:
    """The block with these stretches of its joined runs taken out. Its runs keep their places."""
    runs, styles = layout.runs[block.start : block.end], layout.styles[block.start : block.end]
    left = [""] * len(runs)
    for place, text, _ in _edited(runs, styles, [(start, end, "") for start, end in spans]):
        left[place] += text
    layout.runs[block.start : block.end] = left
    return block.with_text(tidy_prose(with_scripts(left, styles)))


def _edited(
    runs: list[str], styles: list[int], edits: list[tuple[int, int, str]]
) -> list[tuple[int, str, int]]:
    """What remains of each run, by its place, with the replacements in between."""
    pieces, end, done = [], 0, 0
    edits = edits[::-1]
    for place, (run, style) in enumerate(zip(runs, styles, strict=True)):
        start, end = end, end + len(run)
        while edits and edits[-1][0] < end:
            first, last, replacement = edits.pop()
            pieces += [
                (place, run[max(done - start, 0) : first - start], style),
                (place, replacement, VERBATIM),
            ]
            done = last
        pieces.append((place, run[max(done - start, 0) :], style))
    return [piece for piece in pieces if piece[1] or piece[2] < 0]
