"""All that a crawl takes from one downloaded body, in one parse. It runs in a parser process, and does no I/O."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from crawler import limits
from crawler.dedup.exact import content_hash
from crawler.errors import PageError
from crawler.html.directives import find_directives
from crawler.html.form_signatures import form_signatures
from crawler.html.links import find_links, find_refresh
from crawler.html.page import Page
from crawler.html.script_links import find_script_links
from crawler.html.shells import MOST_TEXT, is_shell
from crawler.html.sitemaps import read_listing
from crawler.html.sniff import HEAD_BYTES, listing_kind
from crawler.html.sniff import is_file as is_file_type
from crawler.html.soft404 import is_soft_404, says_nothing_else
from crawler.model.document import Document
from crawler.model.entries import Link
from crawler.model.urls import digest, url_key
from crawler.model.visits import Outcome, pack_links
from crawler.policy.logouts import mark_logouts
from crawler.policy.paging import mark_paging
from crawler.policy.traps import without_dates
from crawler.policy.walls import OPENING, known_wall
from crawler.util.patterns import multiline
from crawler.util.redact import one_line
from crawler.util.spool import Spool
from crawler.util.turns import end_stage

if TYPE_CHECKING:
    from crawler.extraction.structured import Structure

_REDIRECT_SECONDS = 10
_LARGEST_READ = 300 * 2**20
SOFT_404 = "soft_404", 'it says "not found" with status 200 (detect_soft_404=false stores it)'
_JSON = json.JSONEncoder(ensure_ascii=False, default=str)
_HTML = ("text/html", "application/xhtml+xml")


@dataclass(frozen=True)
class Download:
    url: str
    body: bytes
    content_type: str | None
    """The header as it was sent."""
    media_type: str
    """What the body is, after a look at its first bytes."""
    robots_headers: tuple[str, ...] = ()
    refresh_header: str | None = None
    sets_cookie: bool = False
    drawn: tuple[str, ...] | None = None
    """Of a body that a browser rendered: the URLs that clicks in it led to."""
    follows: str | None = None
    """The page whose pager led forward to this one."""
    # These are left out of `repr`, from which the key of a body is made.
    spool: Spool | None = field(default=None, repr=False)
    """A large file's whole content. `body` then has only its first bytes."""
    name: str | None = field(default=None, repr=False)
    """What the server calls the file."""
    is_attachment: bool = field(default=False, repr=False)
    headers: str | None = field(default=None, repr=False)
    """The response's, a line each, as they are kept with its snapshot."""

    @property
    def size(self) -> int:
        return self.spool.size if self.spool else len(self.body)

    @cached_property
    def sha256(self) -> str:
        return self.spool.sha256 if self.spool else hashlib.sha256(self.body).hexdigest()

    def whole(self) -> bytes:
        return self.spool.path.read_bytes() if self.spool else self.body


@dataclass(frozen=True)
class Rules:
    extractor: str = "auto"
    encoding: str | None = None
    parsers: tuple[str, ...] = ()
    agents: tuple[str, ...] = ("siftnet",)
    template: str | None = None
    """The TOML of the template that the page's URL matches."""
    is_logged_in: bool = False
    is_private: bool = False
    """Behind a login, `noindex` and `nofollow` are for the search engines that might get in, not for its user."""
    blocked_if: tuple[str, ...] = ()
    detect_walls: bool = True
    detect_soft_404: bool = True
    topic: str | None = None
    """The worker applies it. It is here so that another topic has the page read again."""
    is_list: bool = False
    """Whether the user has named it as a list, which it then is however it looks."""
    attachments: bool = True
    images: bool = False


@dataclass
class Reading:
    outcome: Outcome
    reason: str | None = None
    detail: str | None = None
    links: bytes | None = None
    target: str | None = None
    content: dict[str, Any] = field(default_factory=dict)
    """The record's content fields, with `content_hash`."""
    shows: str | None = None
    """A hash of the text and media, or None where there are none."""
    is_shell: bool = False
    """Whether a script has yet to draw the page."""
    fingerprint: bytes | None = None
    """What reprints of the text are told by."""
    filled: list[Any] = field(default_factory=list)
    """As `Visit.filled`."""
    part: dict[str, Any] | None = None
    """The fields of its `Part`, if it may be one of a longer article."""
    forms: list[str] = field(default_factory=list)
    """The signatures of its forms."""
    results: dict[str, Any] = field(default_factory=dict)
    """As `Visit.results`."""
    opening: tuple[str, str] = ("", "")
    """Its title and the start of its text, also where it is to be no record."""
    gist: str = ""
    """A hash of its whole text and media."""
    may_be_soft_404: bool = False
    """Whether it says "not found", but also more, so that its site has to be asked."""
    list_sign: str | None = None
    """What shows that its list goes on where only a browser can follow."""
    is_read: bool = False
    """Its list is read without a browser, though it may be a shell or a hash route."""


