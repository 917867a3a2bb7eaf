"""The embedded index: a folder for each build, and a file that names the current one."""

import json
import os
import shutil
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from tantivy import FieldType, Occur, Query

from crawler.errors import UnavailableError
from crawler.search.clauses import Best, Bool, Clause, Days, Everything, Phrase, Term
from crawler.search.index import FACETS, FORMAT, LABELS, NAMES, ZONES, Entry, Index, Match, Matches, State
from crawler.text.scripts import has_han

_WRITER_BYTES = 200_000_000
_RECOUNTED = 1000


class _View(NamedTuple):
    build: str
    generation: int
    opened: tantivy.Index
    schema: tantivy.Schema


class TantivyIndex(Index):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._view: _View | None = None
        self._opening = threading.Lock()
        self._writer: tantivy.IndexWriter | None = None
        self._uncommitted = False

    def state(self) -> State | None:
        with self._opening:
            try:
                with self._errors():
                    state = State.read(json.loads((self._folder / "state.json").read_bytes()))
                    if state and state.format == FORMAT:
                        self._look_at(state)
            except UnavailableError:
                return None
        return state

    def search(self, clause: Clause, limit: int, *, by_date: bool = False) -> Matches:
        with self._reading() as (searcher, schema):
            order = {"order_by_field": "day"} if by_date else {"weight_by_field": "lift"}
            found: Any = searcher.search(_query(clause, schema), limit, **order)  # type: ignore[arg-type]
            hits = found.hits
            addresses = [address for _, address in hits]
            groups: Any = searcher.fast_field_values("group", addresses)
            copies = searcher.fast_field_values("copy", addresses)
            best = [
                Match(searcher.doc(address)["id"][0], 0.0 if by_date else score, group, bool(copy))
                for (score, address), group, copy in zip(hits, groups, copies, strict=True)
            ]
            return Matches(best, found.count)

    def count(self, clause: Clause) -> int:
        with self._reading() as (searcher, schema):
            return _count(searcher, _query(clause, schema))

    def facets(self, clause: Clause, names: Sequence[str], limit: int) -> dict[str, dict[str, int]]:
        request = {name: {"terms": {"field": name, "size": limit}} for name in names}
        with self._reading() as (searcher, schema):
            found = searcher.aggregate(_query(clause, schema), request)
        return {name: {row["key"]: row["doc_count"] for row in found[name]["buckets"]} for name in names}

    def names(self, prefix: str, limit: int) -> dict[str, int]:
        with self._reading() as (searcher, _):
            return dict(searcher.terms_with_prefix(NAMES, prefix, limit=limit))

    def frequencies(self, words: Sequence[str]) -> list[int]:
        with self._reading() as (searcher, schema):

            def frequency(word: str) -> int:
                fields = _vocabulary(word)
                most = max(searcher.doc_freq(field, word) for field in fields)
                if 0 < most < _RECOUNTED + searcher.num_docs / 1000:
                    # `doc_freq` counts deleted pages until their segment is merged.
                    return _count(searcher, _query(Bool(should=tuple(Term(f, word) for f in fields)), schema))
                return most

            return [frequency(word) for word in words]

    def words(self, prefix: str, limit: int) -> list[str]:
        counts: Counter[str] = Counter()
        with self._reading() as (searcher, _):
            for field in _vocabulary(prefix):
                counts.update(dict(searcher.terms_with_prefix(field, prefix, limit=limit)))
        return [word for word, _ in counts.most_common(limit)]

    def digests(self, ids: Sequence[str]) -> dict[str, int]:
        with self._reading() as (searcher, schema):
            hits = searcher.search(Query.term_set_query(schema, "id", ids), len(ids) + 1, count=False).hits
            addresses = [address for _, address in hits]
            digests: Any = searcher.fast_field_values("digest", addresses)
            return dict(zip((searcher.doc(address)["id"][0] for address in addresses), digests, strict=True))

    def reset(self, state: State) -> None:
        self.release()
        with self._errors():
            (self._folder / state.build).mkdir(parents=True)
            tantivy.Index(_schema(state.compact), str(self._folder / state.build))
        self.commit(state)
        for old in self._folder.iterdir():
            if old.is_dir() and old.name != state.build:
                shutil.rmtree(old, ignore_errors=True)

    def write(self, entries: Sequence[Entry], removed: Sequence[str]) -> None:
        assert self._view
        with self._errors():
            if self._writer is None:
                # An opened index remembers its list of files, and a writer saves that list again. With the list
                # from before another process wrote, that process's files would never be deleted.
                fresh = tantivy.Index.open(str(self._folder / self._view.build))
                fresh.config_reader("manual")
                self._writer = fresh.writer(_WRITER_BYTES, 1)
            writer = self._writer
            self._uncommitted = True
            for id_ in removed:
                writer.delete_documents_by_term("id", id_)
            for entry in entries:
                writer.delete_documents_by_term("id", entry.id)
                writer.add_document(_document(entry))

    def commit(self, state: State) -> None:
        with self._errors():
            if self._writer and self._uncommitted:
                self._writer.commit()
                self._uncommitted = False
            draft = self._folder / "state.new"
            draft.write_text(json.dumps(asdict(state)), encoding="utf-8")
            os.replace(draft, self._folder / "state.json")
            with self._opening:
                self._look_at(state)

    def release(self) -> None:
        writer, self._writer, self._uncommitted = self._writer, None, False
        if writer:
            with self._errors():
                writer.wait_merging_threads()

    def drop(self) -> None:
        self.close()
        if self._folder.exists():
            shutil.rmtree(self._folder)

    def close(self) -> None:
        self.release()
        self._view = None

    def _look_at(self, state: State) -> None:
        view = self._view
        if view is None or view.build != state.build:
            opened = tantivy.Index.open(str(self._folder / state.build))
            opened.config_reader("manual")
            self._view = _View(state.build, state.generation, opened, opened.schema)
        elif view.generation != state.generation:
            view.opened.reload()
            self._view = view._replace(generation=state.generation)

    @contextmanager
    def _reading(self) -> Iterator[tuple[tantivy.Searcher, tantivy.Schema]]:
        if not (view := self._view):
            raise UnavailableError("the search index was deleted during the search")
        with self._errors():
            yield view.opened.searcher(), view.schema

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # tantivy raises ValueError, but panics at a cut-off file; that class cannot be imported.
            if not isinstance(error, ValueError | OSError) and type(error).__name__ != "PanicException":
                raise
            raise UnavailableError(
                f"the search index in {self._folder} failed: {error}. `crawler index --rebuild` makes it anew"
            ) from error


