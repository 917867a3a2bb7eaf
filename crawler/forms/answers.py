"""What a crawl takes from the answer to a query, and from a page with new forms. It runs in a parser process."""

from collections.abc import Mapping
from typing import Any

from crawler.errors import PageError
from crawler.forms.description import describe
from crawler.forms.queries import Query
from crawler.forms.results import ResultPage, Results, fresh_submission
from crawler.model.entries import Entry, Link
from crawler.model.visits import Outcome, pack_links, unpack_links
from crawler.parser.reading import Download, Reading, Rules, page_of, read
from crawler.util.redact import one_line


def describe_forms(download: Download, rules: Rules, text: str) -> list[dict[str, Any]]:
    return describe(page_of(download, rules), text)


def read_answer(download: Download, rules: Rules, request: Mapping[str, Any]) -> Reading:
    if "html" not in download.media_type:
        return read(download, rules)
    page, query = page_of(download, rules), Query.of(request)
    try:
        if query.fill:
            first = query.but(fill={}).entry(fresh_submission(page, **query.fill))
            return Reading(Outcome.QUERY, results={"next": _packed(first)})
        reading = read(download, rules, page)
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

    if links and all(link.type == "nofollow" for link in links):
        results.next = None
    reading.links, reading.forms, reading.part = pack_links(_onward(links, answer, results)), [], None
    hits = [list(hit) for hit in results.hits()]
    reading.results = {"hits": hits} | ({"next": _packed(results.next)} if results.next else {})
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
    return reading


def _packed(entry: Entry) -> dict[str, Any]:
    return {"url": entry.url, "type": entry.type, "request": entry.request}


def _onward(links: list[Link], answer: ResultPage, results: Results) -> list[Link]:
    """The query pages itself, and each order and filter of each query would be a crawl of its own."""
    wanted = {record.url for record in results.records}
    return [
        link._replace(type="link") if link.type == "next_page" else link
        for link in links
        if link.url in wanted or not (link.type == "next_page" or answer.is_variant(link.url))
    ]
