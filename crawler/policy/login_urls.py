"""What a URL says about logging in and out."""

import re

from crawler.model.urls import split, url_key

# A whole path segment or parameter, so that an article on logging out is still a page.
_WORD = r"(?:^|[/=&:!.]|%3A)(?:(?:user|do|wp|member|account|sso)[-_]?)?(?:{})(?:\.\w{{2,6}})?(?:[/&=;]|$)"
_LOGOUT = re.compile(
    _WORD.format(
        r"(?:log|sign|login)[-_]?(?:out|off)(?:[-_]?(?:all|user))?|end_?session|tuichu|zhuxiao|abmelden"
    ),
    re.IGNORECASE,
)
_LOGIN = re.compile(_WORD.format(r"(?:log|sign)[-_]?[io]n|denglu|anmelden|authorize"), re.IGNORECASE)
# A way back, such as `next=/logout`, says nothing of the URL that carries it.
_WAY_BACK = re.compile(
    r"(?:^|&)(?:[\w.-]{0,20}(?:next|return|redirect|refer|back|continue|goto|destination|service|from)[\w.-]{0,20}"
    r"|q|s|query|search|tag)=[^&]*",
    re.IGNORECASE,
)


def _own_part(url: str) -> str:
    _, _, path, query = split(url)
    return f"{path}&{_WAY_BACK.sub('', query)}"


def is_logout(url: str) -> bool:
    return bool(_LOGOUT.search(_own_part(url)))


def looks_like_login(url: str) -> bool:
    return bool(_LOGIN.search(_own_part(url)))


def is_same_page(url: str, page: str) -> bool:
    """Whatever way back either carries. Where one script serves a whole site, its other parameters tell."""
    (_, host, path, query), (_, page_host, page_path, page_query) = split(url_key(url)), split(url_key(page))
    own, wanted = (set(_WAY_BACK.sub("", text).split("&")) - {""} for text in (query, page_query))
    is_there = (host, path.rstrip("/")) == (page_host, page_path.rstrip("/"))
    return is_there and (own == wanted or (wanted <= own and looks_like_login(page)))
