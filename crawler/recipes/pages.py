"""What a page shows of a list beyond its links: rows in islands, a pager with no address, a recipe's first request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from crawler import limits
from crawler.html.data import islands_of
from crawler.html.dates import iso_date
from crawler.html.forms.submission import Submission
from crawler.html.handlers import real_href, target_of
from crawler.html.nodes import names_of
from crawler.html.page import Page
from crawler.html.relative_dates import resolve_date
from crawler.lists import Record, records_of
from crawler.lists.data_rows import address_of, linked_rows, next_in, total_in
from crawler.lists.dated_links import dated_links
from crawler.lists.queries import Query, packed, same_place
from crawler.lists.script_pagers import next_control, says_paging, sign_of, unwritten_part, written_turns
from crawler.lists.steps import Kind
from crawler.lists.steps import step as url_step
from crawler.model.document import Document
from crawler.model.entries import Entry, Link
from crawler.model.urls import digest, take_credentials, url_key
from crawler.recipes.steps import Step, query_of

if TYPE_CHECKING:
    from crawler.templates.recipe import Recipe
    from crawler.templates.texts import Scope

Rows = Sequence[Mapping[str, Any]]
_LISTS = ("navigation", "forum")
_SHORT_TEXT = 1500
# A long article is looked at only if its source has one of these.
_HINTS = (
    "PostBack",
    "下一页",
    "下页",
    "下一頁",
    "oad more",
    "oad More",
    "加载更多",
    "<datastore",
    "endless_",
)
MOST_ROWS = 5000


@dataclass
class Listing:
    next: Entry | None = None
    sign: str | None = None
    """What shows that the list goes on where no request can be made out."""
    turns: dict[str, int] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    """For the rows whose content has a request of its own: that request, by the row's URL."""
    is_read: bool = False
    """No browser has to draw the page."""


def list_on(page: Page, document: Document, recipe: "Recipe | None", is_drawn: bool) -> Listing:
    """Puts the rows that it finds into the document."""
    if not page.url:
        return Listing()
    is_likely = document.page_type in _LISTS or len(document.text) <= _SHORT_TEXT
    is_likely = is_likely or page.mentions(*_HINTS)
    if not (recipe or is_likely):
        return Listing()
    step, query = Step(page.url), query_of(page.url, 0, 2)
    has_pager = bool(document.next_page)
    listing = _by_recipe(page, document, recipe, step, query) if recipe else Listing()
    if (recipe and (recipe.request or recipe.next_page)) or "html" not in (document.content_type or ""):
        return listing
    if not (is_likely or document.page_type in _LISTS):
        return listing
    if not has_pager and not recipe and _from_islands(page, document, listing, step, query):
        return listing
    if not has_pager and written_turns(page) is None:
        _from_controls(page, document, listing, step.but(recipe=_toml(recipe)), query, is_drawn)
    unlinked = [row for row in document.records if not row.get("url") and "title" in row.get("fields", {})]
    if len(unlinked) >= 3 and not recipe and page.mentions("onclick", "cript:"):
        listing.sign = listing.sign or "rows that open by script"
    return listing


def as_list(page: Page, document: Document) -> None:
    """A list's date is that of some row, and no date of its own."""
    if not any(isinstance(row, dict) and row.get("url") for row in document.records):
        records = records_of(page)
        records = records if any(record.url for record in records) else dated_links(page) or records
        document.records = document.records if not records else [record.to_dict() for record in records]
        document.extractor = "list"
    document.page_type, document.published, document.dateline = "navigation", None, None


def _toml(recipe: "Recipe | None") -> str:
    if recipe is None:
        return ""
    from crawler.templates.writing import write_recipe

    return write_recipe(recipe)


def _by_recipe(page: Page, document: Document, recipe: "Recipe", step: Step, query: Query) -> Listing:
    from crawler.templates.fields import Field
    from crawler.templates.rows import read_fields
    from crawler.templates.texts import Scope

    problems: dict[str, str] = {}
    scope = Scope.of(page)
    rows = recipe.read(page, scope, problems)
    listing = Listing(links=list(recipe.links), is_read=not recipe.render and bool(rows or recipe.request))
    if rows:
        document.records, document.page_type = [record.to_dict() for record, _ in rows], "navigation"
        listing.details = details_of(recipe, rows, step.origin)
    if recipe.request:
        document.page_type = "navigation"
        own = len(document.records)
        step = step.but(recipe=_toml(recipe), values=recipe.first_values(page, problems), seen=own)
        listing.next = step.by_recipe(query if own else query.but(page=1))
    elif url := read_fields({"next_page": Field(recipe.next_page, "url")}, page, scope, problems)[
        "next_page"
    ]:
        document.next_page = url
        listing.next = _after(document, step.but(recipe=_toml(recipe)), query, Submission("GET", url))
    elif not rows:
        listing.sign = "no rows where its recipe looks for them"
    if listing.is_read:
        _excuse_thin_text(document)
    document.warnings += [f"list, {rule}: {problem}" for rule, problem in problems.items()]
    return listing


def _excuse_thin_text(document: Document) -> None:
    document.warnings = [warning for warning in document.warnings if not warning.startswith("thin text")]


