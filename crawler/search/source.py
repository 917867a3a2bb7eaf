"""What search needs of a crawl."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from crawler.model.records import Record


class Standing(NamedTuple):
    """What a query may depend on besides the pages."""

    run: int = 0
    watches: tuple[tuple[str, str], ...] = ()
    """The name and the query of each."""


class Source(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> str:
        """Changes when the crawl is made anew, or the store is another one."""

    @property
    def data_dir(self) -> Path: ...

    def standing(self) -> Standing: ...

    def changes(self, cursor: str | None, limit: int) -> tuple[list[Record], str, bool]:
        """Records written since `cursor`, the next cursor, and whether more wait. A record may come twice."""

    def records(self, ids: Sequence[str]) -> list[Record]:
        """The current records among `ids`, in any order."""


def is_gone(record: Record) -> bool:
    return record.get("change") == "gone"
