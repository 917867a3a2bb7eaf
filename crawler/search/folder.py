"""A crawl's search folder, and the files that users keep in it."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from crawler.config.settings import Config
from crawler.errors import BadInputError
from crawler.inputs.files import read_text
from crawler.text.analyser import Analyser, make_analyser
from crawler.text.lexicon import Lexicon
from crawler.text.lists import parse_abbreviations, parse_dictionary
from crawler.util.redact import one_line

T = TypeVar("T")


class Folder:
    """Reads each file again when it changes."""

    def __init__(self, data_dir: Path, crawl: str, analyser: type[Analyser] | None = None) -> None:
        self.path = data_dir / "search" / crawl
        self.index = self.path / "index"
        self.lexicon = self.path / "lexicon.json.gz"
        self.log = self.path / "queries.jsonl"
        kind = analyser or plug_in("SEARCH_ANALYSER") or Analyser
        if not (isinstance(kind, type) and issubclass(kind, Analyser)):
            raise BadInputError("an analyser has to be a subclass of crawler.Analyser")
        self._kind = kind
        dictionary, abbreviations = self.path / "dictionary.txt", self.path / "abbreviations.txt"
        self._analyser = _Watched(lambda: self._make_analyser(dictionary), dictionary, self.lexicon)
        self._abbreviations = _Watched(lambda: _parsed(abbreviations, parse_abbreviations), abbreviations)

    def analyser(self) -> Analyser:
        return self._analyser.get()

    def abbreviations(self) -> dict[str, list[str]]:
        return self._abbreviations.get()

    def save_lexicon(self, lexicon: Lexicon) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        draft = self.lexicon.with_suffix(".new")
        draft.write_bytes(lexicon.to_bytes())
        os.replace(draft, self.lexicon)

    def _make_analyser(self, dictionary: Path) -> Analyser:
        lexicon = self.lexicon.read_bytes() if self.lexicon.exists() else None
        return make_analyser(_parsed(dictionary, parse_dictionary), lexicon, self._kind)


def remove_leftovers(data_dir: Path, crawl: str) -> None:
    """Of a crawl that is deleted: its lock files, and its folder unless the user keeps something there."""
    path = data_dir / "search" / crawl
    with suppress(OSError):
        for lock in path.glob("*.lock"):
            lock.unlink(missing_ok=True)
        path.rmdir()


def plug_in(setting: str) -> Any:
    """The object that a setting names as `module:name`, or None."""
    if not (named := Config.load().text(setting)):
        return None
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found = resolve_name(named)
    except Exception as error:
        raise BadInputError(f"{setting} has to name an importable module:name ({one_line(error)})") from None
    if not callable(found):
        raise BadInputError(f"{setting} has to name a class or a function, as module:name")
    return found


def _parsed(path: Path, parse: Callable[[str], T]) -> T:
    text = read_text(path, "list") if path.exists() else ""
    try:
        return parse(text)
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None


class _Watched(Generic[T]):
    def __init__(self, load: Callable[[], T], *paths: Path) -> None:
        self._load = load
        self._paths = paths
        self._loaded: tuple[object, T] | None = None

    def get(self) -> T:
        stamp = [(stat.st_mtime_ns, stat.st_size) if (stat := _stat(path)) else None for path in self._paths]
        if self._loaded is None or self._loaded[0] != stamp:
            self._loaded = (stamp, self._load())
        return self._loaded[1]


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None
