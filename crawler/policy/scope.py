"""Which links a run queues, and which hosts it trusts."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from crawler import limits
from crawler.config.options import Options, SiteOptions
from crawler.config.sources import Source
from crawler.model.entries import ATTACHMENT
from crawler.model.sites import site_of, twinless
from crawler.model.urls import host_of, split
from crawler.policy.login_urls import is_logout
from crawler.util.patterns import Pattern

_IN_SCOPE, _MAY_BE_PRIVATE, _TRUSTED = 1, 2, 3


_pattern = lru_cache(30_000)(Pattern)


class LinkRules(NamedTuple):
    follow: tuple[str, ...]
    deny: tuple[str, ...]
    depth: int | None

    def follows(self, url: str) -> bool:
        return not self.follow or any(_pattern(pattern).search(url) for pattern in self.follow)

    def denies(self, url: str) -> bool:
        return any(_pattern(pattern).search(url) for pattern in self.deny)

    def under(self, own: SiteOptions | Source | None) -> "LinkRules":
        """A site's or source's own `follow` and `depth` replace these, and its `deny` adds to them."""
        if own is None:
            return self
        given = own.model_fields_set
        follow = tuple(own.follow) if "follow" in given else self.follow
        return LinkRules(follow, (*self.deny, *own.deny), own.depth if "depth" in given else self.depth)


class Scope:
    """The ground that a run's seeds cover, together."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._rules = LinkRules(tuple(options.follow), tuple(options.deny), options.depth)
        self._sources = {source.name: source for source in options.sources}
        self._of_sources: set[str] = set()
        """The hosts that only sources name. They are trusted, but in the scope of no other link."""
        self._keep = [Pattern(pattern) for pattern in options.keep]
        self._hosts: dict[str, int] = {}
        """How far each seed's host is trusted. A run may have millions."""
        self._folders: dict[str, set[str]] = defaultdict(set)
        tables = (options, *options.sites.values())
        self._has_sessions = any(table.login or "Cookie" in table.headers for table in tables)
        self._sites: set[str] = set()

    def add_seed(
        self, url: str, *, moved: bool = False, may_be_private: bool = False, widens: bool = True
    ) -> None:
        """A place that a seed `moved` to widens the scope, but is not trusted like one that the user gave."""
        _, host, path, _ = split(url)
        folder, _, name = path.rpartition("/")
        if widens:
            self._of_sources.discard(twinless(host))
        elif twinless(host) not in self._hosts:
            self._of_sources.add(twinless(host))
        if widens and self._options.scope == "path":
            self._folders[twinless(host)].add(f"{folder}/" if "." in name or not name else f"{path}/")
        if widens and self._options.scope == "domain":
            self._sites.add(site_of(host))
        trust = _MAY_BE_PRIVATE if moved and may_be_private else _IN_SCOPE if moved else _TRUSTED
        self._hosts[twinless(host)] = max(trust, self._hosts.get(twinless(host), 0))

    def may_be_private(self, host: str) -> bool:
        """A seed's own host, or another port of it that the seed redirects to."""
        return self._options.private_seeds and self._hosts.get(twinless(host), 0) >= _MAY_BE_PRIVATE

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
            return twinless(host) in self._hosts and twinless(host) not in self._of_sources
        folders = self._folders.get(twinless(host), ())
        path += "/"
        return any(path[: slash.end()] in folders for slash in re.finditer("/", path))

    def keeps(self, url: str, link_type: str = "link") -> bool:
        """A stored page's attachment is kept with it."""
        return not self._keep or link_type == ATTACHMENT or any(pattern.search(url) for pattern in self._keep)

    def ends_session(self, url: str) -> bool:
        return self._has_sessions and is_logout(url) and self._options.is_logged_in(host_of(url))

    def has_source(self, name: str | None) -> bool:
        return name in self._sources

    def rules_of(self, url: str, source: str | None = None) -> LinkRules:
        """For a link to this URL, or for any that a source has led to."""
        options, rules = self._options, self._rules
        if own := self._sources.get(source or ""):
            return rules._replace(depth=1).under(options.site_entry(host_of(own.url))).under(own)
        return rules.under(options.site_entry(host_of(url))) if options.sites else rules

    def refusal(
        self, url: str, depth: int, *, scoped: bool = True, by_follow: bool = True, source: str | None = None
    ) -> str | None:
        """The rule that keeps a link out of the frontier, or None. What a `source` lists is in scope anywhere."""
        if len(url) > limits.URL_LENGTH:
            return "url_length"
        if scoped and not self.has_source(source) and not self.covers(url):
            return "scope"
        if self.ends_session(url):
            return "logout"
        rules = self.rules_of(url, source)
        if rules.denies(url) or (source and self.rules_of(url).denies(url)):
            return "deny"
        if by_follow and not rules.follows(url):
            return "follow"
        if rules.depth is not None and depth > rules.depth:
            return "depth"
        return None

    def refusal_of_attachment(self, url: str, source: str | None) -> str | None:
        """Scope, depth and `follow` are for pages."""
        return self.refusal(url, 0, scoped=False, by_follow=False, source=source)
