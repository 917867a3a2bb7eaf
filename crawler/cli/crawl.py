"""`crawler crawl`: `scrapy crawl site`, from any folder."""

import os
from typing import Annotated, Any

import typer

from crawler.cli.shared import LogLevel, Settings, scrapy_flags


def _option(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar, show_default=False)


def crawl(
    context: typer.Context,
    urls: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SEEDS]...",
            help="URLs, bare hosts, or a file of them. Without any, join the crawl's run.",
        ),
    ] = None,
    seeds: Annotated[list[str] | None, _option("The same as the arguments.", "SEEDS")] = None,
    sources: Annotated[
        list[str] | None, _option("A table of named lists and feeds, whose rows are fetched.", "FILE")
    ] = None,
    crawl: Annotated[str | None, _option("The crawl's name (default: default).", "NAME")] = None,
    config: Annotated[
        str | None, _option("A TOML file of these options, also for single sites.", "FILE")
    ] = None,
    depth: Annotated[str | None, _option("Most link hops from a seed.", "N")] = None,
    scope: Annotated[str | None, _option("path, host (default), domain or any.", "KIND")] = None,
    follow: Annotated[list[str] | None, _option("Queue only the links that match.", "REGEX")] = None,
    deny: Annotated[list[str] | None, _option("Queue no link that matches.", "REGEX")] = None,
    keep: Annotated[list[str] | None, _option("Store only the pages that match.", "REGEX")] = None,
    sitemaps: Annotated[
        str | None, _option("Read those in robots.txt: auto (default), on or off.", "WHEN")
    ] = None,
    traps: Annotated[str | None, _option("stop (default) or follow.", "HOW")] = None,
    order: Annotated[str | None, _option("bfs (default) or dfs.", "ORDER")] = None,
    max_pages: Annotated[str | None, _option("The run's budget.", "N")] = None,
    max_pages_per_host: Annotated[str | None, _option("Each host's budget.", "N")] = None,
    max_paging: Annotated[
        str | None, _option("Pages of one pager that cost no depth (default: 100).", "N")
    ] = None,
    delay: Annotated[str | None, _option("Between two requests to a host (default: 0.5).", "SECONDS")] = None,
    host_concurrency: Annotated[
        str | None, _option("Requests in flight to a host (default: 2).", "N")
    ] = None,
    revisit: Annotated[
        str | None, _option("Known pages to fetch again: all (default), due, new or none.", "WHICH")
    ] = None,
    newer_than: Annotated[
        str | None, _option("Leave out what is dated earlier, such as 7d or 2025-03-01.", "WHEN")
    ] = None,
    topic: Annotated[
        str | None, _option("Store only the pages that match, and follow their links first.", "QUERY")
    ] = None,
    revisit_interval: Annotated[
        str | None, _option("A page's first interval under --revisit due (default: 1d).", "TIME")
    ] = None,
    changes: Annotated[
        str | None,
        _option("What counts as a change: text (default), or content: links and images too.", "WHAT"),
    ] = None,
    believe_after: Annotated[
        str | None,
        _option("When pages that all turned into one text, or went, are believed (default: 3d).", "TIME|now"),
    ] = None,
    blocked_if: Annotated[list[str] | None, _option("A page whose text matches is a wall.", "REGEX")] = None,
    detect_walls: Annotated[
        bool | None,
        typer.Option(help="Know challenges and maintenance pages. On by default.", show_default=False),
    ] = None,
    detect_soft_404: Annotated[
        bool | None, typer.Option(help='Know "not found" with status 200. On by default.', show_default=False)
    ] = None,
    keep_params: Annotated[str | None, _option("Query parameters that tell pages apart.", "NAMES")] = None,
    drop_params: Annotated[str | None, _option("Query parameters that do not.", "NAMES")] = None,
    extractor: Annotated[str | None, _option("auto (default) or trafilatura.", "NAME")] = None,
    render: Annotated[str | None, _option("Use a browser: auto (default), always or never.", "WHEN")] = None,
    content_types: Annotated[
        str | None, _option("What to download, such as text/html,image/*.", "TYPES")
    ] = None,
    attachments: Annotated[
        bool | None, typer.Option(help="Fetch stored pages' files. On by default.", show_default=False)
    ] = None,
    images: Annotated[
        bool | None, typer.Option("--images", help="Also download the content's images.")
    ] = None,
    max_file_mb: Annotated[str | None, _option("The largest file, in MiB (default: 100).", "N")] = None,
    forms: Annotated[str | None, _option("search: harvest through the search forms found.", "WHICH")] = None,
    max_queries: Annotated[str | None, _option("A form's budget in a harvest (default: 200).", "N")] = None,
    allow_forms: Annotated[
        str | None,
        _option("Ids or addresses of forms to submit although they are not surely searches.", "FORMS"),
    ] = None,
    encoding: Annotated[str | None, _option("Overrides what pages declare.", "NAME")] = None,
    user_agent: Annotated[str | None, _option("The User-Agent header.", "TEXT")] = None,
    headers: Annotated[list[str] | None, _option("A header for the seeds' hosts.", "'NAME: VALUE'")] = None,
    login: Annotated[
        str | None, _option("'url=URL user=NAME password=${VARIABLE}', or 'cookies=FILE'.", "'KEY=VALUE ...'")
    ] = None,
    proxy: Annotated[list[str] | None, _option("HTTP or SOCKS5 proxies, or a file of them.", "URL")] = None,
    timeout: Annotated[str | None, _option("For a whole download (default: 30).", "SECONDS")] = None,
    verify_certificates: Annotated[
        bool | None, typer.Option(help="On by default.", show_default=False)
    ] = None,
    ca_certificates: Annotated[
        str | None, _option("Roots or intermediates besides the system's.", "FILE")
    ] = None,
    allow_networks: Annotated[
        list[str] | None, _option("Allow a private range: 198.18.0.0/15.", "RANGES")
    ] = None,
    allow_private: Annotated[
        bool | None, typer.Option("--allow-private", help="Follow links to hosts with private addresses.")
    ] = None,
    private_seeds: Annotated[
        bool | None, typer.Option(help="Let seeds have private addresses. On by default.", show_default=False)
    ] = None,
    restart: Annotated[
        bool | None, typer.Option("--restart", help="Discard the unfinished run, and start anew.")
    ] = None,
    output: Annotated[
        list[str] | None, typer.Option("-o", "--output", metavar="FILE", help="Append to a Scrapy feed.")
    ] = None,
    overwrite_output: Annotated[
        list[str] | None,
        typer.Option("-O", "--overwrite-output", metavar="FILE", help="Write a Scrapy feed anew."),
    ] = None,
    settings: Settings = None,
    log_level: LogLevel = None,
) -> None:
    """Crawl from seeds, or resume or join the unfinished run."""
    flags = scrapy_flags(settings, log_level)
    for name, given in context.params.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is None or name in ("settings", "log_level"):
                continue
            if name.endswith("output"):
                flags.append(f"--{name.replace('_', '-')}={value}")
            else:
                flags += ["-a", f"{'seeds' if name == 'urls' else name}={value}"]
    run_site_spider([*flags, "--set=SIFTNET_WHOLE_FEEDS=1"])


def run_site_spider(flags: list[str], spider: str = "site") -> None:
    """With the settings of the Siftnet project around the working folder, if there is one. It exits."""
    from scrapy.cmdline import execute

    from crawler.config.settings import project_settings_module

    os.environ["SCRAPY_SETTINGS_MODULE"] = project_settings_module() or "crawler.settings"
    execute(["scrapy", "crawl", spider, *flags])
