"""Which links a run queues, and which hosts it trusts."""

import re
from collections import defaultdict

from crawler import limits
from crawler.config.options import Options
from crawler.model.sites import site_of, twinless
from crawler.model.urls import host_of, split
from crawler.policy.login_urls import is_logout


class Scope:
    """The ground that a run's seeds cover, together."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._follow = [re.compile(pattern) for pattern in options.follow]
        self._deny = [re.compile(pattern) for pattern in options.deny]
        self._keep = [re.compile(pattern) for pattern in options.keep]
        self._folders: dict[str, set[str]] = defaultdict(set)
        tables = (options, *options.sites.values())
        self._has_sessions = any(table.login or "Cookie" in table.headers for table in tables)
        self._sites: set[str] = set()
        self._trusted: set[str] = set()
        self._may_be_private: set[str] = set()

    def add_seed(self, url: str, *, moved: bool = False, may_be_private: bool = False) -> None:
        """A place that a seed `moved` to widens the scope, but is not trusted like one that the user gave."""
        _, host, path, _ = split(url)
        folder, _, name = path.rpartition("/")
        self._folders[twinless(host)].add(f"{folder}/" if "." in name or not name else f"{path}/")
        if self._options.scope == "domain":
            self._sites.add(site_of(host))
        if not moved:
            self._trusted.add(twinless(host))
        if may_be_private or not moved:
            self._may_be_private.add(twinless(host))

    def may_be_private(self, host: str) -> bool:
        """A seed's own host, or another port of it that the seed redirects to."""
        return twinless(host) in self._may_be_private

    def trusts(self, host: str) -> bool:
        """Whether this is a seed's own host, which is sent the crawl's headers."""
        return twinless(host) in self._trusted

    def covers(self, url: str) -> bool:
        kind = self._options.scope
        if kind == "any":
            return True
        if kind == "domain":
            return site_of(host_of(url)) in self._sites
        _, host, path, _ = split(url)
        folders = self._folders.get(twinless(host))
        if folders is None or kind == "host":
            return folders is not None
        path += "/"
        return any(path[: slash.end()] in folders for slash in re.finditer("/", path))

    def keeps(self, url: str) -> bool:
        return not self._keep or any(pattern.search(url) for pattern in self._keep)

    def ends_session(self, url: str) -> bool:
        return self._has_sessions and is_logout(url) and self._options.is_logged_in(host_of(url))

    def refusal(self, url: str, depth: int, *, scoped: bool = True, by_follow: bool = True) -> str | None:
        """The rule that keeps a link out of the frontier, or None."""
        if len(url) > limits.URL_LENGTH:
            return "url_length"
        if scoped and not self.covers(url):
            return "scope"
        if self.ends_session(url):
            return "logout"
        if any(pattern.search(url) for pattern in self._deny):
            return "deny"
        if by_follow and self._follow and not any(pattern.search(url) for pattern in self._follow):
            return "follow"
        if self._options.depth is not None and depth > self._options.depth:
            return "depth"
        return None
