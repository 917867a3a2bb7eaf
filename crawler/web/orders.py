"""An order from a caller, who must reach neither the server's files nor its secrets."""

import json
from collections.abc import Mapping
from typing import Any

from crawler.config.login import VARIABLE
from crawler.config.options import COMMAND_OPTIONS, HARMLESS_HEADERS, Options, option_name
from crawler.errors import BadInputError
from crawler.inputs.order import Order, read_order
from crawler.runs.run import Run
from crawler.util.redact import one_line

# Named one by one, so that a new option stays closed until someone has checked that it names no file.
OPEN_OPTIONS = frozenset(
    {
        *("seeds", "restart", "sites", "depth", "scope", "follow", "deny", "keep", "sitemaps", "traps"),
        *("order", "max_pages", "max_pages_per_host", "max_paging", "revisit", "revisit_interval"),
        *("extractor", "content_types", "render", "forms", "max_queries", "allow_forms", "generators"),
        *("delay", "host_concurrency", "user_agent", "headers", "proxy", "timeout", "encoding"),
        *("sources", "newer_than", "topic"),
        *("verify_certificates", "ca_certificates", "allow_private", "allow_networks"),
        *("blocked_if", "detect_walls", "detect_soft_404", "keep_params", "drop_params", "believe_after"),
        *("changes", "private_seeds", "attachments", "images", "max_file_mb"),
    }
)
_KNOWN = {*Options.model_fields, *COMMAND_OPTIONS}


def order_from(arguments: Mapping[str, Any], crawl: str) -> Order:
    # Before anything is parsed, since parsing an option may open the file that it names.
    for name, value in arguments.items():
        _check_open(name)
        if option_name(name) == "sites" and isinstance(value, Mapping):
            for site in value.values():
                for inner in site if isinstance(site, Mapping) else ():
                    _check_open(inner)
        if option_name(name) == "sources":
            for source in value if isinstance(value, list) else [value]:
                for inner in source if isinstance(source, Mapping) else ():
                    _check_open(inner)
    order = read_order({**arguments, "crawl": crawl}, files=False)
    if not order.seeds:
        raise BadInputError("no valid seed: none was given")
    if variable := VARIABLE.search(json.dumps(order.options.given(), ensure_ascii=False)):
        raise BadInputError(
            f"{one_line(variable[0], 60)} would be read from the server's environment, "
            "which only the command line may do: give the value itself"
        )
    return order


def _check_open(typed: str) -> None:
    if option_name(typed) == "crawl":
        raise BadInputError(f"'{typed}' cannot be given here")
    if (name := option_name(typed)) in _KNOWN - OPEN_OPTIONS:
        raise BadInputError(
            f"'{name}' can reach the server's files or secrets, so only the command line may set it"
        )


def check_may_join(run: Run) -> None:
    """A run's headers go to the hosts of all its seeds, so a new seed would be sent their secrets."""
    has_secrets = any(name.lower() not in HARMLESS_HEADERS for name in run.options.get("headers", {}))
    if has_secrets or run.options.get("login"):
        raise BadInputError(
            f"the unfinished run of the crawl '{run.crawl}' sends credentials to its seeds' hosts, "
            "so no seed can be added here: wait for it, restart it, or name another crawl"
        )
