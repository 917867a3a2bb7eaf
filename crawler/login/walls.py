"""Whether an answer is a site's way to ask for a login."""

from dataclasses import replace

from crawler.config.login import Login
from crawler.login.pages import LoginPage
from crawler.login.sessions import LoginSession
from crawler.model.urls import host_of
from crawler.net.messages import Terms
from crawler.net.profile import Profile
from crawler.policy.login_urls import is_same_page, looks_like_login


def is_login_page(session: LoginSession, url: str) -> bool:
    return session.page is not None and is_same_page(url, session.page)


def status_asks(login: Login, status: int | None) -> bool:
    """A 403 may be an ended session, but only a login by form can find out."""
    return status == 401 or (status == 403 and login.kind == "form")


def redirect_asks(login: Login, session: LoginSession, url: str, target: str) -> bool:
    if login.kind == "http":
        return False
    return is_login_page(session, target) or (looks_like_login(target) and not looks_like_login(url))


def page_asks(session: LoginSession, shown: LoginPage) -> bool:
    """A page that offers to log out does not: its form changes the password, or is part of every page."""
    if shown.login is None or shown.has_logout:
        return False
    form = shown.login.form
    if form.action and session.action and is_same_page(form.action, session.action):
        return True
    return shown.is_bare and form.type == "login"


def terms_for(profile: Profile, login: Login, url: str) -> Terms:
    """A login reads any body. The host of its form was named by the user, so it may be private."""
    terms = profile.terms_for(host_of(url))
    may_be_private = terms.may_be_private or bool(login.url and host_of(login.url) == host_of(url))
    return replace(terms, content_types=None, truncate=True, may_be_private=may_be_private)
