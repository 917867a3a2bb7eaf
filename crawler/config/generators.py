"""A query generator, as a run's options hold it. `inputs.generators` makes one from what a user wrote."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict

PLACEHOLDER = r"\{([^{}]+)\}"


class _Value(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Numbers(_Value):
    first: int
    last: int
    step: int
    format: str


class Dates(_Value):
    first: date
    last: date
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
