"""The option `sources`, from files or tables, as a run's options and seeds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crawler.config.options import SiteOptions, option_name, unknown
from crawler.config.sources import Source
from crawler.errors import BadInputError
from crawler.inputs.seeds import Seeds, parse_seed
from crawler.inputs.source_files import Table, read_sources
from crawler.model.entries import Entry
from crawler.model.sites import site_name
from crawler.model.urls import take_credentials, url_key
from crawler.util.redact import one_line, without_secrets

_RULES = ("follow", "deny", "depth")


def take_sources(values: dict[str, Any], folder: Path | None) -> Seeds:
    """Leaves `sources` as plain tables, moves their hosts' options to `sites`, and returns their seeds.

    With no `folder`, nothing is read from disk.
    """
    seeds, given = Seeds(), values.pop("sources", None)
    if given is None:
        return seeds
    sources: dict[str, Table] = {}
    for item in given if isinstance(given, list | tuple) else [given]:
        tables = [("", item)] if isinstance(item, Mapping) else read_sources(str(item), folder, seeds)
        for place, table in tables:
            _take({option_name(str(k)): v for k, v in table.items()}, place, sources, seeds, values)
    if not sources:
        raise BadInputError(f"no valid source: {seeds.problems[0] if seeds.problems else 'none was given'}")
    values["sources"], rules = list(sources.values()), dict[str, list[Any]]()
    for source in sources.values():
        if rules.setdefault(source["name"], own := [source.get(name) for name in _RULES]) != own:
            raise BadInputError(
                f"two sources are named '{one_line(source['name'], 60)}' "
                "and differ in follow, deny or depth: rename one"
            )
    return seeds


def _take(table: Table, place: str, sources: dict[str, Table], seeds: Seeds, values: dict[str, Any]) -> None:
    typed = str(table.pop("url", "")).strip()
    if (seed := parse_seed(typed)) is None:
        if not place:
            raise BadInputError(
                f"a source needs an http(s) url, not '{one_line(without_secrets(typed), 80)}'"
            )
        seeds.complain(place, typed or str(table.get("name", "")), "is not an http(s) URL or a host")
        return
    url = take_credentials(seed.url)[0]
    if url_key(url) in sources:
        seeds.complain(place, url, "is listed twice, and the first counts")
        return
    name = " ".join(one_line(table.pop("name", None) or "", 100).split())
    source = {"name": name or one_line(url.partition("://")[2].rstrip("/"), 100), "url": url}
    sources[url_key(url)] = source | {rule: table.pop(rule) for rule in _RULES if rule in table}
    if stranger := next((key for key in table if key not in (*SiteOptions.model_fields, "templates")), None):
        known = [*Source.model_fields, *SiteOptions.model_fields]
        raise BadInputError(unknown(stranger, known, f" for the source {source['name']}"))
    if table:
        _set_for_host(values, seed.host, table)
    seeds.entries.append(
        seed_of_source(Source(name=source["name"], url=url)).but(url=seed.url, bare=seed.bare)
    )


def seed_of_source(source: Source) -> Entry:
    return Entry(source.url, source=source.name, listing=source.id)


def _set_for_host(values: dict[str, Any], host: str, own: Table) -> None:
    """Politeness, logins and the like belong to a host, whichever of its lists names them."""
    if not isinstance(sites := values.get("sites", {}), Mapping):
        return
    name = next((key for key in sites if site_name(key) == site_name(host)), host)
    site = sites.get(name, {})
    if not isinstance(site, Mapping):
        return
    if clash := next((key for key in own if site.get(key, own[key]) != own[key]), None):
        raise BadInputError(f"{clash} is set twice for {host}, and its sources share one value")
    values["sites"] = {**sites, name: {**site, **own}}
