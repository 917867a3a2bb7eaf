"""A query generator, as a run's options hold it. `inputs.generators` makes one from what a user wrote."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

PLACEHOLDER = r"\{([^{}]+)\}"
Day = Annotated[date | str, Field(union_mode="left_to_right")]
"""Text is a relative date, which each run settles anew."""
_RELATIVE = re.compile(
    r"(today|yesterday|今天|昨天)? ?(?:([-+]) ?(\d{1,4}) ?([dwmy])[a-z]*)?|(\d{1,4}) ?([dwmy])[a-z]* ago"
)
_UNITS = {"d": (1, "day"), "w": (7, "day"), "m": (1, "month"), "y": (12, "month")}


class _Value(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Numbers(_Value):
    first: int
    last: int
    step: int
    format: str


class Dates(_Value):
    first: Day
    last: Day
    step: int
    unit: Literal["day", "month"]
    format: str
    end: str | None
    """The parameter that takes each period's last day."""


class Words(_Value):
    """A file's words are in the store, since a worker may lack the file and options are read all the time."""

    digest: str
    count: int


Parameter = str | list[str] | Numbers | Dates | Words


class Generator(_Value):
    url: str
    method: Literal["GET", "POST"]
    encoding: str
    params: dict[str, Parameter]
    form_page: str | None
    """Fetched before each query, for the hidden fields of its form."""
    headers: dict[str, str] = {}
    body: str | None = None
    """The text of a JSON body, with `{names}` in it."""
    recipe: str | None = None
    """The TOML of the rules for its answers' rows and next pages."""


def day_meant(text: str, today: date) -> date | None:
    """For `today`, `yesterday`, `today-7d`, `-2 weeks` or `3 months ago`; else None."""
    found = _RELATIVE.fullmatch(re.sub(r"^(today ?[-+] ?\d+)$", r"\1d", text.lower())) if text else None
    if found is None:
        return None
    count = -int(found[5]) if found[5] else int(found[2] + found[3]) if found[3] else 0
    times, unit = _UNITS[found[4] or found[6] or "d"]
    try:
        return later(today - timedelta(days=found[1] in ("yesterday", "昨天")), count * times, unit)
    except (ValueError, OverflowError):
        return None


def later(day: date, count: int, unit: str) -> date:
    if unit == "day":
        return day + timedelta(days=count)
    year, month = divmod(12 * day.year + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