def page_of(download: Download, rules: Rules) -> Page:
    _, semicolon, parameters = (download.content_type or "").partition(";")
    return Page(download.whole(), download.url, download.media_type + semicolon + parameters, rules.encoding)


def read(download: Download, rules: Rules, page: Page | None = None, *, with_list: bool = True) -> Reading:
    if download.size > _LARGEST_READ:
        return kept_unread(download, f"a file of over {_LARGEST_READ >> 20} MiB is not read")
    page = page or page_of(download, rules)
    try:
        if kind := listing_kind(download.body[:HEAD_BYTES]):
            return _listing(page, kind, download, rules)
        reading = _document(page, download, rules, with_list)
        if download.media_type in _HTML and reading.outcome in (Outcome.STORED, Outcome.NOINDEX):
            reading.forms = form_signatures(page)
        return reading
    except PageError as error:
        return Reading(Outcome.FAILED, "unreadable", one_line(error))


def kept_unread(download: Download, why: str, media_type: str | None = None) -> Reading:
    """A file whose bytes are wanted although they give no text."""
    content = record_content(_unread(download.url, media_type or download.media_type, why), b"")
    content["content_hash"] = digest(download.sha256)
    return Reading(Outcome.STORED, links=pack_links([]), content=content, shows=content["content_hash"])


def _unread(url: str | None, media_type: str, why: str) -> Document:
    warnings = [f"kept without its text: {one_line(why)}"]
    return Document(
        url, content_type=media_type, page_type="multimedia", source_type="file", warnings=warnings
    )


def _listing(page: Page, kind: str, download: Download, rules: Rules) -> Reading:
    links, cut = read_listing(page, kind)
    if "nofollow" in find_directives(None, download.robots_headers, rules.agents):
        links = [link._replace(type="nofollow") for link in links]
    detail = f"lists {len(links)} URLs" + ("; the rest are past the limit" if cut else "")
    return Reading(Outcome.SITEMAP, "cut_short" if cut else None, detail, pack_links(links))


def _document(page: Page, download: Download, rules: Rules, with_list: bool) -> Reading:
    from crawler.extraction.attachments import with_attachments
    from crawler.recipes.pages import Listing, as_list, list_on, results_of, rows_of, with_rows

    is_html = download.media_type in _HTML
    directives = find_directives(page if is_html else None, download.robots_headers, rules.agents)
    if rules.is_private:
        directives.clear()
    links: list[Link] = []
    cut, refresh = False, None
    if is_html:
        end_stage()
        links, cut = find_links(page, nofollow="nofollow" in directives)
        refresh = find_refresh(page, download.refresh_header)
    if (
        refresh
        and url_key(refresh.url) == url_key(download.url)
        and not (download.sets_cookie and refresh.seconds <= 1)
    ):
        refresh = None
    if refresh and download.refresh_header and all(link.url != refresh.url for link in links):
        links.append(Link(refresh.url))
    if refresh and refresh.seconds == 0:
        return Reading(Outcome.REDIRECT, target=refresh.url)

    end_stage()
    try:
        document, found = extract_document(page, rules, download.follows)
        end_stage()
        if rules.is_list and is_html:
            found.part = None
            as_list(page, document)
        listing = (
            list_on(page, document, found.recipe, download.drawn is not None) if with_list else Listing()
        )
        rows = rows_of(page, document)
    except Exception as error:
        # The links were read, so the crawl can go on past a page that defeats the extractor.
        detail = str(error) if isinstance(error, PageError) else f"extraction failed: {error!r}"
        if download.is_attachment and not is_html:
            return kept_unread(download, detail)
        return Reading(Outcome.FAILED, "unreadable", one_line(detail), pack_links(links))
    # A page that is there to be read before it moves on is a page; a short notice is a redirect.
    if refresh and refresh.seconds <= _REDIRECT_SECONDS and len(document.text) < 300:
        return Reading(Outcome.REDIRECT, target=refresh.url)
    end_stage()
    may_be_shell = is_html and download.drawn is None and not listing.is_read
    shell = may_be_shell and len(document.text) <= MOST_TEXT and is_shell(page)
    if is_html and not cut:
        links += _script_links(page, download, links, shell, "nofollow" in directives)
    links = with_rows(links, rows, listing.links, "nofollow" in directives)
    if is_html:
        links = with_attachments(links, document, rules.attachments, rules.images, "nofollow" in directives)
    if is_html and rules.is_logged_in:
        links = mark_logouts(page, links)
    # A script that draws a "not found" often leaves the shell's own title and first heading as they were.
    drawn_title = [document.title] if document.title and download.drawn is not None else []
    opening = (document.title or "", document.text[:OPENING])
    titles = _titles(page) + drawn_title if is_html and len(document.text) < 1000 else []
    if wall := _wall(document, download, rules, titles, len(links)):
        return Reading(Outcome.BLOCKED, *wall, is_shell=shell, opening=opening)
    is_judged = rules.detect_soft_404 and is_html and not (shell or listing.is_read)
    not_found = is_judged and is_soft_404(titles, document.text)
    # A site cannot be asked what its script would draw elsewhere, and a name alone is no content.
    is_bare = download.drawn is not None and len(document.text.split()) < 4 and len(document.text) < 25
    if not_found and (is_bare or says_nothing_else(document.text)):
        return Reading(Outcome.FAILED, *SOFT_404, pack_links(links), opening=opening)

    end_stage()
    links = mark_paging(links, found.turns | listing.turns, "nofollow" in directives)
    if cut:
        document.warnings.append(f"links past the limit of {limits.LINKS_A_PAGE} a page were not followed")
    content = record_content(
        document, page.body if download.spool and isinstance(page.body, bytes) else download.body
    )
    end_stage()
    media = [item["url"] for item in document.media]
    # A calendar's pages differ in their dates alone, and only a URL with a number can be one of them.
    dateless = (
        without_dates(document.text) if any(map(str.isdecimal, download.url[8:].partition("/")[2])) else None
    )
    gist = content["content_hash"] if dateless is None else dateless
    shows = digest(gist, *media) if document.text.strip() or media or not is_html else None
    reading = Reading(Outcome.NOINDEX, links=pack_links(links), shows=shows, is_shell=shell)
    reading.opening, reading.gist = opening, digest(content["content_hash"], *media)
    reading.may_be_soft_404 = not_found
    reading.results = results_of(listing, rows, "nofollow" in directives)
    reading.is_read = listing.is_read
    reading.list_sign = None if "nofollow" in directives else listing.sign
    if "noindex" in directives:
        return reading
    reading.outcome, reading.content = Outcome.STORED, content
    reading.filled, reading.part = found.filled, asdict(found.part) if found.part else None
    end_stage()
    reading.fingerprint = _fingerprint_of(content)
    return reading


