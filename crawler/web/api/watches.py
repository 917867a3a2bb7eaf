"""A crawl's watches, and their feeds. They may be there before its first run."""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Response
from pydantic import Field

from crawler.config.options import crawl_name
from crawler.watch import watches
from crawler.watch.feeds import atom_feed, latest_matches
from crawler.web.api.shapes import After, Answer, Body, Limit, Listing, listing_of_all, refuse_unknown
from crawler.web.problems import NotFoundError
from crawler.web.service import Served, Service

router = APIRouter(prefix="/crawls/{crawl}/watches", tags=["watches"], dependencies=[Depends(refuse_unknown)])


class NewWatch(Body):
    name: str = Field(max_length=200)
    query: str = ""
    notify: list[str] | str = Field(
        [], description="http(s) URLs with public addresses, or `${NOTIFY_NAME}`."
    )
    changes: bool = False
    runs: bool = False
    sources: bool = False
    every: str | None = Field(None, max_length=100, examples=["6h"])


class Watch(Answer):
    name: str
    crawl: str
    query: str
    notify: list[str]
    matches: int
    waiting: int
    failures: list[dict[str, str]]
    feed: str


class Trial(Answer):
    matches: int
    pages: list[dict[str, Any]]
    receivers: list[dict[str, str | None]]


class Announced(Answer):
    items: list[dict[str, Any]]


@contextmanager
def _existing() -> Iterator[None]:
    try:
        yield
    except watches.NoSuchWatchError as error:
        raise NotFoundError(str(error)) from None


def _with_feed(service: Service, watch: dict[str, Any]) -> dict[str, Any]:
    path = f"/api/crawls/{watch['crawl']}/watches/{watch['name']}/feed.atom"
    return watch | {
        "feed": quote(path) + (f"?key={service.access.feed_key(path)}" if service.access.token else "")
    }


@router.get("", response_model=Listing[Watch])
def list_watches(service: Served, crawl: str, after: After = "", limit: Limit = 50) -> dict[str, Any]:
    found = [
        _with_feed(service, watch) for watch in watches.list_watches(service.backends, crawl_name(crawl))
    ]
    return listing_of_all(found, after, limit, itemgetter("name"))


@router.post("", response_model=Watch, status_code=201)
def add_watch(service: Served, crawl: str, body: NewWatch) -> dict[str, Any]:
    notify = body.notify.split() if isinstance(body.notify, str) else body.notify
    given: dict[str, Any] = body.model_dump() | {"notify": notify}
    return _with_feed(service, watches.add_watch(service.backends, crawl, **given, is_remote=True))


@router.delete("/{name}", status_code=204)
def remove_watch(service: Served, crawl: str, name: str) -> None:
    with _existing():
        watches.remove_watch(service.backends, crawl, name)


@router.post("/{name}/test", response_model=Trial)
def try_watch(service: Served, crawl: str, name: str) -> dict[str, Any]:
    """Counts the stored pages that match, and sends the newest to each receiver as a test message."""
    with _existing():
        return watches.try_watch(service.backends, crawl, name)


@router.get("/{name}/matches", response_model=Announced)
def watch_matches(service: Served, crawl: str, name: str, limit: Limit = 50) -> dict[str, Any]:
    """What it has announced, newest first."""
    with _existing():
        matches = latest_matches(
            service.store, watches.watch_row(service.store, crawl_name(crawl), name), limit
        )
    return {"items": [{key: one[key] for key in ("event", "run", "at")} | one["item"] for one in matches]}


@router.get("/{name}/feed.atom", response_class=Response)
def watch_feed(service: Served, crawl: str, name: str, key: str = "") -> Response:
    """The same as an Atom feed. With the `key` that a watch's `feed` has, it needs no token."""
    with _existing():
        feed = atom_feed(service.store, watches.watch_row(service.store, crawl_name(crawl), name))
    return Response(feed, media_type="application/atom+xml")
