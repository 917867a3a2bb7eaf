"""One stored form, queried live."""

import asyncio
from typing import Any

from crawler.errors import PageError
from crawler.forms.catalog import form_of
from crawler.forms.harvest import NONSENSE, VOCABULARY, Harvest
from crawler.forms.live.client import Client
from crawler.forms.results import ResultPage, fresh_submission
from crawler.forms.search_form import has_tokens, query_field, search
from crawler.forms.topics import shorter
from crawler.html.forms import Submission
from crawler.html.page import Page
from crawler.lists.queries import Hit, Query, Values, same_place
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

    async def ask(self, question: str) -> dict[str, Any]:
        """`asked` is the wording that found something, or the last that was tried."""
        if "furniture" not in self._row:
            await self._find_boilerplate()
        for asked in shorter(question, self._row.get("vocabulary", ())):
            if records := (await self._results({self._field: asked}))[1]:
                break
        return {"asked": asked, "records": records}

    async def probe(self) -> None:
        """Confirms the form as a search if a real word finds what a nonsense word does not."""
        harvest = Harvest(self._form, self._row["text"])
        while not harvest.results and harvest.queries < _PROBES and (values := harvest.next()) is not None:
            if harvest.is_probe(values):
                await self._find_boilerplate()
            harvest.learn(values, [] if harvest.is_probe(values) else (await self._results(values))[0])
        self.learnt["confirmed"] = bool(harvest.results)
        if harvest.results:
            self.learnt["vocabulary"] = harvest.vocabulary(VOCABULARY)

    async def _find_boilerplate(self) -> None:
        query = Query("", {self._field: NONSENSE})
        page = await self._page(query.values)
        self.learnt["furniture"] = (
            await asyncio.to_thread(ResultPage(page, query).boilerplate) if page else ""
        )

    async def _results(self, values: Values) -> tuple[list[Hit], list[dict[str, Any]]]:
        if (page := await self._page(values)) is None:
            return [], []
        query = Query("", values, furniture=(self._row | self.learnt).get("furniture", ""))
        results = await asyncio.to_thread(ResultPage(page, query).read)
        return results.hits(), [record.to_dict() for record in results.records]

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
