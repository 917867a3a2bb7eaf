"""The words of generators' files. They are in the store, since a worker may lack the file."""

from collections.abc import Mapping, Sequence

from crawler.config.generators import Words
from crawler.errors import BadInputError
from crawler.store.base import Store
from crawler.store.schema import WORDS

_CHUNK = 1000


def write_words(store: Store, crawl: str, lists: Mapping[str, Sequence[str]]) -> None:
    for key, words in lists.items():
        for start in range(0, len(words), _CHUNK):
            row = {"_id": f"{crawl} {key} {start}", "crawl": crawl, "words": words[start : start + _CHUNK]}
            store.add(WORDS, [row])


class WordReader:
    def __init__(self, store: Store, crawl: str) -> None:
        self._store = store
        self._crawl = crawl
        self._chunks: dict[str, list[str]] = {}

    def __call__(self, words: Words, index: int) -> str:
        key = f"{self._crawl} {words.digest} {index - index % _CHUNK}"
        if key not in self._chunks:
            if (row := self._store.get(WORDS, [key]).get(key)) is None:
                raise BadInputError("the store lacks a generator's words: start the run from its config file")
            self._chunks[key] = row["words"]
        return self._chunks[key][index % _CHUNK]
