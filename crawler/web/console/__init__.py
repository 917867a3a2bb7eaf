"""The console: pages drawn on the server. Whatever changes something is sent as JSON, by a small script."""

from pathlib import Path

from fastapi import APIRouter
from starlette.staticfiles import StaticFiles

from crawler.web.console import (
    crawls,
    entrance,
    exports,
    lists,
    orders,
    pages,
    schedules,
    search,
    sources,
    templates,
)
from crawler.web.console.entrance import error_page, sign_in_page
from crawler.web.console.messages import worded_for

__all__ = ["error_page", "router", "sign_in_page", "static_files", "worded_for"]

static_files = StaticFiles(directory=Path(__file__).parent / "static")
router = APIRouter()
for part in (entrance, crawls, exports, lists, orders, pages, schedules, search, sources, templates):
    router.include_router(part.router)
