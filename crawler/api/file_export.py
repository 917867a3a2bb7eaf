"""`export --files`: stored attachments as ordinary files, in a folder for each page."""

import os
from collections.abc import Iterator
from pathlib import Path

from crawler.api.export import Export
from crawler.archive.attachments import final_visits
from crawler.archive.snapshots import pieces_of
from crawler.errors import BadInputError
from crawler.export import FOLDER, export, format_of, remote, replacing, sql
from crawler.export.file_names import distinct_names, folder_name, safe_name, with_local_links
from crawler.export.markdown import path_of
from crawler.html.file_names import file_name
from crawler.html.sniff import is_file
from crawler.model.records import Record, record_of
from crawler.model.urls import host_of
from crawler.runs.keys import Keys
from crawler.store.base import Row
from crawler.store.schema import PAGES, SNAPSHOTS


class FileExport:
    def __init__(self, job: Export, folder: str) -> None:
        if remote.is_remote(folder) or not folder.strip():
            raise BadInputError("files are saved to a folder on this machine")
        self._job, self._store = job, job.crawl._backends.store
        self._folder = Path(os.path.expanduser(folder)).resolve()
        self._keys = Keys.load(self._store, job.crawl.name)
        self._saved: set[Path] = set()
        self.missing: set[str] = set()
        """The attachments that were never stored."""

    @property
    def count(self) -> int:
        return len(self._saved)

    def write(self, target: str | None) -> int:
        """Saves the selected pages' files, and exports to `target`, if there is one. Returns that export's count."""
        is_local = target and not (sql.is_database(target) or remote.is_remote(target))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if target and is_local and format_of(target) == FOLDER:
                with self._job.rows(FOLDER, self._linked(Path(os.path.expanduser(target)).resolve())) as (
                    rows,
                    columns,
                ):
                    return export(rows, target, columns, self._job._withdrawn())
            for record in self._job.crawl._pages(self._job.selection):
                self._save_files_of(record)
        except OSError as error:
            raise self._unwritable(error) from None
        return self._job.write(target) if target else 0

    def _unwritable(self, error: OSError) -> BadInputError:
        return BadInputError(f"cannot write {error.filename or self._folder}: {error.strerror or error}")

    def _linked(self, folder: Path) -> Iterator[Record]:
        for record in self._job.crawl._pages(self._job.selection):
            here = (folder / path_of(record)).parent
            copies = {url: _relative(path, here) for url, path in self._save_files_of(record).items()}
            yield (
                record | {"markdown": with_local_links(record["markdown"] or "", copies)}
                if copies
                else record
            )

    def _save_files_of(self, record: Record) -> dict[str, Path]:
        """Returns the copy of each URL. A file's own record has one: itself."""
        if record["change"] == "gone":
            return {}
        if not (record["file_name"] or is_file(record["content_type"] or "")):
            places = self._places(record)
            self.missing |= {item["url"] for item in record["attachments"] or ()} - places.keys()
            return {url: path for url, (file, path) in places.items() if self._save(file, path)}
        key = self._keys.id_of(record["attached_to"]) if record["attached_to"] else ""
        page = self._store.get(PAGES, [key]).get(key)
        places = self._places(record_of(page)) if page else {}
        place = next((place for place in places.values() if place[0]["_id"] == record["id"]), None)
        if place is None and (row := self._store.get(PAGES, [record["id"]]).get(record["id"])):
            name = safe_name(
                record["file_name"] or file_name(None, None, record["url"], record["content_type"])
            )
            place = row, self._folder / safe_name(f"{host_of(record['url'])} {record['id'][:8]}") / name
        return {record["url"]: place[1]} if place and self._save(*place) else {}

    def _places(self, page: Record) -> dict[str, tuple[Row, Path]]:
        """The stored file behind each of the page's attachments, and where it goes."""
        ids = {item["url"]: self._keys.id_of(item["url"]) for item in page["attachments"] or ()}
        if not ids:
            return {}
        visits = final_visits(self._store, self._keys.id_of, ids.values())
        rows = self._store.get(PAGES, {visit.id for visit in visits.values()}, ["_snapshot", "file_name"])
        files = {
            url: rows[visits[key].id] for url, key in ids.items() if key in visits and visits[key].id in rows
        }
        names = {
            files[item["url"]]["_id"]: item["name"]
            if item["size"] is not None
            else files[item["url"]].get("file_name")
            for item in page["attachments"]
            if item["url"] in files
        }
        names = {key: name for key, name in names.items() if name}
        paths = dict(zip(names, distinct_names(map(str, names.values())), strict=True))
        folder = self._folder / folder_name(page)
        return {
            url: (file, folder / paths[file["_id"]]) for url, file in files.items() if file["_id"] in paths
        }

    def _save(self, file: Row, path: Path) -> bool:
        if path in self._saved:
            return True
        key = file.get("_snapshot") or ""
        if (snapshot := self._store.get(SNAPSHOTS, [key]).get(key)) is None:
            return False
        if path.parent.resolve() != path.parent:
            raise BadInputError(f"cannot write to {path.parent}: it is a link to another folder")
        with replacing(path) as copy:
            for piece in pieces_of(self._store, snapshot):
                copy.write(piece)
        self._saved.add(path)
        return True


def _relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()
