"""An export as the command and the HTTP API take it: which pages, in what shape, and in which format."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from crawler.api.crawl import Crawl
from crawler.archive.selection import Selection, withdrawn
from crawler.errors import BadInputError
from crawler.export import FOLDER, chunks, export, format_of, needs_snapshots, sql
from crawler.export.columns import RECORD_COLUMNS, Columns, names_in, no_such_column, value_of
from crawler.export.flat import flat_table, flattened, table_name
from crawler.model.records import Record
from crawler.store.schema import PAGES

_DATABASE = "database"
_NOT_TABLES = (FOLDER, ".md.zip", ".warc", ".warc.gz")


@dataclass(frozen=True)
class Export:
    crawl: Crawl
    selection: Selection
    table: str | None = None
    chunks: int | None = None
    columns: str | None = None
    """As typed."""

    @property
    def unit(self) -> str:
        return "row" if self.table else "chunk" if self.chunks else "record"

    def write(self, target: str) -> int:
        """Returns how many records, rows or chunks it wrote."""
        if sql.is_database(target):
            return self._write_database(target)
        with self.rows(format_of(target)) as (rows, columns):
            return export(rows, target, columns, self._withdrawn())

    def check(self, ending: str) -> None:
        if self.table is not None and self.chunks is not None:
            raise BadInputError("give either a table or chunks")
        if ending in _NOT_TABLES and (self.table is not None or self.chunks is not None):
            raise BadInputError(
                f"{'chunks are' if self.table is None else 'a table is'} written to a file that ends in "
                ".csv, .xlsx, .parquet or .jsonl"
            )
        if self.columns is not None and needs_snapshots(ending):
            raise BadInputError("a WARC file holds whole responses, and has no columns to pick")

    @contextmanager
    def rows(
        self, ending: str, pages: Iterable[Record] | None = None
    ) -> Iterator[tuple[Iterable[Record], Columns | None]]:
        """The rows for this format, and their columns; None stands for whole records."""
        self.check(ending)
        is_log, columns = self.selection.is_of_changes, None
        rows: Iterable[Record]
        with ExitStack() as stack:
            if self.chunks is not None:
                rows = self.crawl._chunks(self.chunks, self.selection)
                columns = dict(chunks.COLUMNS) | ({"change": "text"} if is_log else {})
            else:
                rows = pages or self.crawl._pages(self.selection, needs_snapshots(ending))
            if self.table is not None:
                rows, found = stack.enter_context(flat_table(rows, table_name(self.table), is_log))
                columns = dict(found)
            if columns is not None:
                yield rows, self._picked(columns)
            elif self.columns is None and ending != _DATABASE:
                yield rows, None
            else:
                yield stack.enter_context(self._with_fields(rows, ending))

    def _picked(self, columns: Columns) -> Columns:
        names = list(columns) if self.columns is None else names_in(self.columns, columns)
        self._check_fields([name for name in names if name not in columns], columns)
        return {name: columns.get(name, "text") for name in names}

    @contextmanager
    def _with_fields(
        self, records: Iterable[Record], ending: str
    ) -> Iterator[tuple[Iterable[Record], Columns]]:
        """Whole pages, with a column for each of their fields, or for those that the user names."""
        if self.columns is None:
            own = {name: kind for name, kind in RECORD_COLUMNS.items() if name != "fields"}
            split = (
                ({k: v for k, v in one.items() if k != "fields"}, one["fields"] or {}) for one in records
            )
            with flattened(split, own, sql.MOST_COLUMNS) as flat:
                yield flat
            return
        known = RECORD_COLUMNS | {"watches": "texts"}
        names = names_in(self.columns, known)
        others = [name for name in names if name not in known]
        self._check_fields(others, known)
        columns = {name: known.get(name, "") for name in names}
        if "watches" in names:
            from crawler.watch.matches import categoriser

            watches_of = categoriser(self.crawl._backends.store, self.crawl.name)
            records = ({**record, "watches": watches_of(record)} for record in records)
        rows = (record | {name: value_of(record, name) for name in others} for record in records)
        if not others or ending not in (".parquet", _DATABASE):
            yield rows, columns
            return
        with flattened(
            (({n: row[n] for n in ("id", "change", *names)}, {}) for row in rows), columns
        ) as flat:
            yield flat[0], {name: flat[1][name] for name in names}

    def _check_fields(self, names: list[str], known: Columns) -> None:
        """A field that no selected page has is an empty column. One that no page of the crawl has is a slip."""
        missing = dict.fromkeys(name for name in names if not name.startswith("fields."))
        for row in self.crawl._backends.store.scan(PAGES, {"crawl": self.crawl.name}, 100) if missing else ():
            in_rows = (name for one in row.get("records") or () for name in one.get("fields") or ())
            for name in (*row, *(row.get("fields") or ()), *in_rows):
                missing.pop(name, None)
            if not missing:
                break
        if slips := [*missing, *(name for name in names if name.startswith("_"))]:
            raise no_such_column(slips[0], known)

    def _withdrawn(self) -> Iterator[Record]:
        return withdrawn(self.crawl._backends.store, self.crawl.name, self.selection)

    def _write_database(self, target: str) -> int:
        name = "chunks" if self.chunks else table_name(self.table) if self.table else "pages"
        key = {"pages": "id", "records": "page"}.get(name, "url")
        # Chunks are replaced page by page, so the table needs no earlier version to be right.
        job = replace(self, columns=self.columns and f"{key},{self.columns}")
        field, keys = "id" if name == "pages" else "url", list[str]()

        def pages() -> Iterator[Record]:
            for page in self.crawl._pages(self.selection):
                keys.append(page[field])
                yield page

        with ExitStack() as stack:
            if self.chunks is not None:
                self.check(_DATABASE)
                chunks.check_size(size := self.chunks)
                live = (page for page in pages() if page["change"] != "gone")
                rows: Iterable[Record] = (one for page in live for one in chunks.chunks_of(page, size))
                columns = job._picked(chunks.COLUMNS)
            else:
                rows, found = stack.enter_context(job.rows(_DATABASE, pages()))
                columns = found or {}
            # The rows are read to their end first, so that every outdated key is known.
            rows, _ = stack.enter_context(flattened(((row, {}) for row in rows), columns))
            keys += [page[field] for page in self._withdrawn()]
            return sql.write_sql(rows, target, name, columns, key, keys)
