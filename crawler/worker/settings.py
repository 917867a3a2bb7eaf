"""The Scrapy components of a `site` spider, and the settings under which its guarantees cannot hold."""

from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawler.config.option_types import LONGEST_TIMEOUT
from crawler.config.options import Options
from crawler.config.settings import Config
from crawler.engine.guards import foreign_schemes
from crawler.engine.scheduler import Scheduler
from crawler.errors import BadInputError

_HANDLER = "crawler.engine.handler.HttpHandler"
# Redirects, retries, robots.txt, depth and scope work per process in Scrapy. Here they are the frontier's.
_KEPT_MIDDLEWARES = ("HttpProxyMiddleware", "DownloaderStats", "HttpCacheMiddleware")
_PIPELINES = {
    "crawler.pipelines.extract.ExtractPipeline": 100,
    "crawler.pipelines.fingerprint.FingerprintPipeline": 300,
    "crawler.pipelines.store.StorePipeline": 500,
}


def add_components(settings: BaseSettings) -> None:
    """They are defaults, so a project's own settings add to them."""
    stock = settings["DOWNLOADER_MIDDLEWARES_BASE"]
    bases: dict[str, Any] = {
        "DOWNLOAD_HANDLERS_BASE": {"http": _HANDLER, "https": _HANDLER},
        "DOWNLOADER_MIDDLEWARES_BASE": {k: v for k, v in stock.items() if k.endswith(_KEPT_MIDDLEWARES)},
        "SPIDER_MIDDLEWARES_BASE": {},
        "ITEM_PIPELINES_BASE": _PIPELINES,
    }
    # Scrapy imports an extension before it finds it switched off, and these two take a seventh of a start.
    switches = {"RemoteControl": "REMOTE_CONTROL_ENABLED", "TelnetConsole": "TELNETCONSOLE_ENABLED"}
    unused = tuple(name for name, switch in switches.items() if not settings.getbool(switch))
    bases["EXTENSIONS_BASE"] = {
        k: v for k, v in settings["EXTENSIONS_BASE"].items() if not k.endswith(unused)
    }
    settings.setdict(
        {
            # Each component keeps the lowest priority, or it would win over the project's own.
            **{name: BaseSettings(components, "default") for name, components in bases.items()},
            "SCHEDULER": "crawler.engine.scheduler.Scheduler",
            "CONCURRENT_REQUESTS_PER_DOMAIN": 10_000,
            # A response seldom gives more than one item, and each idle slot costs a task.
            "CONCURRENT_ITEMS": 1,
            "WARN_ON_GENERATOR_RETURN_VALUE": False,
        },
        priority="spider",
    )


def check_settings(settings: BaseSettings) -> None:
    """A bad one is refused before anything is started."""
    config = Config(settings)
    config.check_numbers()
    config.number("DOWNLOAD_TIMEOUT", 0.01, LONGEST_TIMEOUT)
    for name in ("CONCURRENT_REQUESTS", "RETRY_TIMES", "DOWNLOAD_MAXSIZE"):
        config.count(name)
    try:
        is_ours = Scheduler in load_object(settings["SCHEDULER"]).__mro__
        foreign_schemes(settings)
    except (ImportError, NameError, ValueError, TypeError) as error:
        raise BadInputError(f"cannot load SCHEDULER or DOWNLOAD_HANDLERS: {error}") from None
    if not is_ours:
        raise BadInputError(
            "SCHEDULER cannot be replaced: requests would pass by the frontier and hosts' turns"
        )
    if settings.getwithbase("ITEM_PIPELINES").get("crawler.pipelines.store.StorePipeline", 500) is None:
        raise BadInputError(
            "the store pipeline cannot be switched off: a run is kept track of by what it stores"
        )
    if not settings.getbool("TWISTED_REACTOR_ENABLED", True):
        return
    if "asyncio" not in (settings["TWISTED_REACTOR"] or ""):
        raise BadInputError("Siftnet needs Scrapy's default, asyncio reactor: unset TWISTED_REACTOR")


def check_handler(settings: BaseSettings, options: Options) -> None:
    """Another download handler checks certificates for all hosts or for none, by Scrapy's setting."""
    if "https" in foreign_schemes(settings):
        verifies = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        tables = (options, *options.sites.values())
        if any(table.ca_certificates for table in tables):
            raise BadInputError(
                "ca_certificates cannot hold with another download handler: name the file in SSL_CERT_FILE"
            )
        if any(
            "verify_certificates" in t.model_fields_set and t.verify_certificates != verifies for t in tables
        ):
            raise BadInputError(
                "verify_certificates cannot hold with another download handler: "
                "leave it out, and set DOWNLOAD_VERIFY_CERTIFICATES for all hosts"
            )
