"""A PDF page's ruled tables, from the lines that it draws and where its characters stand."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_float
from itertools import islice, pairwise
from typing import Any, NamedTuple

from crawler.extraction.files.parts import Part, cell, table
from crawler.extraction.files.plain import join_lines, tidy

_NEAR = 3.0
"""Points. Lines that are closer than this touch, or are one line."""
_MOST_OBJECTS, _MOST_SEGMENTS, _MOST_RULES, _MOST_CELLS = 20_000, 20_000, 400, 5000
"""Beyond these, the page is a drawing."""


class Rule(NamedTuple):
    """A level or upright line. As everywhere here, places are on the page as it is shown, and y grows downwards."""

    at: float
    start: float
    end: float


def shown(x: float, y: float, rotation: int) -> tuple[float, float]:
    return {90: (y, x), 180: (-x, y), 270: (-y, -x)}.get(rotation, (x, -y))


class Grid:
    def __init__(self, level: list[Rule], upright: list[Rule]) -> None:
        self._level, self._upright = (
            defaultdict[float, list[Rule]](list),
            defaultdict[float, list[Rule]](list),
        )
        for rules, by_place in ((level, self._level), (upright, self._upright)):
            for rule in rules:
                by_place[rule.at].append(rule)
        self._xs, self._ys = sorted(self._upright), sorted(self._level)
        # A table may have no line at its sides.
        left, right = min(rule.start for rule in level), max(rule.end for rule in level)
        self._xs = (
            [left] * (left < self._xs[0] - 5 * _NEAR)
            + self._xs
            + [right] * (right > self._xs[-1] + 5 * _NEAR)
        )
        self._texts: dict[tuple[int, int], list[str]] = defaultdict(list)
        self._first: dict[tuple[int, int], tuple[int, int]] = {}
        """For each square, the top left one of its cell."""
        if (len(self._xs) - 1) * (len(self._ys) - 1) <= _MOST_CELLS:
            self._find_cells()

    def _find_cells(self) -> None:
        for row, (top, bottom) in enumerate(pairwise(self._ys)):
            for column, (left, right) in enumerate(pairwise(self._xs)):
                first = (row, column)
                if column and not _covers(self._upright[left], (top + bottom) / 2):
                    first = self._first[row, column - 1]
                elif row and not _covers(self._level[top], (left + right) / 2):
                    first = self._first[row - 1, column]
                self._first[row, column] = first

    def cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        return self._first.get((bisect(self._ys, y) - 1, bisect(self._xs, x) - 1))

    def add(self, place: tuple[int, int], text: str) -> None:
        self._texts[place].append(text)

    @property
    def is_table(self) -> bool:
        """A frame around a paragraph is none, and nor is a chart's empty grid."""
        filled = [place for place, text in self._texts.items() if "".join(text).strip()]
        is_used = len(filled) >= 0.15 * len(set(self._first.values()))
        return is_used and len({row for row, _ in filled}) > 1 and len({column for _, column in filled}) > 1

    def parts(self) -> list[Part]:
        ends = {first: square for square, first in sorted(self._first.items())}
        rows = defaultdict(list)
        for (row, column), (last_row, last_column) in sorted(ends.items()):
            text = join_lines(tidy("".join(self._texts[row, column])).splitlines())
            rows[row].append(cell(text, max(last_column - column, 0) + 1, last_row - row + 1))
        return table(rows.values())


def _covers(rules: list[Rule], place: float) -> bool:
    return any(rule.start <= place <= rule.end for rule in rules)


def find_tables(page: Any, layer: Any) -> list[Grid]:
    import pypdfium2.raw as pdfium

    rotation = page.get_rotation()
    level, upright = [], []
    for (x0, y0), (x1, y1) in islice(_segments(page, rotation), _MOST_SEGMENTS):
        if abs(y1 - y0) < 1 < abs(x1 - x0):
            level.append(Rule(y0, min(x0, x1), max(x0, x1)))
        elif abs(x1 - x0) < 1 < abs(y1 - y0):
            upright.append(Rule(x0, min(y0, y1), max(y0, y1)))
    level, upright = _merged(level), _merged(upright)
    if max(len(level), len(upright)) > _MOST_RULES or not (grids := list(_grids(level, upright))):
        return []
    last = None
    for index in range(layer.count_chars()):
        character = chr(min(pdfium.FPDFText_GetUnicode(layer, index), 0x10FFFF))
        if not character.isspace():
            x, y = centre_of(layer, index, rotation)
            last = next(((grid, place) for grid in grids if (place := grid.cell_at(x, y))), None)
        if last:
            last[0].add(last[1], character)
    return [grid for grid in grids if grid.is_table]


def centre_of(layer: Any, index: int, rotation: int) -> tuple[float, float]:
    left, bottom, right, top = layer.get_charbox(index, loose=True)
    return shown((left + right) / 2, (bottom + top) / 2, rotation)


def _segments(page: Any, rotation: int) -> Iterator[tuple[tuple[float, float], tuple[float, float]]]:
    import pypdfium2.raw as pdfium

    x, y = c_float(), c_float()
    for path in islice(page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1), _MOST_OBJECTS):
        matrix, start, before = path.get_matrix(), None, None
        for index in range(min(pdfium.FPDFPath_CountSegments(path), _MOST_SEGMENTS)):
            segment = pdfium.FPDFPath_GetPathSegment(path, index)
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            point = shown(*matrix.on_point(x.value, y.value), rotation)  # type: ignore[call-arg]
            kind = pdfium.FPDFPathSegment_GetType(segment)
            if kind == pdfium.FPDF_SEGMENT_MOVETO:
                start = point
            elif kind == pdfium.FPDF_SEGMENT_LINETO and before:
                yield before, point
            if start and pdfium.FPDFPathSegment_GetClose(segment):
                yield point, start
            before = point


def _merged(rules: list[Rule]) -> list[Rule]:
    """Programs draw a line cell by cell, or as both sides of a thin box."""
    snapped, at = [], None
    for rule in sorted(rules):
        at = rule.at if at is None or rule.at - at > _NEAR else at
        snapped.append(rule._replace(at=at))
    merged: list[Rule] = []
    for rule in sorted(snapped):
        if merged and merged[-1].at == rule.at and rule.start <= merged[-1].end + _NEAR:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, rule.end))
        else:
            merged.append(rule)
    return [rule for rule in merged if rule.end - rule.start > 2 * _NEAR]


def _grids(level: list[Rule], upright: list[Rule]) -> Iterator[Grid]:
    """Each group of lines that cross each other."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for post in upright:
        crossed = {
            rule
            for rule in level
            if rule.start - _NEAR <= post.at <= rule.end + _NEAR
            and post.start - _NEAR <= rule.at <= post.end + _NEAR
        }
        joined = [group for group in groups if group[0] & crossed]
        groups = [group for group in groups if not group[0] & crossed]
        groups.append(
            (
                crossed.union(*(one for one, _ in joined)),
                [post, *(one for _, posts in joined for one in posts)],
            )
        )
    yield from (Grid(list(rules), posts) for rules, posts in groups if len(rules) > 2)