def _wall(
    document: Document, download: Download, rules: Rules, titles: list[str], links: int
) -> tuple[str, str] | None:
    for pattern in rules.blocked_if:
        if multiline(pattern).search(f"{document.title or ''}\n{document.text}"):
            return "blocked_if", one_line(f"its text matches blocked_if '{pattern}'")
    is_judged = rules.detect_walls and not download.name and download.media_type in (*_HTML, "text/plain")
    if is_judged and (kind := known_wall(titles, document.text, download.body, links)):
        return "wall", f"it is {kind} in place of the page (detect_walls=false stores it)"
    return None


def _script_links(
    page: Page, download: Download, known: list[Link], shell: bool, nofollow: bool
) -> list[Link]:
    urls = find_script_links(page, download.drawn, is_shell=shell)
    seen = {link.url for link in known} if urls else ()
    new = [Link(url, "nofollow" if nofollow else "link") for url in urls if url not in seen]
    return new[: limits.LINKS_A_PAGE - len(known)]


def _fingerprint_of(content: dict[str, Any]) -> bytes | None:
    # Workers import this module too, and have no use for numpy.
    from crawler.dedup.shingles import fingerprint_of_record

    return fingerprint_of_record(content)


def extract_document(page: Page, rules: Rules, follows: str | None = None) -> tuple[Document, "Structure"]:
    from crawler.extraction import extract_structured, kind_of
    from crawler.extraction.structured import Structure

    try:
        return extract_structured(page, rules.extractor, rules.parsers, rules.template, follows)
    except PageError:
        if kind_of(page) != "other":
            raise
    # It is an attachment, or `content_types` asked for it: its snapshot is what the user wants.
    return _unread(page.url, page.media_type, f"Siftnet reads no {page.media_type}"), Structure()


def record_content(document: Document, body: bytes) -> dict[str, Any]:
    """The document's fields, small enough for one MongoDB document, with its hash."""
    content = document.to_dict()
    if document.dateline:
        content["_dateline"] = document.dateline
    is_file = document.source_type == "file" or (
        is_file_type(document.content_type or "") and not document.text
    )
    content["content_hash"] = digest(body.decode("latin-1")) if is_file else content_hash(document.text)
    # JSON inside a page can spell half a surrogate pair, which no store can encode.
    small = {
        name: value for name, value in content.items() if value and name not in ("markdown", "html", "text")
    }
    content |= json.loads(_JSON.encode(small).encode("utf-8", "replace"))
    if len(body) > 200_000 or len(document.text) > 200_000 or len(document.html) > 200_000:
        for name in ("html", "structured", "records", "related_links", "media", "markdown", "fields", "text"):
            if len(json.dumps(content, ensure_ascii=False).encode("utf-8", "replace")) < limits.ROW_BYTES:
                break
            content[name] = (
                content[name][: limits.ROW_BYTES // 5] if name == "text" else type(content[name])()
            )
            content["warnings"].append(f"{name} was cut: a record holds {limits.ROW_BYTES >> 20} MiB")
    return content


def _titles(page: Page) -> list[str]:
    firsts = page.index.of("title")[:1] + page.index.of("h1", "h2")[:1]
    return ["".join(map(str, element.itertext())) for element in firsts]
