"""Reads the answer to a step through a list. It runs in a parser process."""

from html import escape

from crawler.html.data import fragment_of, is_markup
from crawler.html.directives import find_directives
from crawler.html.forms.submission import Submission
from crawler.html.links import find_links
from crawler.html.page import Page
from crawler.lists import Record, records_of
from crawler.lists.data_rows import arrays_of, linked_rows, next_in, total_in
from crawler.lists.queries import Query, packed
from crawler.lists.script_pagers import next_control
from crawler.model.document import Document
from crawler.model.entries import Entry, Link
from crawler.model.urls import url_key
from crawler.model.visits import Outcome, pack_links, unpack_links
from crawler.parser.reading import Download, Reading, Rules, page_of, read, record_content
from crawler.recipes.form_steps import form_step
from crawler.recipes.pages import Listing, details_of, is_later_page, mark_of, results_of, rows_of, with_rows
from crawler.recipes.steps import GOES_ON, Step, goes_on, loaded_recipe
from crawler.templates.fields import Field
from crawler.templates.recipe import Recipe
from crawler.templates.rows import read_fields
from crawler.templates.texts import Scope


def read_step(download: Download, rules: Rules, query: Query, step: Step) -> Reading:
    page = page_of(download, rules)
    scope, problems = Scope.of(page), dict[str, str]()
    recipe = loaded_recipe(step.recipe) if step.recipe else Recipe()
    is_whole = scope.data is None and "<body" in page.text[:200_000].lower()
    # What a script fetches is shown in the list's page, so its links are relative to that.
    home = page if is_whole else Page(page.text if scope.data is None else "", step.origin)
    rows = recipe.read(home, scope, problems)
    records = [record for record, _ in rows] if recipe.rows else _rows_without_rules(home, scope)
    reading = read(download, rules, page, with_list=False) if is_whole else None
    if reading and reading.filled and reading.content["records"] and not recipe.rows:
        records = [Record(**row) for row in reading.content["records"]]
    document = _document(download, page, records)
    mark = mark_of(document.records)
    if not records or mark in (query.before, step.first):
        ended = _ended(query, step, recipe, "repeats the rows before it" if records else "has no rows")
        # A last page of one row is no list to the rules, and its link still counts.
        if not records and scope.data is None:
            ended.links = reading.links if reading else pack_links(find_links(home)[0])
        return ended

    count = len(records)
    total = (total_in(scope.data) if scope.data is not None else None) or step.total
    after = step.but(index=step.index + 1, seen=step.seen + count, size=max(step.size, count), total=total)
    after = after.but(first=step.first or mark, may_end=count < step.size)
    following = _next(home, scope, recipe, after, query.but(page=query.page + 1, before=mark), problems)
    if reading is None or not reading.content:
        document.warnings = [f"list, {rule}: {problem}" for rule, problem in problems.items()]
        content = record_content(document, download.body)
        links = pack_links(find_links(home)[0]) if scope.data is None else None
        reading = Reading(Outcome.STORED, links=links, content=content)
    reading.content |= {"records": document.records, "page_type": "navigation"}
    reading.content["fields"] = {name: [value] for name, value in query.values.items()} | reading.content[
        "fields"
    ]
    directives = find_directives(page if is_whole else None, download.robots_headers, rules.agents)
    nofollow = "nofollow" in directives and not rules.is_private and is_whole
    listed = rows_of(home, document)
    known: list[Link] = unpack_links(reading.links) if reading.links else []
    # A link such as "#" leads to the address that the form was sent to, and so to the list once more.
    here = url_key(download.url)
    # The steps go through the list themselves, so its pager's links would have it read twice.
    pages = {link.url for link in known if link.type == "next_page" or is_later_page(step.origin, link.url)}
    own = [link for link in known if url_key(link.url) != here and not (following and link.url in pages)]
    reading.links = pack_links(with_rows(own, listed, (), nofollow))
    listing = Listing(following, details=details_of(recipe, rows, step.origin))
    reading.results = results_of(listing, listed, nofollow)
    reading.shows, reading.part, reading.fingerprint, reading.forms, reading.is_shell = (
        mark,
        None,
        None,
        [],
        False,
    )
    if following is None:
        _check_end(reading, after, recipe, is_whole and not recipe.request and next_control(page) is not None)
    return reading


def _rows_without_rules(home: Page, scope: Scope) -> list[Record]:
    if scope.data is None:
        return records_of(home)
    if records := linked_rows(home, scope.data, least=1)[1]:
        return records
    # XML does not tell a list of one from a single value.
    lone = [_lone_markup(scope.data)] if not any(arrays_of(scope.data)) else []
    return linked_rows(home, lone, least=1)[1]


def _lone_markup(data: object) -> object:
    if isinstance(data, dict):
        return next(filter(None, map(_lone_markup, data.values())), None)
    return data if is_markup(data) and "".join(map(str, fragment_of(str(data)).itertext())).strip() else None


def _document(download: Download, page: Page, records: list[Record]) -> Document:
    lines = [" ".join(record.text.split()) for record in records]
    return Document(
        download.url,
        content_type=download.media_type,
        encoding=page.encoding,
        text="\n".join(lines),
        markdown="\n".join(f"- {escape(line, quote=False)}" for line in lines),
        html=f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>",
        page_type="navigation",
        extractor="list",
        records=[record.to_dict() for record in records],
    )


def _next(
    home: Page, scope: Scope, recipe: Recipe, step: Step, query: Query, problems: dict[str, str]
) -> Entry | None:
    if recipe.next:
        values = recipe.values_after(step.index - 1, step.values, scope)
        # A total that equals one page may be that page's own count.
        is_complete = step.seen == step.total and step.index > 1
        return None if values is None or is_complete else step.but(values=values).by_recipe(query)
    if recipe.next_page:
        url = read_fields({"next_page": Field(recipe.next_page, "url")}, home, scope, problems)["next_page"]
    elif scope.data is not None:
        url = next_in(home, scope.data)
    else:
        sent = form_step(home, next_control(home), query.page)
        return step.entry(query, sent) if sent else None
    sent_first = recipe.request.send(step.values, step.origin) if recipe.request else None
    return step.entry(query, Submission("GET", url), sent_first[1] if sent_first else None) if url else None


def _check_end(reading: Reading, step: Step, recipe: Recipe, has_control: bool) -> None:
    if has_control and not step.may_end:
        _give_up(reading, step, "still has a next control, which submits no form")
    elif step.seen < step.expected or (step.seen < step.total and not (recipe.next or recipe.next_page)):
        _give_up(reading, step, f"ends after {step.seen} of {max(step.total, step.expected)} rows")
    elif step.total - step.seen > step.size:
        _mark(reading, step, f"ends after {step.seen} of the {step.total} rows that it says it has")


def _ended(query: Query, step: Step, recipe: Recipe, how: str) -> Reading:
    reading = Reading(Outcome.QUERY, detail=f"the list at {step.origin} ends before this page")
    # A generator's query may well match nothing.
    if not step.index and not query.values:
        _give_up(reading, step, f"has a first answer that {how}")
    else:
        _check_end(reading, step, recipe, has_control=False)
    return reading


def _give_up(reading: Reading, step: Step, what: str) -> None:
    if entry := step.back_to_browser():
        reading.results["next"] = packed(entry)
        reading.detail = f"the list at {step.origin} {what}, so it goes to the browser"
    else:
        _mark(reading, step, what)


def _mark(reading: Reading, step: Step, what: str) -> None:
    reading.reason, reading.detail = GOES_ON, goes_on(step.origin, f"it {what}")
