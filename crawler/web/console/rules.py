"""The views of what a crawl keeps beside its pages: templates and schedules."""

from fastapi import APIRouter, Request, Response

from crawler.runs.heartbeats import IDLE, live_workers
from crawler.web.api import schedules, templates
from crawler.web.api.shapes import After
from crawler.web.console.rendering import render
from crawler.web.service import Current, Served

router = APIRouter(prefix="/crawls/{crawl}")


@router.get("/templates")
def templates_view(
    request: Request, service: Served, run: Current, after: After = "", saved: bool = False
) -> Response:
    found = templates.list_templates(service, run, after, 50)
    return render(request, "templates", run=run, templates=found, after=after, saved=saved)


@router.post("/templates/preview")
def preview_part(request: Request, service: Served, run: Current, body: templates.Lesson) -> Response:
    learnt = templates.learn_template(service, run, body)
    return render(request, "part_preview", run=run, learnt=learnt, examples=len(body.examples))


@router.get("/schedules")
def schedules_view(request: Request, service: Served, run: Current, after: After = "") -> Response:
    found = schedules.list_schedules(service, run.crawl, after, 50)
    is_served = bool(live_workers(service.store, IDLE))
    return render(request, "schedules", run=run, schedules=found, after=after, is_served=is_served)
