"""The forms that a crawl has found, and live queries through them."""

from operator import itemgetter
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from crawler.config.options import Options
from crawler.forms import catalog, live
from crawler.web.api.shapes import After, Answer, Body, Limit, Listing, listing_of_all
from crawler.web.service import Current, Served

router = APIRouter(prefix="/crawls/{crawl}", tags=["forms"])


class FoundForm(Answer):
    """What `crawler forms --json` prints."""

    id: str
    type: str
    method: str
    action: str | None
    page: str
    topic: list[str]
    refusal: str | None = Field(description="Why it is not submitted.")


class Question(Body):
    query: str
    forms: list[str] = Field([], max_length=10, description="Ids to ask, whatever their topics.")
    fresh: bool = Field(False, description="Do not use cached answers.")
    timeout: float = Field(30, gt=0, le=120, description="The seconds that a source may take.")


class Source(Answer):
    id: str
    action: str
    records: int
    cached: bool
    error: str | None


class Replies(Answer):
    """What `crawler ask --json` prints."""

    query: str
    sources: list[Source]
    records: list[dict[str, Any]]


@router.get("/forms", response_model=Listing[FoundForm])
def list_forms(
    service: Served, run: Current, type: str | None = None, after: After = "", limit: Limit = 50
) -> dict[str, Any]:
    found = catalog.list_forms(service.store, run.crawl, Options.parse(run.options))
    return listing_of_all(
        [form for form in found if type in (None, form["type"])], after, limit, itemgetter("id")
    )


@router.post("/ask", response_model=Replies)
def ask_forms(service: Served, run: Current, body: Question) -> dict[str, Any]:
    """Sends one live query to the search forms that fit it. A source that fails is named, and the others count."""
    return live.ask(
        service.backends, run, body.query, forms=body.forms, fresh=body.fresh, timeout=body.timeout
    )
