"""The headers and terms that a crawl's options give each host."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from crawler import limits
from crawler.config.options import Options
from crawler.model.urls import host_of, origin_of
from crawler.net.messages import Request, Terms
from crawler.net.proxies import ranked
from crawler.policy.scope import Scope


@dataclass(frozen=True)
class Profile:
    options: Options
    scope: Scope
    terms: Terms = field(default_factory=Terms)
    """These three are the process's defaults, which the options override."""
    user_agent: str = limits.USER_AGENT
    headers: Mapping[str, str] = field(default_factory=dict)

    def agent_for(self, host: str) -> str:
        site = self.options.for_host(host)
        return site.headers.get("User-Agent") or site.user_agent or self.user_agent

    def dressed(self, request: Request, referrer: str | None = None) -> Request:
        """The request with the crawl's headers under its own. Only its own origin is told the referrer."""
        host = host_of(request.url)
        headers: dict[str, str | bytes] = {**self.headers}
        if referrer and origin_of(referrer) == origin_of(request.url):
            headers["Referer"] = referrer
        headers |= self.options.headers_for(host, self.scope.trusts(host))
        headers |= {"User-Agent": self.agent_for(host), **request.headers}
        return Request(request.url, request.method, headers, request.body)

    def terms_for(self, host: str) -> Terms:
        site = self.options.for_host(host)
        proxies = ranked(site.proxy or "", host)
        return replace(
            self.terms,
            timeout=site.timeout or self.terms.timeout,
            may_be_private=self.scope.may_be_private(host) or site.allow_private,
            verify=site.verify_certificates,
            certificates=site.ca_certificates,
            networks=tuple(site.allow_networks),
            proxy=proxies[0] if proxies else None,
            spare_proxies=tuple(proxies[1:]),
        )
