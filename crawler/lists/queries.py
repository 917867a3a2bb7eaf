"""A query on its way through the frontier: the form's page if it has tokens, then each page of results."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from crawler.html.forms.submission import Submission
from crawler.model.entries import Entry
from crawler.model.urls import url_key

Values = dict[str, str]


class Hit(NamedTuple):
    """A result, as much of it as a visit keeps."""

    id: str
    url: str | None
    title: str
    text: str


@dataclass(frozen=True)
class Query:
    """An entry carries it as `request["query"]`."""

    id: str
    values: Values
    """What tells it from the other queries of its form or generator."""
    page: int = 1
    fill: dict[str, Any] = field(default_factory=dict)
    """On the way to a form's page: the arguments of `fresh_submission`."""
    furniture: str = ""
    """Marks of the links and records that a page with no results has."""
    before: str = ""
    """A hash of the last page's results, to notice a pager that goes nowhere."""
    is_probe: bool = False
    moved: bool = False
    """This step was redirected."""
    in_session: bool = False
    """Its URLs do not tell it from other queries, so its pages have keys of their own."""
    step: dict[str, Any] = field(default_factory=dict)
    """If it pages through a list: the fields of its `recipes.steps.Step`."""

    @classmethod
    def of(cls, request: Mapping[str, Any]) -> Self:
        return cls(**{"values": {}, **request["query"]})

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def entry(self, sent: Submission, headers: Mapping[str, str] | None = None) -> Entry:
        query = self.but(in_session=self.in_session or sent.method == "POST", moved=False)
        request = sent.request_with(headers) | {
            "query": {name: value for name, value in vars(query).items() if value}
        }
        if query.in_session:
            # Without the request's own text, which may hold a token: a page keeps its id from run to run.
            request["key"] = f"query {query.id} {'form' if query.fill else query.page}"
        return Entry(sent.url, type="form" if query.page == 1 else "next_page", request=request)

    def by_way_of(
        self, form_page: str, method: str, action: str, values: Mapping[str, str], named: bool = False
    ) -> Entry:
        fill = {"method": method, "action": action, "values": dict(values), "named": named}
        return self.but(fill=fill, in_session=True).entry(Submission("GET", form_page))


def packed(entry: Entry) -> dict[str, Any]:
    """As `results["next"]` holds a step."""
    return {"url": entry.url, "type": entry.type, "request": entry.request}


def same_place(one: str | None, other: str | None) -> bool:
    """Whether two URLs differ in their queries at most."""
    return bool(one and other and url_key(one).partition("?")[0] == url_key(other).partition("?")[0])