def _from_islands(page: Page, document: Document, listing: Listing, step: Step, query: Query) -> bool:
    """Whether the list is all in an island. JSON that merely names other pages leaves the page to be drawn."""
    has_rows = len(document.records) >= 5
    if has_rows and not page.mentions("/xml"):
        return False
    found = (
        (linked_rows(page, data)[1], data, "xml" in script.get("type", ""))
        for script, data in islands_of(page.tree)
        if "ld+json" not in script.get("type", "")
    )
    records, data, is_xml = max(found, key=lambda island: len(island[0]), default=([], None, False))
    if not records or (has_rows and not is_xml):
        return False
    url = next_in(page, data)
    if not (url or is_xml):
        listing.links += [record.url for record in records if record.url]
        if document.page_type in _LISTS or not document.text.strip():
            document.records = [record.to_dict() for record in records]
        return False
    document.records, document.page_type = [record.to_dict() for record in records], "navigation"
    listing.is_read, total = is_xml, total_in(data) or 0
    _excuse_thin_text(document)
    if url:
        listing.next = _after(document, step.but(total=total), query, Submission("GET", url))
    elif total > len(records):
        listing.sign = f"{len(records)} of its {total} rows"
    return True


def _from_controls(
    page: Page, document: Document, listing: Listing, step: Step, query: Query, is_drawn: bool
) -> None:
    has_script = bool(page.index.of("script"))
    if not has_script and not page.mentions("<form", "onclick"):
        return
    control = next_control(page, with_links=True)
    if (
        control is not None
        and real_href(control)
        and not is_later_page(step.origin, address_of(page, real_href(control)))
    ):
        control = next_control(page)
    part = unwritten_part(page) if control is None and has_script else None
    if control is None and part is None and not page.mentions("PostBack"):
        return
    rows = document.records or [record.to_dict() for record in records_of(page)]
    size = sum(len(row.get("text", "")) for row in rows)
    is_list = len(rows) >= 3 and (document.page_type in _LISTS or 2 * size >= len(document.text))
    if not is_list:
        # Its rows may be still to come, or have no links by which to tell them.
        is_short = len(document.text) < (_SHORT_TEXT if is_drawn else 300)
        if control is not None and is_short and says_paging(control):
            listing.sign = sign_of(control)
        elif part == "a table that a script fills" or (
            part == "a pager that a script writes" and _has_empty_list(page)
        ):
            listing.sign = part
        return
    from crawler.recipes.form_steps import form_step

    if control is not None and (url := address_of(page, target_of(page, control))):
        document.next_page, listing.turns = url, {url: 1}
    elif not is_drawn and (sent := form_step(page, control, query.page)):
        document.records, document.page_type = rows, document.page_type if document.records else "navigation"
        listing.next = _after(document, step, query, sent)
    else:
        listing.sign = sign_of(control) if control is not None else part


def _has_empty_list(page: Page) -> bool:
    boxes = page.tree.iter("ul", "ol", "tbody", "table", "div")
    return any(
        not len(box) and not (box.text or "").strip() and (box.tag != "div" or "list" in names_of(box))
        for box in boxes
    )


def _after(document: Document, step: Step, query: Query, sent: Submission) -> Entry:
    mark, count = mark_of(document.records), len(document.records)
    return step.but(first=mark, seen=count, size=count).entry(query.but(before=mark), sent)


def is_later_page(origin: str, url: str | None) -> bool:
    return url is not None and url_step(origin, url).kind is Kind.NAMED and same_place(origin, url)


def mark_of(rows: Rows) -> str:
    return digest(*(row.get("url") or row.get("text", "") for row in rows))[:12]


def details_of(recipe: "Recipe", rows: Sequence[tuple[Record, "Scope"]], origin: str) -> dict[str, Any]:
    if recipe.detail is None:
        return {}
    from crawler.recipes.details import detail_request

    requests = ((record.url, detail_request(recipe.detail, record, row, origin)) for record, row in rows)
    return {url: request for url, request in requests if url and request}


def rows_of(page: Page, document: Document) -> list[list[str | None]]:
    """[URL, title, date] of each row that leads to another page. A user's parser may have filled them in."""
    here = url_key(page.url) if page.url else None
    rows: dict[str, list[str | None]] = {}
    now = datetime.now(UTC)
    for record in document.records[: limits.LINKS_A_PAGE]:
        url = address_of(page, record.get("url")) if isinstance(record, dict) else None
        if url and url_key(url := take_credentials(url)[0][: limits.URL_LENGTH + 1]) != here:
            fields = record.get("fields") or {}
            title = str(fields.get("title") or record.get("text") or "")[:200]
            day = iso_date(written := str(fields.get("published") or fields.get("date") or "")[:100])
            day = day or resolve_date(
                written or str(record.get("text", ""))[:300].replace(title, " "), now, document.lang
            )
            rows.setdefault(url, [url, title, day])
    return list(rows.values())


def with_rows(
    links: list[Link], rows: list[list[str | None]], more: Sequence[str], nofollow: bool
) -> list[Link]:
    """Gives the rows' links their dates, and adds those that are no <a href>."""
    dates = dict.fromkeys(more) | {str(url): day for url, _, day in rows}
    if not dates:
        return links
    dated = [link._replace(date=day) if (day := dates.pop(link.url, None)) else link for link in links]
    new = [Link(url, "nofollow" if nofollow else "link", day) for url, day in dates.items()]
    return dated + new[: max(limits.LINKS_A_PAGE - len(dated), 0)]


def results_of(listing: Listing, rows: list[list[str | None]], nofollow: bool) -> dict[str, Any]:
    """As `Visit.results`."""
    step = packed(listing.next) if listing.next and not nofollow else None
    found = {"rows": rows[:MOST_ROWS], "next": step, "details": list(listing.details.items())}
    return {name: value for name, value in found.items() if value}
