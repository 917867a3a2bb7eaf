"""The geometry of the throughput chart, in a box of 100 by 100."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple


class Chart(NamedTuple):
    line: str
    top: float
    peak: float
    start: str
    end: str


def chart_of(rates: Sequence[tuple[float, float]]) -> Chart | None:
    if not rates:
        return None
    peak = max(rate for _, rate in rates)
    unit = 10 ** math.floor(math.log10(max(peak, 1)))
    top = next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= peak)
    start, end = rates[0][0], rates[-1][0]
    points = (
        [((at - start) / (end - start), rate) for at, rate in rates]
        if end > start
        else [(0, peak), (1, peak)]
    )
    line = " ".join(f"{100 * x:.2f},{100 - 100 * rate / top:.2f}" for x, rate in points)
    return Chart(line, top, peak, *(datetime.fromtimestamp(at, UTC).isoformat() for at in (start, end)))
