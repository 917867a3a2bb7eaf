"""The views that make, save and remove templates."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count, islice
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from crawler.api import templates as library
from crawler.errors import BadInputError
from crawler.model.records import record_of
from crawler.reports.lookalikes import survey
from crawler.reports.pages import is_html, snapshot_of
from crawler.runs.run import Run
from crawler.runs.templates import template_rows, write_templates
from crawler.store.base import Row
from crawler.templates import Template, TemplateSet
from crawler.templates.loading import load
from crawler.templates.pointing import Clicked
from crawler.web.api import pages, templates
from crawler.web.api.shapes import After, Body
from crawler.web.console.rendering import render
from crawler.web.service import Current, Served, Service

router = APIRouter(prefix="/crawls/{crawl}")

_SHOWN = 5
# Most crawls are read again in this time. For a larger one the view shows how far that has got.
_REFILL_SECONDS = 5.0


class Pick(Body):
    page: str
    name: templates.Name
    value: str = Field(max_length=20_000)
    at: Annotated[int, Field(ge=0)] | None = None
    """The number of the element that was clicked."""


class Lesson(Body):
    picks: list[Pick] = Field(min_length=1, max_length=300)
    name: templates.Name | None = None
    url: str | None = Field(None, max_length=1000)


class Draft(Body):
    toml: str
    replaces: str | None = None
    """The name under which the text was opened for editing."""


def _free_name(taken: Collection[str]) -> str:
    return next(name for number in count(1) if (name := f"template-{number}") not in taken)


@router.get("/templates")
def templates_view(
    request: Request, service: Served, run: Current, after: After = "", saved: bool = False
) -> Response:
    found, refill = templates.list_templates(service, run, after, 50), service.refills.of(run.crawl)
    return render(request, "templates", run=run, templates=found, after=after, saved=saved, refill=refill)


@router.get("/pages/{page}/template")
def pointing_view(request: Request, service: Served, run: Current, row: pages.Stored) -> Response:
    name = _free_name(template_rows(service.store, run.crawl))
    can_point = bool(row.get("_snapshot")) and is_html(row)
    return render(request, "page_template", run=run, page=record_of(row), name=name, can_point=can_point)


@router.post("/templates/preview")
def preview_part(request: Request, service: Served, run: Current, body: Lesson) -> Response:
    store, wanted = service.store, dict[str, dict[str, list[str]]]()
    for pick in body.picks:
        value = pick.value if pick.at is None else Clicked.of(pick.value, pick.at)
        wanted.setdefault(pick.page, {}).setdefault(pick.name, []).append(value)
    examples = [pages.stored_page(service, run, key) for key in islice(wanted, 10)]
    lessons = [(pages.snapshot_of(service, row), wanted[row["_id"]]) for row in examples]
    template = Template.learn(
        lessons, name=body.name or _free_name(template_rows(store, run.crawl)), url=body.url
    )
    found = survey(store, run.crawl, examples, template)
    if body.url is None:
        template = replace(template, url=found.pattern())
    matcher = TemplateSet([template])
    matched = [row for row in found.alike if matcher.match(row["url"])]
    missed = [row for row in found.alike if not matcher.match(row["url"])]
    strays = [row for row in found.others if matcher.match(row["url"])]

    def result(row: Row) -> Row:
        page = snapshot_of(store, row)
        return {
            "id": row["_id"],
            "url": row["url"],
            "title": row["title"],
            "fields": template.read(page).fields if page else {},
        }

    siblings = [row for row in matched if row["_id"] not in wanted][:_SHOWN]
    return render(
        request,
        "part_preview",
        run=run,
        template=template,
        results=list(map(result, [*examples, *siblings, *strays[:1]])),
        examples=len(examples),
        matched=len(matched) + len(strays),
        missed=missed,
        strays=len(strays),
        is_sample=found.is_sample,
    )


@router.post("/templates", status_code=204)
def save_draft(service: Served, run: Current, body: Draft) -> None:
    """Unlike the API, it replaces no template but the one that was being edited."""
    stored = template_rows(service.store, run.crawl)
    name = body.replaces or _free_name(stored)
    new = load(body.toml, name)
    if taken := next((one.name for one in new if one.name in stored and one.name != body.replaces), None):
        raise BadInputError(f"there is already a template '{taken}': give this one another name")
    library.save_templates(service.backends, run.crawl, body.toml, name)
    old = load(stored[name]["toml"], name) if name in stored else []
    if old and all(one.name != name for one in new):
        write_templates(service.store, run.crawl, {name: None}, "saved")
    _refill(service, run, [*old, *new])


@router.delete("/templates/{name:path}", status_code=204)
def remove(service: Served, run: Current, name: str) -> None:
    old = load(library.get_template(service.backends, run.crawl, name)["toml"], name)
    library.remove_template(service.backends, run.crawl, name)
    _refill(service, run, list(old))


def _refill(service: Service, run: Run, changed: list[Template]) -> None:
    service.refills.start(run.crawl, changed).done.wait(0 if run.running else _REFILL_SECONDS)
