"""The files that a page's content links or embeds.

Lists of attachments often stand below what is taken as the text, so the whole page is searched, less its menus and
margins. An address such as `download.jsp?id=7` is a guess: the crawl withdraws it if a web page answers.
"""

import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from crawler import limits
from crawler.html.file_names import (
    DOCUMENT_ENDINGS,
    OTHER_ENDINGS,
    name_in_text,
    name_in_url,
    tidy_name,
)
from crawler.html.handlers import code_of, is_action, target_of
from crawler.html.index import all_text
from crawler.html.nodes import names_of, text_of
from crawler.html.page import Element, Page
from crawler.model.document import Document
from crawler.model.entries import ATTACHMENT, Link
from crawler.model.sites import has_public_suffix, site_of
from crawler.model.urls import host_of, resolve, take_credentials

_FILE = re.compile(rf"\.(?:{DOCUMENT_ENDINGS})(?:$|[?#;&])", re.I)
_ANY_FILE = re.compile(rf"\.(?=[pdwxeorctz7PDWXEORCTZ])(?i:{DOCUMENT_ENDINGS})\b")
_OTHER_FILE = re.compile(rf"\.(?:{OTHER_ENDINGS})(?:$|[?#;&])", re.I)
_ANY_ENDING = re.compile(rf"\.(?:{DOCUMENT_ENDINGS}|{OTHER_ENDINGS})(?![a-z])")
_DOWNLOAD_WORDS = (
    r"down(?:load|file|doc)|down\.|(?<![a-z]-)attach|(?:get|view|show|read)_?file|file_?id|fujian|annex"
)
_DOWNLOAD_WORD = re.compile("down|attach|file|fujian|annex")
_DOWNLOAD = re.compile(rf"(?:{_DOWNLOAD_WORDS})(?:[^#]*[=/][\w%-]*\d|[^#]*\?[^#]*=|=.)", re.I)
_NO_ATTACHMENT = re.compile(
    r"[^?#]*(?:\.(?:s?html?|exe|msi|dmg|apk|iso|mp[34]|avi|mov|flv)(?:$|#)|/wiki/[^/?]+:|/blob/[\w.-]+/)",
    re.I,
)
_LABEL = re.compile(r"附\s*[件表图]|attachment|attached|enclosure|anhang|pièces? jointes?|添付|첨부", re.I)
_NO_NAME = re.compile(
    r"\W*(?:(?:点击|點擊|点此|立即|附件|文件)*(?:下载|下載|查看|预览|这里|此处|附件)+|(?:click )?here|link|open|view"
    r"|download(?: file| now| here)?(?: ?\(?pdf\)?)?|pdf|word|excel|docx?|xlsx?)?\W*",
    re.I,
)
_VIEWER = re.compile(r"viewer|pdfjs|pdf\.js|preview|gview|/op/(?:view|embed)\.aspx|\.s?html?$", re.I)
_MARGIN_TAGS = frozenset({"nav", "aside", "header", "footer"})
_MARGIN = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|sidebar|aside|foot|footer|header|banner|contentinfo|complementary"
    r"|breadcrumbs?|sphinxsidebar)(?![a-z])"
)
_FILE_HOST = re.compile(
    r"cdn|file|static|asset|media|upload|download|attach|storage|blob|cloudfront|(?<![a-z])(?:oss|cos|obs|s3)(?![a-z])"
)
_WRITTEN_LINK = re.compile(
    r"""<a\s[^<>]{0,300}?href=["']?([^"'\s<>]{1,2000})[^<>]{0,300}>(.{0,400}?)</a>""", re.I
)
_LITERAL = re.compile(r"""(?<=["'|,])[^"'|,\s<>+]{1,2000}(?=["'|,])""")
_ATTRIBUTES = frozenset({"pdfsrc", "data-pdf", "data-file", "data-url", "data-href", "data-src"})
_LEADING = ("a", "area", "button", "iframe", "frame", "embed", "object", "param", "script")
_HOLDING = frozenset({"div", "span", "li", "td", "p", "input"})
_SHORT_PAGE = 600
_LONGEST_SCRIPT = 20_000
"""A longer one is a program or a page's whole data, and no template's line that writes a link."""


class _Candidate(NamedTuple):
    element: Element
    href: str
    text: str = ""
    is_embedded: bool = False


def attachment(url: str, name: str = "") -> dict[str, Any]:
    """The type and the size are known once the file has been fetched."""
    return {"url": url, "name": tidy_name(name) or name_in_url(url), "content_type": None, "size": None}


def link_name(text: str) -> str:
    """What a link's text calls its file. "Download" and the like call it nothing."""
    return name_in_text(text) or ("" if _NO_NAME.fullmatch(text[:100]) or "://" in text else text)


