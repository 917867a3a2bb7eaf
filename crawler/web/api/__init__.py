"""The HTTP API. The console's views call these same functions."""

from fastapi import APIRouter

from crawler.web.api import (
    changes,
    crawls,
    exports,
    forms,
    pages,
    schedules,
    search,
    sources,
    templates,
    watches,
)

router = APIRouter(prefix="/api")
for part in (crawls, pages, changes, search, exports, templates, schedules, forms, sources, watches):
    router.include_router(part.router)
