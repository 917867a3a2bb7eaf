"""The index on an OpenSearch cluster. It gets terms, not text, so both back ends analyse alike."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from crawler.errors import UnavailableError
from crawler.search.clauses import Best, Bool, Clause, Days, Everything, Phrase, Term
from crawler.search.index import FACETS, LABELS, NAMES, ZONES, Entry, Index, Match, Matches, State
from crawler.search.opensearch_bulk import INCOMPLETE, VOCABULARY, write_pages
from crawler.search.opensearch_client import STATES, Client, Lease
from crawler.search.source import Source


class OpenSearchIndex(Index):
    def __init__(self, url: str, source: Source, writer: str) -> None:
        self._client = Client(url)
        self._source = source
        self._writer = writer
        self.name = _name(source)
        self._lease = Lease(self._client, self.name, writer)
        self._uncommitted = False

    def state(self) -> State | None:
        if (name := _name(self._source)) != self.name:
            self._lease.give_up()
            self.name, self._lease = name, Lease(self._client, name, self._writer)
        saved = self._client.call("GET", f"/{STATES}/_doc/{self.name}", allow=404)
        if not saved or self._client.call("GET", f"/{self.name}/_alias", allow=404) is None:
            return None
        self.incomplete = tuple(saved["_source"].pop("incomplete", (0, "")))
        return State.read(saved["_source"])

    def search(self, clause: Clause, limit: int, *, by_date: bool = False) -> Matches:
        lifted = {"query": _query(clause), "field_value_factor": {"field": "lift"}}
        order = {"sort": [{"day": "desc"}, "_doc"]} if by_date else {}
        found = self._search(query={"function_score": lifted}, size=limit, track_total_hits=True, **order)[
            "hits"
        ]
        best = [
            Match(hit["_id"], hit["_score"] or 0.0, hit["_source"]["group"], hit["_source"]["copy"])
            for hit in found["hits"]
        ]
        return Matches(best, found["total"]["value"])

    def every(self, clause: Clause) -> list[str]:
        """One search gives at most 10,000 matches, so each goes on after the last of the one before."""
        ids: list[str] = []
        request = {"query": _query(clause), "size": 5000, "sort": [{"day": "desc"}, "_id"]}
        while hits := self._search(**request)["hits"]["hits"]:
            ids += [hit["_id"] for hit in hits]
            request["search_after"] = hits[-1]["sort"]
        return ids

    def count(self, clause: Clause) -> int:
        return int(
            self._search(query=_query(clause), size=0, track_total_hits=True)["hits"]["total"]["value"]
        )

    def facets(self, clause: Clause, names: Sequence[str], limit: int) -> dict[str, dict[str, int]]:
        return self._aggregate(_query(clause), {name: {"size": limit} for name in names})

    def frequencies(self, words: Sequence[str]) -> list[int]:
        if not words:
            return []
        request = {VOCABULARY: {"size": len(words), "include": list(words)}}
        counts = self._aggregate({"terms": {VOCABULARY: list(words)}}, request)[VOCABULARY]
        return [counts.get(word, 0) for word in words]

    def words(self, prefix: str, limit: int) -> list[str]:
        return list(self._starting(VOCABULARY, prefix, limit))

    def names(self, prefix: str, limit: int) -> dict[str, int]:
        return self._starting(NAMES, prefix, limit)

    def digests(self, ids: Sequence[str]) -> dict[str, int]:
        found = self._search(query={"ids": {"values": list(ids)}}, size=len(ids))["hits"]["hits"]
        return {hit["_id"]: hit["_source"]["digest"] for hit in found}

    def claim(self) -> bool:
        held = self._lease.held
        if not self._lease.take():
            return False
        if not held:
            # A writer that died may have left writes that `digests` would not see.
            self._client.call("POST", f"/{self.name}/_refresh", allow=404)
        return True

    def release(self) -> None:
        self._lease.give_up()

    def reset(self, state: State) -> None:
        self.drop()
        self._client.call("PUT", f"/{self.name}", _definition(state.compact))
        self.commit(state)

    def write(self, entries: Sequence[Entry], removed: Sequence[str]) -> None:
        self._uncommitted = True
        write_pages(self._client, self.name, entries, removed)

    def commit(self, state: State) -> None:
        if not self._lease.take():
            raise UnavailableError("another machine took over the search index")
        if self._uncommitted:
            self._client.call("POST", f"/{self.name}/_refresh")
            self._uncommitted = False
        found = self.search(Term(LABELS, INCOMPLETE, 1.0), 1)
        self.incomplete = (found.total, found.best[0].id if found.best else "")
        noted = {"incomplete": self.incomplete} if found.total else {}
        self._client.call("PUT", f"/{STATES}/_doc/{self.name}", asdict(state) | noted)

    def drop(self) -> None:
        self._client.call("DELETE", f"/{STATES}/_doc/{self.name}", allow=404)
        self._client.call("DELETE", f"/{self.name}", allow=404)

    def close(self) -> None:
        self._client.close()

    def _search(self, **body: Any) -> Any:
        # One preference keeps paging on one set of replicas, whose scores differ a little.
        params = {"preference": self.name, "allow_partial_search_results": "false"}
        return self._client.call("POST", f"/{self.name}/_search", body, params=params)

    def _starting(self, field: str, prefix: str, limit: int) -> dict[str, int]:
        literal = re.sub(r"\W", r"\\\g<0>", prefix)
        request = {field: {"size": limit, "include": f"{literal}.*"}}
        return self._aggregate({"prefix": {field: prefix}}, request)[field]

    def _aggregate(self, query: Any, requests: dict[str, Any]) -> dict[str, dict[str, int]]:
        aggregations = {name: {"terms": {"field": name, **request}} for name, request in requests.items()}
        found = self._search(query=query, size=0, aggs=aggregations)["aggregations"]
        return {name: {row["key"]: row["doc_count"] for row in found[name]["buckets"]} for name in requests}


def _name(source: Source) -> str:
    # Crawls of one name in different stores may share a cluster.
    unique = hashlib.sha256(f"{source.name}\n{source.identity}".encode()).hexdigest()[:12]
    return f"siftnet-{re.sub('[^a-z0-9]+', '_', source.name.lower())}-{unique}"


def _definition(compact: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {name: {"type": "keyword"} for name in (*FACETS, NAMES, VOCABULARY)}
    fields[LABELS] = {"type": "keyword", "doc_values": False}
    fields |= {"day": {"type": "integer"}, "lift": {"type": "float"}}
    for zone in ZONES:
        text = {"type": "text", "analyzer": "whitespace"}
        fields[f"{zone}_words"] = {**text, "index_options": "freqs"}
        fields[f"{zone}_sequence"] = {**text, "index_options": "freqs" if compact else "positions"}
    return {
        "settings": {"auto_expand_replicas": "0-1"},
        "mappings": {
            "dynamic": False,
            "_source": {"includes": ["digest", "group", "copy"]},
            "properties": fields,
        },
    }


def _query(clause: Clause) -> dict[str, Any]:
    match clause:
        case Term(field, text, weight):
            return {"term": {field: {"value": text, "boost": weight}}}
        case Phrase(field, tokens, weight):
            return {"match_phrase": {field: {"query": " ".join(tokens), "boost": weight}}}
        case Days(first, last):
            return {"range": {"day": {"gte": first, "lte": last}}}
        case Best(choices):
            return {"dis_max": {"queries": list(map(_query, choices))}}
        case Everything():
            return {"match_all": {}}
        case Bool(must, should, only, never):
            if not (must or should or only):
                return {"match_none": {}}
            parts = {"must": must, "should": should, "filter": only, "must_not": never}
            return {"bool": {name: list(map(_query, part)) for name, part in parts.items()}}
