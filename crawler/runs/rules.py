"""What a page is read with."""

from crawler import limits
from crawler.config.options import Options
from crawler.config.settings import Config
from crawler.model.sites import site_of
from crawler.model.urls import digest, host_of
from crawler.parser.reading import Rules
from crawler.policy.robots import product_token

_DEFAULTS = vars(Rules())


def rules_of(options: Options, host: str, config: Config, template: str | None) -> Rules:
    site = options.for_host(host)
    agent = product_token(
        site.headers.get("User-Agent") or site.user_agent or config.text("USER_AGENT") or limits.USER_AGENT
    )
    return Rules(
        options.extractor,
        site.encoding,
        config.names("PARSERS"),
        tuple(sorted({"siftnet", agent})),
        template,
        is_logged_in=options.is_logged_in(host),
        is_private=_is_private(options, host),
        blocked_if=tuple(site.blocked_if),
        attachments=options.attachments,
        images=options.images,
        detect_walls=site.detect_walls,
        detect_soft_404=site.detect_soft_404,
        topic=options.topic or None,
    )


def _is_private(options: Options, host: str) -> bool:
    own, login = options.site_entry(host), options.login
    if (own and own.login) or (login and options.scope != "any"):
        return True
    return bool(login and login.url and site_of(host_of(login.url)) == site_of(host))


def rules_key(rules: Rules) -> str:
    """Rules at their defaults are left out, so that a release which adds one does not refetch every page."""
    given = {name: value for name, value in vars(rules).items() if value != _DEFAULTS[name]}
    return digest(repr(given))[:12]
