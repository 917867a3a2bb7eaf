"""Links that only a script follows: URLs spelled out in its code, and hash routes."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from crawler import limits
from crawler.html.handlers import called, code_of, is_labelled_action, spelled_out
from crawler.html.page import Page
from crawler.model.urls import route_of, take_credentials, url_key, with_route


def find_script_links(page: Page, drawn: Iterable[str] | None = None, *, is_shell: bool = False) -> list[str]:
    """`drawn` is where a browser's clicks led, for a rendered page. Only such a page has hash routes."""
    hrefs = list(_spelled_out(page, is_shell))
    if drawn is None:
        urls = [url for href in hrefs if (url := page.absolute(href))]
    else:
        hrefs += [*drawn, *(href for link in page.index.of("a") if route_of(href := link.get("href", "")))]
        urls = _without_anchors(
            page, [with_route(url, href) for href in hrefs if (url := page.absolute(href))]
        )
    distinct = dict.fromkeys(take_credentials(url)[0][: limits.URL_LENGTH + 1] for url in urls)
    return list(distinct)[: limits.LINKS_A_PAGE]


def _spelled_out(page: Page, in_scripts: bool) -> Iterator[str]:
    elements = page.index.having("onclick")
    if page.mentions("cript:"):
        elements += [link for link, _, href in page.index.read(("a",), ("href",)) if "cript:" in (href or "")]
    for element in elements:
        if (hrefs := list(spelled_out(code_of(element)))) and not is_labelled_action(element):
            yield from hrefs
        if built := called(page, element):
            yield built
    for script in page.index.of("script") if in_scripts else ():
        yield from spelled_out(script.text or "")


def _without_anchors(page: Page, urls: list[str]) -> list[str]:
    """With the fragment taken by the route, a router names a heading in a parameter, as in `#/guide?id=setup`."""
    ids = {element.get("id") for element in page.tree.iterfind(".//*[@id]")}
    here = url_key(page.url) if page.url else None
    parts = [_last_parameter(url) for url in urls]
    anchors = {
        name
        for rest, name, value in parts
        if name and not value.isdigit() and unquote(value) in ids and url_key(rest) == here
    }
    return [rest if name in anchors else url for url, (rest, name, _) in zip(urls, parts, strict=True)]


def _last_parameter(url: str) -> tuple[str, str, str]:
    """The URL without its route's last parameter, and that parameter's name and value."""
    route = route_of(url)
    cut = max(route.rfind("?"), route.rfind("&"))
    if cut < 0:
        return url, "", ""
    name, _, value = route[cut + 1 :].partition("=")
    return with_route(url.partition("#")[0], route[:cut]), name, value
