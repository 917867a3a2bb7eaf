"""Every failure as a status and one line, in one shape."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from crawler.errors import BadInputError, CrawlerError, PageError, UnavailableError
from crawler.util.redact import one_line

_CODES = {
    400: "bad_input",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    414: "too_large",
    422: "unreadable_page",
    503: "unavailable",
}


class NotFoundError(BadInputError):
    """What the address names is not there."""


class Problem(BaseModel):
    code: str = Field(examples=["bad_input"])
    message: str


class Failure(BaseModel):
    error: Problem


_STATUSES = ((NotFoundError, 404), (BadInputError, 400), (PageError, 422), (UnavailableError, 503))


def status_and_message(error: Exception) -> tuple[int, str]:
    if isinstance(error, CrawlerError):
        return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500), str(error)
    if isinstance(error, HTTPException):
        return error.status_code, str(error.detail or HTTPStatus(error.status_code).phrase)
    if isinstance(error, RequestValidationError):
        # The input is left out, since it may hold a secret.
        first = error.errors()[0]
        if first["type"] == "json_invalid" or isinstance(first.get("input"), bytes):
            return 400, "the body must be valid JSON, sent as application/json"
        name = ".".join(map(str, first["loc"][1:])) or "body"
        reason = first["msg"].removeprefix("Value error, ")
        return 400, f"bad {name}: {reason[0].lower()}{reason[1:]}"
    return 500, "the server failed; its log has the cause"


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    problem = Problem(code=_CODES.get(status, "server_error"), message=one_line(message, 1000))
    return JSONResponse(Failure(error=problem).model_dump(), status, headers)
