"""The steps through a list. Each is a query's request, which carries all that the next worker needs."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from crawler.html.forms.submission import Submission
from crawler.lists.queries import Query, packed
from crawler.model.entries import Entry
from crawler.model.urls import digest, url_key

if TYPE_CHECKING:
    from crawler.templates.recipe import Recipe

GOES_ON = "list_goes_on"
"""The `reason` of a visit whose list has rows that the run did not reach."""
SEEMS_TO_GO_ON = " seems to go on: "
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
        entry = query.but(step=step, in_session=True).entry(sent, headers)
        return entry if query.values else entry.but(type="next_page")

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
        return step.entry(query_of(self.origin, attempt, 1), Submission("GET", self.origin))


def query_of(origin: str, attempt: int, page: int) -> Query:
    return Query(digest("list", url_key(origin), str(attempt))[:16], {}, page)


def goes_on(origin: str, why: str) -> str:
    """A visit's `detail`, by which the summary finds the list."""
    return f"the list at {origin}{SEEMS_TO_GO_ON}{why}"


def resumed(first: dict[str, Any], attempt: int, expected: int) -> dict[str, Any]:
    """The first step of a recipe that was just learnt. A second attempt's steps need keys of their own."""
    query, step = Query.of(first["request"]), Step.of(first["request"])
    assert step
    query = query.but(id=query_of(step.origin, attempt, 0).id)
    # A pinned row or an advertisement may have been among those shown.
    step = step.but(attempt=attempt, expected=max(int(0.8 * expected), 1))
    sent = step.entry(query, Submission("GET", first["url"]))
    return first | {"request": first["request"] | sent.request}


class Verdict(NamedTuple):
    has_ended: bool
    next: dict[str, Any] | None
    detail: str


def refused_step(step: Step, status: int, detail: str, may_pass: bool) -> Verdict:
    """For a step that was answered with an error. Many servers answer a page past the end so."""
    is_short = step.seen < step.expected or step.total - step.seen > step.size
    is_past_end = step.may_end or status in (400, 404, 410, 416, 422)
    if step.index and is_past_end and not is_short and status != 429:
        return Verdict(True, None, f"the list at {step.origin} ends before this page")
    # A server that is busy in the middle of a list says nothing against the recipe.
    entry = (
        None if status in (429, 502, 503, 504) or (may_pass and step.index > 1) else step.back_to_browser()
    )
    said = f"the list at {step.origin} has a page that failed ({detail}), so it goes to the browser"
    return Verdict(False, packed(entry) if entry else None, said)
