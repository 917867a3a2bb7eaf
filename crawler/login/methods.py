"""The three ways to get a session: a form, HTTP authentication, and a browser's cookie file."""

import secrets
from pathlib import Path

from crawler.config.login import Login, expand
from crawler.inputs.cookie_files import for_site, read_cookies
from crawler.login import walls
from crawler.login.http import authorization, best_challenge
from crawler.login.sessions import LoginSession
from crawler.login.visitor import Arrival, LoginError, Visitor
from crawler.model.sites import site_of
from crawler.model.urls import digest, host_of, origin_of
from crawler.net.messages import Request
from crawler.net.redirects import location_of
from crawler.policy.login_urls import is_same_page, looks_like_login

_USE_COOKIES = "log in with a browser, and give its cookie file instead"


async def is_walled(visitor: Visitor, login: Login, session: LoginSession, url: str) -> bool:
    """Whether the URL asks this session for a login."""
    visitor.start_with(session.cookies)
    response = await visitor.send(Request(url, headers=_authorized(login, session, url)))
    if response.is_redirect:
        return walls.redirect_asks(login, session, url, location_of(response) or url)
    if login.kind == "http" or response.status >= 400:
        return walls.status_asks(login, response.status)
    return walls.page_asks(session, await visitor.read(response))


def _authorized(login: Login, session: LoginSession, url: str) -> dict[str, str]:
    if session.challenge is None:
        return {}
    value = authorization(session.challenge, expand(login.user), expand(login.password), "GET", url, 1)
    return {"Authorization": value}


async def by_form(visitor: Visitor, login: Login) -> tuple[LoginSession, str | None]:
    """The session, and a protected URL if the page that the login ends on is one."""
    assert login.url
    visitor.start_with([])
    page = await visitor.go(Request(login.url))
    answer, action = await _submit(visitor, login, page)
    shown = answer.shown
    is_back = not answer.moved or is_same_page(answer.url, page.url) or looks_like_login(answer.url)
    shows_form = shown.login is not None and shown.login.form.type == "login" and not shown.has_logout
    if shows_form and (is_back or shown.is_bare):
        kinds = (
            " ".join(f"{c.name} {c.hint}" for c in page.shown.login.form.typed) if page.shown.login else ""
        )
        hint = f"; if it wants a captcha, {_USE_COOKIES}" if "captcha" in kinds.lower() else ""
        raise LoginError(f"{login.url} showed its form again: check the user and the password{hint}")
    # After a redirect, an error is the landing page's own.
    if answer.status >= 400 and (not answer.moved or answer.status == 401):
        raise LoginError(f"{login.url} answered {answer.status} to its form: check the user and the password")
    if not visitor.cookies:
        raise LoginError(f"{login.url} set no cookie: check the user and the password")
    is_dedicated = (page.shown.is_bare or looks_like_login(page.url)) and not (
        is_same_page(answer.url, page.url) and not looks_like_login(page.url)
    )
    session = LoginSession(
        secrets.token_hex(8),
        visitor.cookies,
        page=_plain(page.url) if is_dedicated else None,
        action=None if shows_form else action,
        landing=answer.url if answer.moved and answer.status < 300 else None,
    )
    stranger = LoginSession(page=session.page, action=session.action)
    is_protected = session.landing and await is_walled(visitor, login, stranger, session.landing)
    return session, session.landing if is_protected else None


def _plain(url: str) -> str:
    """Where the path says that it is the login page, the query holds only what differs from visit to visit."""
    path = url.partition("?")[0]
    return path if looks_like_login(path) else url


async def _submit(visitor: Visitor, login: Login, page: Arrival) -> tuple[Arrival, str]:
    found = page.shown.login
    if found is None:
        if page.status >= 400:
            hint = "; for HTTP authentication, leave url out" if page.status == 401 else ""
            raise LoginError(f"{login.url} answered {page.status}{hint}")
        raise LoginError(
            f"{login.url} has no form with a password field; if a script draws it, {_USE_COOKIES}"
        )
    if found.user_field and not login.user and found.user_field not in login.fields:
        raise LoginError(f"the form of {login.url} asks for a user, and the login names none")
    fields = {name: expand(value) for name, value in login.fields.items()}
    sent = found.submit(expand(login.user), expand(login.password), fields) if found.form.action else None
    if sent is None or sent.method != "POST":
        raise LoginError(
            f"the form of {login.url} is sent by a script, or would put the password into a URL; {_USE_COOKIES}"
        )
    assert login.url
    run_sites = (site_of(host_of(url)) for url in (login.url, page.url))
    if site_of(host_of(sent.url)) not in run_sites:
        raise LoginError(
            f"the form of {login.url} would send the password to another site, {host_of(sent.url)}"
        )
    if login.url.startswith("https:") and not sent.url.startswith("https:"):
        raise LoginError(f"the form of {login.url} would send the password without TLS")
    request = sent.request
    request["headers"]["Origin"] = origin_of(page.url)
    visitor.sent_password = True
    return await visitor.go(Request.of(sent.url, request), page.url), sent.url


async def by_challenge(visitor: Visitor, login: Login, url: str) -> tuple[LoginSession, str | None]:
    """The password goes only to an origin that has asked for it."""
    visitor.start_with([])
    offered = (await visitor.send(Request(url))).header_values("WWW-Authenticate")
    challenge = best_challenge(offered)
    if challenge is None:
        raise LoginError(
            f"{origin_of(url)} offers neither Basic nor Digest authentication; for a login by form, give its url"
        )
    session = LoginSession(secrets.token_hex(8), visitor.cookies, challenge)
    visitor.sent_password = True
    if await is_walled(visitor, login, session, url):
        raise LoginError(f"{origin_of(url)} answered 401: check the user and the password")
    return session, url


def by_file(login: Login, host: str) -> LoginSession:
    """The same cookies give the same id. Raises BadInputError if the file cannot be read."""
    assert login.cookies
    cookies = for_site(read_cookies(Path(login.cookies)), host)
    if not cookies:
        raise LoginError(f"{login.cookies} has no live cookie for {host}")
    return LoginSession(digest(repr(cookies)), cookies)
