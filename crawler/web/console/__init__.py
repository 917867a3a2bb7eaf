"""The console: pages drawn on the server. Whatever changes something goes through the API, from a small script."""

from pathlib import Path

from fastapi import APIRouter
from starlette.staticfiles import StaticFiles

from crawler.web.console import crawls, entrance, pages, rules, search
from crawler.web.console.entrance import error_page, sign_in_page

__all__ = ["error_page", "router", "sign_in_page", "static_files"]

static_files = StaticFiles(directory=Path(__file__).parent / "static")
router = APIRouter()
for part in (entrance, crawls, pages, rules, search):
    router.include_router(part.router)