def find_attachments(page: Page, document: Document) -> list[dict[str, Any]]:
    in_content = {link["url"] for link in (*document.related_links, *document.media)}
    margins, found = _Margins(document.title), dict[str, str]()
    for one in _candidates(page, len(document.text) < _SHORT_PAGE):
        url = page.absolute(one.href.partition("#")[0])
        url = url and take_credentials(_viewed(url) or url)[0]
        if not url or url == page.url or len(url) > limits.URL_LENGTH or _NO_ATTACHMENT.match(url):
            continue
        if _is_export(url, page.url):
            continue
        path = url[url.index("/", 8) :]
        if not (_FILE.search(path) or _DOWNLOAD.search(path) or _is_plainly_a_file(one, path)):
            continue
        if url not in in_content and margins.hold(one.element) and not _LABEL.search(one.text):
            continue
        if not _is_cited(url, page.url) or one.is_embedded or _is_announced(one) or _is_labelled(one.element):
            found[url] = found.get(url) or link_name(one.text)
        if len(found) == limits.ATTACHMENTS_A_PAGE:
            document.warnings.append(f"only the first {len(found)} attachments are listed")
            break
    return [attachment(url, name) for url, name in found.items()]


def with_attachments(
    links: list[Link], document: Document, wanted: bool, images: bool, nofollow: bool
) -> list[Link]:
    """Marks the attachments among a page's links, and adds those that are no plain link, in place of their viewers."""
    if not wanted:
        document.attachments = []
    if images:
        known = {item["url"] for item in document.attachments}
        pictures = [
            item["url"] for item in document.media if item["type"] == "image" and item["url"] not in known
        ]
        document.attachments += map(attachment, pictures[: limits.ATTACHMENTS_A_PAGE - len(known)])
    urls = dict.fromkeys(item["url"] for item in document.attachments)
    if not urls or nofollow:
        return links
    marked = [
        link._replace(type=ATTACHMENT) if link.url in urls and link.type == "link" else link
        for link in links
        if "?" not in link.url or _viewed(link.url) not in urls
    ]
    linked = {link.url for link in links}
    return marked + [Link(url, ATTACHMENT) for url in urls if url not in linked]


def _candidates(page: Page, is_short: bool) -> Iterator[_Candidate]:
    """A short page's content is likely to be in a file, so it repays a look at every element."""
    has_labels = is_short or "附" in page.text
    for element, tag, href, onclick in page.index.read(_LEADING, ("href", "onclick")):
        if tag in ("a", "area", "button"):
            href = href.strip() if href else ""
            if onclick or href[:11].lower() == "javascript:":
                yield from _clicked(page, element)
            elif _may_be_a_file(element, href, has_labels):
                yield _Candidate(element, href, _text(element))
        elif tag == "script":
            yield from _written(element)
        elif tag != "param" or element.get("name", "").lower() in ("src", "url", "file"):
            for name in ("src", "data", "value", "data-src"):
                if href := element.get(name, "").strip():
                    yield _Candidate(element, href, is_embedded=True)
    for element in page.index.having("onclick", *_ATTRIBUTES) if has_labels else ():
        for name in map(str, element.keys()) if element.tag in _HOLDING else ():
            if name == "onclick":
                yield from _clicked(page, element)
            elif name in _ATTRIBUTES and _FILE.search(href := element.get(name, "")):
                yield _Candidate(element, href, is_embedded=True)


def _may_be_a_file(link: Element, href: str, has_labels: bool) -> bool:
    """A quick look, which most of a page's links fail."""
    if not href or href[0] == "#" or href.endswith((".html", ".htm", ".shtml")):
        return False
    small = href.lower()
    if _ANY_ENDING.search(small) or (_DOWNLOAD_WORD.search(small) and _DOWNLOAD.search(small)):
        return True
    text = link.text or "" if href[-1] == "/" else all_text(link)
    if link.get("download") is not None or ("." in text and _ANY_FILE.search(text)):
        return True
    return has_labels and "=" in href and ("附" in text or "." in link.get("title", "") or _is_labelled(link))


def _text(element: Element) -> str:
    text = text_of(element, 250)
    named = (name_in_text(one) for one in (text, element.get("download", ""), element.get("title", "")))
    return next(filter(None, named), text or element.get("title", ""))


def _clicked(page: Page, element: Element) -> Iterator[_Candidate]:
    href = target_of(page, element) or next(_paths(code_of(element)), None)
    if (
        href
        and _may_be_a_file(element, href, True)
        and (href == element.get("href") or not is_action(element))
    ):
        yield _Candidate(element, href, _text(element))


