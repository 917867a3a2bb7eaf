"""What a crawl takes from the answer to a query, and from a page with new forms. It runs in a parser process."""

from collections.abc import Mapping
from typing import Any

from crawler.errors import PageError
from crawler.forms.description import describe
from crawler.forms.results import ResultPage, Results, fresh_submission
from crawler.lists.data_rows import linked_rows
from crawler.lists.queries import Query, packed
from crawler.model.document import Document
from crawler.model.entries import Link
from crawler.model.visits import Outcome, pack_links, unpack_links
from crawler.parser.list_answers import read_step
from crawler.parser.reading import Download, Reading, Rules, page_of, read
from crawler.recipes.pages import rows_of, with_rows
from crawler.recipes.steps import Step
from crawler.templates.texts import Scope
from crawler.util.redact import one_line


def describe_forms(download: Download, rules: Rules, text: str) -> list[dict[str, Any]]:
    return describe(page_of(download, rules), text)


def read_answer(download: Download, rules: Rules, request: Mapping[str, Any]) -> Reading:
    page, query, step = page_of(download, rules), Query.of(request), Step.of(request)
    try:
        if step and step.is_return:
            return read(download, rules, page, with_list=False)
        if step:
            return read_step(download, rules, query, step)
        if "html" not in download.media_type:
            is_data = (
                rules.template is None and not rules.parsers and (data := Scope.of(page).data) is not None
            )
            if is_data and linked_rows(page, data, least=1)[1]:
                return read_step(download, rules, query, Step(download.url))
            return read(download, rules)
        if query.fill:
            first = query.but(fill={}).entry(fresh_submission(page, **query.fill))
            return Reading(Outcome.QUERY, results={"next": packed(first)})
        reading = read(download, rules, page, with_list=False)
        if reading.links is None:
            return reading
        links, answer = unpack_links(reading.links), ResultPage(page, query)
        if query.is_probe:
            return Reading(Outcome.QUERY, results={"furniture": answer.boilerplate()})
        results = answer.read(
            next((link.url for link in links if link.type == "next_page" and link.turn == 1), None)
        )
    except PageError as error:
        return Reading(Outcome.FAILED, "unreadable", one_line(error))

    reading.list_sign = None
    if links and all(link.type == "nofollow" for link in links):
        results.next = None
    reading.links, reading.forms, reading.part = pack_links(_onward(links, answer, results)), [], None
    hits = [list(hit) for hit in results.hits()]
    reading.results = {"hits": hits} | ({"next": packed(results.next)} if results.next else {})
    if reading.reason == "soft_404":
        reading.outcome, reading.reason, reading.detail = Outcome.QUERY, None, "it has no results"
    elif content := reading.content:
        content["fields"] = {name: [value] for name, value in query.values.items()} | (
            content["fields"] or {}
        )
        # A template's records stand. And where a site sends a single result straight to its page, that is no list.
        if not (reading.filled and content["records"]) and not (query.moved and answer.is_elsewhere(results)):
            content["records"] = [record.to_dict() for record in results.records]
            content["page_type"], reading.fingerprint = "navigation", None
        if rows := rows_of(page, Document(records=content["records"])):
            nofollow = bool(links) and all(link.type == "nofollow" for link in links)
            reading.links = pack_links(with_rows(unpack_links(reading.links), rows, (), nofollow))
            reading.results["rows"] = rows
    return reading


def _onward(links: list[Link], answer: ResultPage, results: Results) -> list[Link]:
    """The query pages itself, and each order and filter of each query would be a crawl of its own."""
    wanted = {record.url for record in results.records}
    return [
        link._replace(type="link") if link.type == "next_page" else link
        for link in links
        if link.url in wanted or not (link.type == "next_page" or answer.is_variant(link.url))
    ]
