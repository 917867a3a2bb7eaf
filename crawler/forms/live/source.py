"""One stored form, queried live."""

import asyncio
import time
from typing import Any

from crawler.errors import PageError
from crawler.forms.catalog import form_of
from crawler.forms.harvest import NONSENSE, VOCABULARY, Harvest
from crawler.forms.live.client import Client
from crawler.forms.results import ResultPage, Results, fresh_submission
from crawler.forms.search_form import has_tokens, query_field, search
from crawler.forms.topics import shorter
from crawler.html.forms import Submission
from crawler.html.page import Page
from crawler.lists.queries import Query, Values, same_place
from crawler.model.entries import Entry
from crawler.model.urls import host_of
from crawler.net.messages import Request
from crawler.policy.login_urls import looks_like_login
from crawler.store.base import Row

_PROBES = 8


class Source:
    def __init__(self, row: Row, client: Client, named: bool) -> None:
        self._row = row
        self._client = client
        self._named = named
        self._form = form_of(row)
        self._field = field.name if (field := query_field(self._form)) else ""
        self.learnt: Row = {}
        """Changes to the form's row."""

    async def ask(self, question: str, pages: int, seconds: float) -> dict[str, Any]:
        """`asked` is the wording that found something, or the last that was tried.

        `more` says whether the site has further pages. None is begun after so many `seconds`.
        """
        deadline = time.monotonic() + seconds
        if "furniture" not in self._row:
            await self._find_boilerplate()
        for asked in shorter(question, self._row.get("vocabulary", ())):
            if (results := await self._results({self._field: asked})).records:
                break
        records, read = dict(zip(results.ids, results.records, strict=True)), 1
        while results.next and records and read < pages and time.monotonic() < deadline:
            try:
                results = await self._following(results.next)
            except PageError:
                break
            if records.keys() >= set(results.ids):
                results.next = None
            records, read = records | dict(zip(results.ids, results.records, strict=True)), read + 1
        rows = [record.to_dict() for record in records.values()]
        return {"asked": asked, "records": rows, "more": bool(rows and results.next)}

    async def probe(self) -> None:
        """Confirms the form as a search if a real word finds what a nonsense word does not."""
        harvest = Harvest(self._form, self._row["text"])
        while not harvest.results and harvest.queries < _PROBES and (values := harvest.next()) is not None:
            if harvest.is_probe(values):
                await self._find_boilerplate()
            harvest.learn(values, [] if harvest.is_probe(values) else (await self._results(values)).hits())
        self.learnt["confirmed"] = bool(harvest.results)
        if harvest.results:
            self.learnt["vocabulary"] = harvest.vocabulary(VOCABULARY)

    async def _find_boilerplate(self) -> None:
        query = Query("", {self._field: NONSENSE})
        page = await self._page(query.values)
        self.learnt["furniture"] = (
            await asyncio.to_thread(ResultPage(page, query).boilerplate) if page else ""
        )

    async def _results(self, values: Values) -> Results:
        page = await self._page(values)
        return await _read(
            page, Query("live", values, furniture=(self._row | self.learnt).get("furniture", ""))
        )

    async def _following(self, entry: Entry) -> Results:
        request = Request.of(entry.url, entry.request)
        content_type = entry.request.get("headers", {}).get("Content-Type")
        sent = Submission(request.method, entry.url, request.body, content_type)
        # A page of results may name any address as its next.
        if host_of(entry.url) not in (*self._row["trusted"], host_of(self._form.action or entry.url)):
            return Results([], [], None)
        return await _read(await self._get(sent, self._row["page"]), Query.of(entry.request))

    async def _page(self, values: Values) -> Page | None:
        form, home = self._form, self._row["page"]
        if not has_tokens(form):
            return await self._get(search(form, values), home)
        if (page := await self._get(Submission("GET", home), None)) is None:
            raise PageError("the form's page is gone")
        sent = fresh_submission(page, form.method, form.action or "", values, self._named)
        return await self._get(sent, home)

    async def _get(self, sent: Submission, referer: str | None) -> Page | None:
        page = await self._client.get(sent, referer)
        if page and not same_place(page.url, sent.url) and looks_like_login(page.url or ""):
            raise PageError(f"it asks for a login{self._client.no_login}")
        return page


async def _read(page: Page | None, query: Query) -> Results:
    return await asyncio.to_thread(ResultPage(page, query).read) if page else Results([], [], None)