def _schema(compact: bool) -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    for zone in ZONES:
        builder.add_text_field(f"{zone}_words", tokenizer_name="whitespace", index_option="freq")
        option = "basic" if compact else "position"
        builder.add_text_field(f"{zone}_sequence", tokenizer_name="whitespace", index_option=option)
    for name in (*FACETS, NAMES, LABELS):
        builder.add_text_field(name, fast=name in FACETS, tokenizer_name="raw", index_option="basic")
    for name in ("digest", "group", "day"):
        builder.add_integer_field(name, fast=True)
    builder.add_boolean_field("copy", fast=True)
    builder.add_float_field("lift", fast=True)
    return builder.build()


def _document(entry: Entry) -> tantivy.Document:
    document = tantivy.Document(id=entry.id, **entry.texts, **entry.values)
    document.add_integer("digest", entry.digest)
    document.add_integer("group", entry.group)
    document.add_boolean("copy", entry.copy)
    # tantivy multiplies a score by log2(2 + value).
    document.add_float("lift", 2**entry.lift - 2)
    if entry.day:
        document.add_integer("day", entry.day)
    return document


def _vocabulary(word: str) -> list[str]:
    return [f"{zone}_{'words' if has_han(word) else 'sequence'}" for zone in ZONES]


def _count(searcher: tantivy.Searcher, query: Query) -> int:
    found: Any = searcher.search(Query.const_score_query(query, 1), 1)
    return int(found.count)


def _query(clause: Clause, schema: tantivy.Schema) -> Query:
    match clause:
        case Term(field, text, weight):
            return Query.boost_query(Query.term_query(schema, field, text, "freq"), weight)
        case Phrase(field, tokens, weight):
            return Query.boost_query(Query.phrase_query(schema, field, list(tokens)), weight)
        case Days(first, last):
            return Query.range_query(schema, "day", FieldType.Integer, first, last)
        case Best(choices):
            return Query.disjunction_max_query([_query(choice, schema) for choice in choices])
        case Everything():
            return Query.all_query()
        case Bool(must, should, only, never):
            return Query.boolean_query(
                [(Occur.Must, _query(part, schema)) for part in must]
                + [(Occur.Must, Query.const_score_query(_query(part, schema), 0)) for part in only]
                + [(Occur.Should, _query(part, schema)) for part in should]
                + [(Occur.MustNot, _query(part, schema)) for part in never]
            )
