"""Which URLs of a crawl are one page.

`url_key` drops every parameter that looks like a session id, and stored ids depend on it. But names such as `sid`
also number talks and reports. So a crawl keeps those until its site has shown that they make no difference.
"""

from crawler.config.options import Options
from crawler.model.entries import Entry
from crawler.model.records import page_id
from crawler.model.urls import AMBIGUOUS, ambiguous_params, digest, host_of, url_key
from crawler.runs.run import load_run
from crawler.store.base import Row, Store
from crawler.store.schema import PARAMS, VISITS
from crawler.util.recent import Recent

ENOUGH, ENOUGH_OF_ONE_PAGE = 3, 20
"""So many pages that are the same without a parameter, and none that differs, settle it for their host.

URLs that differ in nothing else show less: the first few talks may all be "To be announced", as the bare script is.
"""


class Keys:
    """Its calls may block."""

    def __init__(self, store: Store, crawl: str, options: Options) -> None:
        self._store = store
        self._crawl = crawl
        self._options = options
        self._has_rules = any(
            table.keep_params or table.drop_params for table in (options, *options.sites.values())
        )
        self._trials: Recent[str, list[Row]] = Recent(10_000)

    @classmethod
    def load(cls, store: Store, crawl: str) -> "Keys":
        run = load_run(store, crawl)
        return cls(store, crawl, Options.parse(run.options if run else {}))

    def own_key(self, url: str) -> str | None:
        """None where the key is `url_key`'s."""
        if not (("?" in url or ";" in url) and (self._has_rules or ambiguous_params(url))):
            return None
        site = self._options.for_host(host_of(url))
        keep = {name for name in ambiguous_params(url) if not self._is_session(url, name)} | {
            *site.keep_params
        }
        key = url_key(url, keep, site.drop_params)
        return None if key == url_key(url) else key

    def keyed(self, entry: Entry) -> Entry:
        key = self.own_key(entry.url)
        return entry if key == entry.own_key else entry.but(own_key=key)

    def settled(self, entry: Entry) -> Entry:
        """As `keyed`, from the latest evidence. But a URL that has been visited keeps the id that it has."""
        for name in ambiguous_params(entry.url):
            if not self._is_decided(entry.url, name):
                self._trials[self._group(entry.url, name)] = self._load(entry.url, name)
        wanted = self.keyed(entry)
        if wanted.own_key is None and entry.own_key is None:
            return entry
        ways = {page_id(self._crawl, way.key): way for way in (wanted, entry, entry.but(own_key=None))}
        kept = {*AMBIGUOUS, *self._options.for_host(host_of(entry.url)).keep_params}
        visited = self._store.get(VISITS, ways, ["url"])
        own = [key for key, row in visited.items() if url_key(row["url"], kept) == url_key(entry.url, kept)]
        return next((way for key, way in ways.items() if key in own), wanted)

    def id_of(self, url: str) -> str:
        return page_id(self._crawl, self.settled(Entry(url)).key)

    def to_try(self, url: str) -> list[str]:
        """The URL's parameters that its site has yet to be asked about."""
        site = self._options.for_host(host_of(url))
        names = [name for name in ambiguous_params(url) if name not in (*site.keep_params, *site.drop_params)]
        return [name for name in names if not (self._is_decided(url, name) or self._is_session(url, name))]

    def note_trial(self, url: str, name: str, is_same: bool) -> None:
        group, whole = self._group(url, name), url_key(url, AMBIGUOUS)
        row = {"crawl": self._crawl, "group": group, "host": host_of(url), "name": name, "is_same": is_same}
        row["page"] = digest(url_key(url, AMBIGUOUS, [name]))
        self._store.add(PARAMS, [row | {"_id": digest(group, whole)}])
        self._trials[group] = self._load(url, name)

    def _group(self, url: str, name: str) -> str:
        return digest(self._crawl, host_of(url), name)

    def _load(self, url: str, name: str) -> list[Row]:
        return self._store.find(PARAMS, {"group": self._group(url, name)})

    def _trials_of(self, url: str, name: str) -> list[Row]:
        if (trials := self._trials.get(self._group(url, name))) is None:
            trials = self._trials[self._group(url, name)] = self._load(url, name)
        return trials

    def _is_decided(self, url: str, name: str) -> bool:
        trials = self._trials_of(url, name)
        return _are_enough(trials) or not all(trial["is_same"] for trial in trials)

    def _is_session(self, url: str, name: str) -> bool:
        trials, own = self._trials_of(url, name), digest(self._group(url, name), url_key(url, AMBIGUOUS))
        same = [trial["_id"] for trial in trials if trial["is_same"]]
        return own in same or (len(same) == len(trials) and _are_enough(trials))


def _are_enough(trials: list[Row]) -> bool:
    return len(trials) >= ENOUGH_OF_ONE_PAGE or len({one.get("page") for one in trials}) >= ENOUGH
