"""Signing in and out, the page for errors, and the list of the API's routes."""

from fastapi import APIRouter, HTTPException, Request, Response

from crawler.web.access import SESSION_SECONDS
from crawler.web.api.shapes import Body
from crawler.web.console.labels import label, locale_of
from crawler.web.console.rendering import render
from crawler.web.guard import SESSION_COOKIE
from crawler.web.service import Served
from crawler.web.sessions import end_session

router = APIRouter()


class SignIn(Body):
    token: str


def sign_in_page(request: Request) -> Response:
    """Shown at the address that was asked for, which is loaded again afterwards."""
    response = render(request, "sign_in", 401, has_expired=SESSION_COOKIE in request.cookies)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def error_page(request: Request, status: int, message: str) -> Response:
    return render(request, "error", status, status=status, message=message)


@router.post("/sign-in", status_code=204)
def sign_in(request: Request, response: Response, service: Served, body: SignIn) -> None:
    if not service.access.is_token(body.token):
        raise HTTPException(401, label(locale_of(request), "That is not this server's token."))
    over_tls = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        SESSION_COOKIE, service.access.new_session(), SESSION_SECONDS, httponly=True, secure=over_tls
    )


@router.post("/sign-out", status_code=204)
def sign_out(request: Request, response: Response, service: Served) -> None:
    if service.access.is_session(session := request.cookies.get(SESSION_COOKIE, "")):
        end_session(service.store, session)
    response.delete_cookie(SESSION_COOKIE)


@router.get("/docs")
def api_view(request: Request) -> Response:
    return render(request, "api", document=request.app.openapi())
