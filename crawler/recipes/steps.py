"""The steps through a list. Each is a query's request, which carries all that the next worker needs."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

from crawler.forms.queries import Query
from crawler.html.forms.submission import Submission
from crawler.model.entries import Entry
from crawler.model.urls import digest, url_key

if TYPE_CHECKING:
    from crawler.templates.recipe import Recipe

GOES_ON = "list_goes_on"
"""The `reason` of a visit whose list has rows that the run did not reach."""
LEARN, DRIVE = 1, 2
"""What the browser does with a list that a step has sent back to it."""


@lru_cache(maxsize=256)
def loaded_recipe(toml: str) -> "Recipe":
    from crawler.config.saved_text import parse_toml
    from crawler.templates.recipe_loading import recipe_of

    return recipe_of(parse_toml(toml, may_quote=False)["list"], is_checked=True)


@dataclass(frozen=True)
class Step:
    """An entry carries it as `request["query"]["step"]`."""

    origin: str
    """The list's own page."""
    recipe: str = ""
    """Its TOML, so that no worker has to have heard of it."""
    values: dict[str, Any] = field(default_factory=dict)
    index: int = 0
    """How many requests of the recipe came before."""
    seen: int = 0
    """Rows so far."""
    size: int = 0
    """The rows of the fullest page."""
    first: str = ""
    """A hash of the first page's rows, to notice a pager that starts over."""
    may_end: bool = False
    """The page before was not full."""
    total: int = 0
    """How many rows the list has said it has."""
    expected: int = 0
    """How many rows the browser has shown in this run."""
    attempt: int = 0
    """0, `LEARN` or `DRIVE`."""
    is_return: bool = False
    """This is the list's own page again, for the browser."""

    @classmethod
    def of(cls, request: Mapping[str, Any]) -> Self | None:
        step = request.get("query", {}).get("step")
        return cls(**step) if step else None

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def entry(self, query: Query, sent: Submission, headers: Mapping[str, str] | None = None) -> Entry:
        step = {name: value for name, value in asdict(self).items() if value}
        return query.but(step=step, in_session=True).entry(sent, headers)

    def by_recipe(self, query: Query) -> Entry | None:
        request = loaded_recipe(self.recipe).request
        sent = request.send(self.values, self.origin) if request else None
        return self.entry(query, *sent) if sent else None

    def back_to_browser(self) -> Entry | None:
        """For a step that does not fit. A recipe that a user wrote is theirs to correct."""
        if self.is_return or (self.recipe and not loaded_recipe(self.recipe).learnt):
            return None
        attempt = DRIVE if self.expected or self.attempt else LEARN
        step = Step(self.origin, attempt=attempt, is_return=True)
        return step.entry(query_of(self.origin, attempt, 0), Submission("GET", self.origin))


def query_of(origin: str, attempt: int, page: int) -> Query:
    return Query(digest("list", url_key(origin), str(attempt))[:16], {}, page)
