"""A crawl's templates."""

from operator import itemgetter
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from crawler.api import templates
from crawler.errors import BadInputError
from crawler.reports.pages import id_of, page_rows, snapshot_of
from crawler.reports.siblings import sibling_pattern, siblings_of
from crawler.templates import Template
from crawler.web.api.pages import stored_page
from crawler.web.api.shapes import After, Answer, Body, Limit, Listing, listing_of_all
from crawler.web.problems import NotFoundError
from crawler.web.service import Current, Served

router = APIRouter(prefix="/crawls/{crawl}/templates", tags=["templates"])

_SIBLINGS = 5

Name = Annotated[str, Field(min_length=1, max_length=100)]
PageName = Annotated[str, Field(description="A stored page's id or URL.")]
Values = Annotated[list[Annotated[str, Field(max_length=20_000)]], Field(max_length=50)]


class Text(Body):
    toml: str
    name: Name = Field("template", description="For a text that gives none.")


class Example(Body):
    page: PageName
    values: dict[Name, Values] = Field(max_length=30, examples=[{"price": ["$41,200"]}])


class Lesson(Body):
    examples: list[Example] = Field(min_length=1, max_length=10)
    name: Name = "learnt"
    url: str | None = Field(
        None, max_length=1000, description="By default, the shape of the examples' siblings."
    )


class Trial(Body):
    toml: str
    pages: list[PageName] = Field(min_length=1, max_length=20)


class Described(Answer):
    name: str
    url: str
    fields: list[str]
    toml: str


class Taken(Answer):
    """What a template takes from one page."""

    id: str
    url: str
    title: str | None
    fields: dict[str, Any]


class Reading(Taken):
    records: list[dict[str, Any]]
    missing: list[str]
    warnings: list[str]


class Learnt(Described):
    warnings: list[str]
    results: list[Taken] = Field(description=f"On the examples, and then on up to {_SIBLINGS} siblings.")


@router.get("", response_model=Listing[Described])
def list_templates(service: Served, run: Current, after: After = "", limit: Limit = 50) -> dict[str, Any]:
    """The stored templates, by name."""
    return listing_of_all(
        templates.list_templates(service.backends, run.crawl), after, limit, itemgetter("name")
    )


@router.post("", response_model=Listing[Described], status_code=201)
def save_templates(service: Served, run: Current, body: Text) -> dict[str, Any]:
    """Stores the templates of one text, in place of any with their names."""
    return {
        "items": templates.save_templates(service.backends, run.crawl, body.toml, body.name),
        "next": None,
    }


@router.delete("/{name:path}", status_code=204)
def remove_template(service: Served, run: Current, name: str) -> None:
    try:
        templates.remove_template(service.backends, run.crawl, name)
    except BadInputError as error:
        raise NotFoundError(str(error)) from None


@router.post("/learn", response_model=Learnt)
def learn_template(service: Served, run: Current, body: Lesson) -> dict[str, Any]:
    """A template from the values wanted on stored pages, with what it takes from their siblings. It is not saved."""
    rows = [
        stored_page(service, run, id_of(service.store, run.crawl, one.page) or one.page)
        for one in body.examples
    ]
    ids = [row["_id"] for row in rows]
    examples = [(key, example.values) for key, example in zip(ids, body.examples, strict=True)]
    url = body.url or sibling_pattern(service.store, run.crawl, rows)
    learnt = templates.learn_template(service.backends, run.crawl, examples, body.name, url)
    template = Template.from_toml(learnt["toml"])
    rows += page_rows(
        service.store, run.crawl, siblings_of(service.store, run.crawl, rows, template, _SIBLINGS)
    )
    # Only the fields are read: extracting each page again, as `try` does, takes ten times as long.
    results = [
        {"id": row["_id"], "url": row["url"], "title": row["title"], "fields": template.read(page).fields}
        for row in rows
        if (page := snapshot_of(service.store, row))
    ]
    return learnt | {"results": results}


@router.post("/try", response_model=Listing[Reading])
def try_template(service: Served, run: Current, body: Trial) -> dict[str, Any]:
    """What a template takes from stored pages. Nothing is changed."""
    results = templates.apply_template(service.backends, run.crawl, body.toml, body.pages)
    ids = [id_of(service.store, run.crawl, page) or page for page in body.pages]
    return {"items": [result | {"id": key} for key, result in zip(ids, results, strict=True)], "next": None}
