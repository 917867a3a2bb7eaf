"""What a page says about logging in and out. It runs in a parser process."""

import re
from typing import TYPE_CHECKING, NamedTuple

from crawler.html.links import find_refresh
from crawler.html.page import Page
from crawler.policy.login_urls import is_logout
from crawler.policy.logouts import logout_links

if TYPE_CHECKING:
    from crawler.html import forms

MAY_ASK = re.compile(rb"""type\s{0,9}=\s{0,9}["']?password""", re.IGNORECASE)
"""A body without this has no login form, and need not be parsed to find out."""
_BARE_TEXT = 600


class LoginPage(NamedTuple):
    login: "forms.Login | None"
    """The page's likeliest login form."""
    is_bare: bool
    """Whether the page has little else to read."""
    has_logout: bool
    moves_to: str | None
    """Where a refresh leads."""


def read_login_page(body: bytes, url: str, content_type: str | None, encoding: str | None) -> LoginPage:
    from crawler.html.forms import find_login, forms_of

    page = Page(body, url, content_type, encoding)
    prose = page.tree.xpath(
        "//body//text()[not(ancestor::*[self::script or self::style or self::a or self::form or self::footer])]"
    )
    assert isinstance(prose, list)
    forms = forms_of(page)
    has_logout = any(form.action and is_logout(form.action) for form in forms) or any(logout_links(page))
    refresh = find_refresh(page)
    return LoginPage(
        find_login(forms),
        sum(len(str(text).strip().encode()) for text in prose) < _BARE_TEXT,
        has_logout,
        refresh.url if refresh and refresh.seconds <= 10 else None,
    )
