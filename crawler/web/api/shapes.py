"""What requests and answers have in common."""

import json
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Query, Request
from pydantic import BaseModel, ConfigDict, Field, model_validator

from crawler.errors import BadInputError
from crawler.util.redact import one_line

T = TypeVar("T")

Limit = Annotated[int, Query(ge=1, le=200, description="The most items to give.")]
After = Annotated[str, Query(max_length=200, description="The `next` of the answer before.")]

PickedColumns = Annotated[str, Query(max_length=2000, description="Only these fields, with commas between.")]

_DEEPEST = 8


def refuse_unknown(request: Request) -> None:
    """A dependency. The routes of the first release ignore a misspelt parameter, and have to go on doing so."""
    waiting, known = [request.scope["route"].dependant], []
    while waiting:
        known += [parameter.alias for parameter in waiting[-1].query_params]
        waiting[-1:] = waiting[-1].dependencies
    if names := sorted(request.query_params.keys() - {*known}):
        takes = ", ".join(known) or "none"
        raise BadInputError(f"unknown parameter '{one_line(names[0], 60)}': this route takes {takes}")


class Listing(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Send it as `after` for more. It is null at the end.")


def listing(found: Sequence[Any], limit: int, key: Callable[[Any], str]) -> dict[str, Any]:
    """`found` has an item beyond `limit` if there are more."""
    return {"items": list(found[:limit]), "next": key(found[limit - 1]) if len(found) > limit else None}


def listing_of_all(items: Sequence[Any], after: str, limit: int, key: Callable[[Any], str]) -> dict[str, Any]:
    """For things so few that they are all read at once."""
    return listing([item for item in sorted(items, key=key) if key(item) > after], limit, key)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _is_plain(cls, value: Any) -> Any:
        level = [value]
        for _ in range(_DEEPEST):
            level = [inner for item in level for inner in _members(item)]
        if level:
            raise ValueError(f"it is nested more than {_DEEPEST} deep")
        try:
            json.dumps(value, ensure_ascii=False, default=str).encode()
        except UnicodeEncodeError:
            raise ValueError("it holds half of a surrogate pair, which is no character") from None
        return value


def _members(item: Any) -> list[Any]:
    return list(item.values()) if isinstance(item, dict) else item if isinstance(item, list) else []


class Answer(BaseModel):
    """It may have more fields than are named."""

    model_config = ConfigDict(extra="allow")