def _written(script: Element) -> Iterator[_Candidate]:
    kind = script.get("type", "")
    if "json" in kind or "template" in kind or len(code := script.text or "") > _LONGEST_SCRIPT:
        return
    if not (_ANY_FILE.search(code) or "href=" in code):
        return
    code = code.replace('\\"', '"').replace("\\'", "'").replace("\\/", "/")
    for link in _WRITTEN_LINK.finditer(code):
        if "{" not in link[1] and link[1][0] != "+" and not re.search(r"""["']\s*\+""", link[0]):
            yield _Candidate(script, unescape(link[1]), unescape(re.sub(r"<[^<>]*>", "", link[2])).strip())
    yield from (_Candidate(script, unescape(href)) for href in _paths(code))


def _paths(code: str) -> Iterator[str]:
    """The paths of files among the code's strings. A bare name is a label, since its folder is not known."""
    if _ANY_FILE.search(code):
        for found in _LITERAL.finditer(code):
            is_joined = code[max(found.start() - 4, 0) : found.start() - 1].rstrip().endswith("+")
            if "/" in found[0] and "{" not in found[0] and not is_joined and _FILE.search(found[0]):
                yield found[0]


def _viewed(url: str) -> str | None:
    """The file that a viewer's address names in a parameter."""
    place, _, query = url.partition("?")
    if query and _VIEWER.search(place):
        for name, value in parse_qsl(query):
            is_file = _FILE.search(value) or (name == "file" and "viewer" in place.lower() and "/" in value)
            # A server's own preview script takes a bare name, and only it knows the folder.
            if name in ("file", "src", "url", "pdf") and is_file and ("/" in value or "viewer.htm" in place):
                return resolve(value, url)
    return None


def _is_labelled(element: Element) -> bool:
    """Whether a word for attachments stands just before the link, in its own paragraph or list."""
    for node in (element, *islice(element.iterancestors(), 2)):
        before, parent = node.getprevious(), node.getparent()
        if before is not None:
            lead = (text_of(before, 40) if len(before) < 4 and before.find(".//a") is None else "") + (
                before.tail or ""
            )
        else:
            lead = "" if parent is None else parent.text or ""
        if len(lead := lead.strip()) < 30 and _LABEL.search(lead):
            return True
    return False


def _is_announced(one: _Candidate) -> bool:
    return bool(name_in_text(one.text) or one.element.get("download") is not None or _LABEL.search(one.text))


def _is_plainly_a_file(one: _Candidate, path: str) -> bool:
    """For an address that does not show it."""
    element = one.element
    if one.is_embedded:
        return "pdf" in element.get("type", "").lower() or ("viewer" in one.href and "viewer" not in path)
    if element.get("download") is not None or _FILE.search(name_in_text(one.text) or ""):
        return True
    may_be = _OTHER_FILE.search(path) or "=" in path
    is_named = one.text.startswith(("附件", "附表", "附图"))
    return bool(may_be) and (is_named or _is_labelled(element))


def _is_export(url: str, page_url: str | None) -> bool:
    """Whether it is the page's own query in another format, as /notes.csv?q=tide is of /notes?q=tide."""
    place, _, query = url.partition("?")
    return bool(query) and place.rpartition(".")[0] == (page_url or "").partition("?")[0]


def _is_cited(url: str, page_url: str | None) -> bool:
    """Whether the file is another site's own, as a paper in a list of references is."""
    host, home = host_of(url), host_of(page_url or url)
    if host == home or not has_public_suffix(host) or site_of(host) == site_of(home):
        return False
    return not (_FILE_HOST.search(host) and _FILE.search(url))


class _Margins:
    """Menus, sidebars and footers. One that holds the headline is the page's frame, whatever it is called."""

    def __init__(self, title: str | None) -> None:
        self._title = "".join((title or "").split())
        self._known: dict[Element, bool] = {}

    def hold(self, element: Element) -> bool:
        way = []
        for node in element.iterancestors():
            if node in self._known:
                is_margin = self._known[node]
                break
            way.append(node)
            if is_margin := self._is_margin(node):
                break
        else:
            is_margin = False
        self._known |= dict.fromkeys(way, is_margin)
        return is_margin

    def _is_margin(self, node: Element) -> bool:
        if node.tag in ("html", "body") or next(node.iterancestors("article"), None) is not None:
            return False
        if node.tag in _MARGIN_TAGS:
            return True
        if not _MARGIN.search(f"{names_of(node)} {node.get('role', '')}"):
            return False
        texts = (one for one in node.iter() if one.tag != "a" and one.text)
        return not any("".join((one.text or "").split()) == self._title for one in texts)
