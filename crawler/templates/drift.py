"""Noticing that a site has changed under its template."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import sqrt

LEAST_PAGES = 3
LEAST_FALL = 0.25
_STANDARD_ERRORS = 2.4


@dataclass(slots=True)
class Fill:
    """How many pages one template read in a run, and on how many of them each field was found."""

    pages: int = 0
    filled: dict[str, int] = field(default_factory=dict)

    def add(self, filled: Mapping[str, bool]) -> None:
        """Counts one page, from its `Reading.filled`."""
        self.pages += 1
        for name, found in filled.items():
            self.filled[name] = self.filled.get(name, 0) + found


@dataclass(frozen=True, slots=True)
class Drift:
    template: str
    field: str
    before: float
    now: float
    pages: int

    def __str__(self) -> str:
        return (
            f"template {self.template}: {self.field} is found on {self.now:.0%} of {self.pages} pages, "
            f"down from {self.before:.0%}; the site may have changed"
        )


def find_drift(earlier: Mapping[str, Fill], current: Mapping[str, Fill]) -> list[Drift]:
    """The fields whose fill rate fell by a quarter or more, and by more than chance explains.

    Both arguments are keyed by template name. A field that is never found needs a count of 0 in `current`:
    one with no count is taken to have been removed from the template.
    """
    fallen = []
    for template, new in sorted(current.items()):
        old = earlier.get(template)
        if old is None or min(old.pages, new.pages) < LEAST_PAGES:
            continue
        for name in sorted(old.filled.keys() & new.filled.keys()):
            before, now = old.filled[name] / old.pages, new.filled[name] / new.pages
            pooled = min((old.filled[name] + new.filled[name]) / (old.pages + new.pages), 1)
            error = sqrt(pooled * (1 - pooled) * (1 / old.pages + 1 / new.pages))
            if now <= before * (1 - LEAST_FALL) and before - now > _STANDARD_ERRORS * error:
                fallen.append(Drift(template, name, before, now, new.pages))
    return fallen
