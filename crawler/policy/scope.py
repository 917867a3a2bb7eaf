"""Which links a run queues, and which hosts it trusts."""

import re
from collections import defaultdict

from crawler import limits
from crawler.config.options import Options
from crawler.model.sites import site_of, twinless
from crawler.model.urls import host_of, split
from crawler.policy.login_urls import is_logout
from crawler.util.patterns import Pattern

_IN_SCOPE, _MAY_BE_PRIVATE, _TRUSTED = 1, 2, 3


class Scope:
    """The ground that a run's seeds cover, together."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._follow = [Pattern(pattern) for pattern in options.follow]
        self._deny = [Pattern(pattern) for pattern in options.deny]
        self._keep = [Pattern(pattern) for pattern in options.keep]
        self._hosts: dict[str, int] = {}
        """How far each seed's host is trusted. A run may have millions."""
        self._folders: dict[str, set[str]] = defaultdict(set)
        tables = (options, *options.sites.values())
        self._has_sessions = any(table.login or "Cookie" in table.headers for table in tables)
        self._sites: set[str] = set()

    def add_seed(self, url: str, *, moved: bool = False, may_be_private: bool = False) -> None:
        """A place that a seed `moved` to widens the scope, but is not trusted like one that the user gave."""
        _, host, path, _ = split(url)
        folder, _, name = path.rpartition("/")
        if self._options.scope == "path":
            self._folders[twinless(host)].add(f"{folder}/" if "." in name or not name else f"{path}/")
        if self._options.scope == "domain":
            self._sites.add(site_of(host))
        trust = _MAY_BE_PRIVATE if moved and may_be_private else _IN_SCOPE if moved else _TRUSTED
        self._hosts[twinless(host)] = max(trust, self._hosts.get(twinless(host), 0))

    def may_be_private(self, host: str) -> bool:
        """A seed's own host, or another port of it that the seed redirects to."""
        return self._hosts.get(twinless(host), 0) >= _MAY_BE_PRIVATE

    def trusts(self, host: str) -> bool:
        """Whether this is a seed's own host, which is sent the crawl's headers."""
        return self._hosts.get(twinless(host)) == _TRUSTED

    def covers(self, url: str) -> bool:
        kind = self._options.scope
        if kind == "any":
            return True
        if kind == "domain":
            return site_of(host_of(url)) in self._sites
        _, host, path, _ = split(url)
        if kind == "host":
            return twinless(host) in self._hosts
        folders = self._folders.get(twinless(host), ())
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
