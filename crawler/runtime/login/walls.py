"""Whether an answer is a site's way to ask for a login."""

from crawler.login.addresses import is_same_page, looks_like_login
from crawler.login.option import Login
from crawler.login.pages import Door
from crawler.runs.login_notes import LoginSession


def is_login_page(session: LoginSession, url: str) -> bool:
    return session.page is not None and is_same_page(url, session.page)


def status_asks(login: Login, status: int | None) -> bool:
    """A 403 may be an ended session, but only a login by form can find out."""
    return status == 401 or (status == 403 and login.kind == "form")


def redirect_asks(login: Login, session: LoginSession, url: str, target: str) -> bool:
    if login.kind == "http":
        return False
    return is_login_page(session, target) or (looks_like_login(target) and not looks_like_login(url))


def page_asks(session: LoginSession, door: Door) -> bool:
    """A page that offers to log out does not: its form changes the password, or is part of every page."""
    if door.login is None or door.has_logout:
        return False
    form = door.login.form
    if form.action and session.action and is_same_page(form.action, session.action):
        return True
    return door.is_bare and form.type == "login"
