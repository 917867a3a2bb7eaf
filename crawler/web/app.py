"""Puts the API, the console and the guard together."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from crawler import __version__
from crawler.errors import CrawlerError
from crawler.web import api, console, metrics
from crawler.web.guard import BODY_BYTES, Guard, is_view
from crawler.web.problems import Failure, failure, status_and_message
from crawler.web.service import Service


def make_app(service: Service) -> ASGIApp:
    app = FastAPI(
        title="Siftnet",
        version=__version__,
        openapi_url="/openapi.json",
        # FastAPI's own viewers load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        # Behind a proxy that speaks TLS, that redirect would lead to http://.
        redirect_slashes=False,
        max_body_size=BODY_BYTES,
        responses={"default": {"model": Failure, "description": "The cause, in one line."}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.include_router(api.router)
    app.include_router(metrics.router)
    app.include_router(console.router, include_in_schema=False)
    app.mount("/static", console.static_files)
    for kind in (CrawlerError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _answer_error)
    # The guard checks the token, so no route declares it.
    document = app.openapi()
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}] if service.access.token else []
    # Outside the app, so that even the answer to a crash gets its headers.
    return Guard(app, service, console.sign_in_page)


def _answer_error(request: Request, error: Exception) -> Response:
    status, message = status_and_message(error)
    if is_view(request):
        return console.error_page(request, status, message)
    message = console.worded_for(request, message)
    return failure(status, message, error.headers if isinstance(error, HTTPException) else None)
