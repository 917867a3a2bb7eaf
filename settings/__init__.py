"""Siftnet's Scrapy settings. docs/settings.md describes those that are its own."""

from crawler import limits as _limits
from crawler.config.settings import from_environment as _from_environment

globals().update(_from_environment())

BOT_NAME = "siftnet"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.worker.commands"
PARSERS: list[str] = []

USER_AGENT = _limits.USER_AGENT
ROBOTSTXT_OBEY = True
# No Accept-Language: Scrapy's "en" makes a Chinese site answer in English.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
CONCURRENT_REQUESTS = 100
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 32 * 2**20
RETRY_TIMES = 3
DOWNLOAD_TIMEOUT = _limits.TIMEOUT_SECONDS
DOWNLOAD_MAXSIZE = _limits.BODY_BYTES
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_HANDLERS = dict.fromkeys(("data", "file", "ftp", "s3"))

# Both listen on a port and run code.
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False

LOG_LEVEL = "WARNING"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "crawler.export.feeds.SafeCsvExporter"}
