"""A source: a named list page or feed, whose rows a run fetches."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from crawler.config.option_types import Depth, Patterns
from crawler.model.urls import digest, resolve, url_key
from crawler.util.redact import one_line, without_secrets


def _name(typed: str) -> str:
    name = " ".join(one_line(typed, 1000).split())
    if not 0 < len(name) <= 100:
        raise ValueError("a source's name has 1 to 100 characters")
    return name


def _url(typed: str) -> str:
    if resolve(typed) is None:
        raise ValueError(f"'{one_line(without_secrets(typed), 80)}' is not an http(s) URL")
    return typed


class Source(BaseModel):
    """Several lists may share a name, and then share its rules."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    name: Annotated[str, AfterValidator(_name)]
    url: Annotated[str, AfterValidator(_url)]
    follow: Patterns = []
    deny: Patterns = []
    depth: Depth = None

    @property
    def id(self) -> str:
        return digest("source", url_key(self.url))[:16]


Sources = Annotated[list[Source], Field(max_length=10_000)]
