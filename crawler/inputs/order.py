"""Turns a command's arguments, with the files that they name, into an order for a run."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from crawler.config.options import Options, crawl_name, option_name, with_variables
from crawler.errors import BadInputError
from crawler.inputs.config import read_config
from crawler.inputs.generators import Generators, scope_seeds
from crawler.inputs.logins import check_logins
from crawler.inputs.network import read_network_files
from crawler.inputs.seeds import Seeds, read_seeds
from crawler.inputs.sources import take_sources
from crawler.inputs.templates import take_templates
from crawler.model.entries import Entry
from crawler.model.sites import twinless
from crawler.model.urls import basic_authorization, take_credentials


@dataclass(frozen=True)
class Order:
    crawl: str = "default"
    options: Options = field(default_factory=Options)
    seeds: list[Entry] = field(default_factory=list)
    restart: bool = False
    problems: list[str] = field(default_factory=list)
    """Seeds that were left out, and why."""
    templates: dict[str, str] | None = None
    """The config file's, as TOML by name; None if there is no such file."""
    words: dict[str, list[str]] = field(default_factory=dict)
    """Those of the generators' files, by digest."""
    more_seeds: Iterator[Seeds] | None = None
    """The rest of a long file, which is read while the run goes on."""
    spider: str = "site"
    arguments: dict[str, Any] = field(default_factory=dict)
    """The spider's own."""


def read_order(
    arguments: Mapping[str, Any], *, files: bool = True, variables: bool = True, stream: bool = False
) -> Order:
    """Arguments win over the config file. With `files` off, nothing is read from disk.

    With `variables` off, each `${VARIABLE}` is for another process, and need not be set in this one.
    With `stream`, only the start of a long seeds file is read now.
    """
    values = {option_name(name): value for name, value in arguments.items()}
    folder, templates = Path(), None
    config_folder, from_config = Path(), set[str]()
    listed, has_sources = Seeds(), "sources" in values
    if files and (config := values.pop("config", None)):
        path = Path(os.path.expanduser(config))
        from_file = read_config(path)
        if not has_sources:
            listed = take_sources(from_file, path.parent)
        templates = take_templates(from_file, path)
        if "seeds" not in values:
            folder = path.parent
        config_folder, from_config = path.parent, from_file.keys() - values.keys()
        values = from_file | values

    crawl = crawl_name(values.pop("crawl", "default"))
    try:
        restart = TypeAdapter(bool).validate_python(values.pop("restart", False))
    except ValidationError:
        raise BadInputError("bad restart: it takes true or false") from None
    typed = values.pop("seeds", None)
    if has_sources:
        listed = take_sources(values, Path() if files else None)
    if listed.entries and typed is None and "depth" in values:
        # With no seeds, the crawl's depth can only be meant for its sources.
        values["sources"] = [{"depth": values["depth"]} | source for source in values["sources"]]
    generators = Generators(config_folder if files else None)
    generators.take(values)
    if files:
        read_network_files(values, config_folder, from_config)
    options = check_logins(Options.parse(values), config_folder, from_config, files=files)
    seeds = Seeds() if typed is None else _gather(typed, folder, files, stream)
    entries, options = move_credentials(listed.entries + seeds.entries, options)
    if generators.written:
        options = Options.parse(options.given() | {"generators": generators.read(options, entries)})
        entries += scope_seeds(options.generators)
    if files and variables:
        with_variables(options)
    return Order(
        crawl,
        options,
        entries,
        restart,
        listed.problems + seeds.problems,
        templates,
        generators.words,
        seeds.rest,
    )


def _gather(typed: object, folder: Path, files: bool, stream: bool) -> Seeds:
    seeds = Seeds()
    for value in typed if isinstance(typed, list | tuple) else [typed]:
        found = read_seeds(str(value), folder, files=files, stream=stream)
        if found.rest:
            seeds.rest = chain(seeds.rest or (), found.rest)
        seeds.entries += found.entries
        seeds.problems += found.problems
    if not seeds.entries:
        raise BadInputError(f"no valid seed: {seeds.problems[0] if seeds.problems else 'none was given'}")
    return seeds


def move_credentials(seeds: list[Entry], options: Options) -> tuple[list[Entry], Options]:
    """A seed's `user:password@` becomes a header of its own site, so that no URL holds it."""
    given, cleaned = options.given(), []
    for seed in seeds:
        url, credentials = take_credentials(seed.url)
        if credentials:
            # The new entry is the closest, so it has to carry what a wider one said.
            wider = options.site_entry(seed.host)
            inherited = wider.model_dump(mode="json", exclude_unset=True) if wider else {}
            site = given.setdefault("sites", {}).setdefault(twinless(seed.host), inherited)
            site.setdefault("headers", {})["Authorization"] = basic_authorization(credentials)
        cleaned.append(seed.but(url=url) if credentials else seed)
    return cleaned, Options.parse(given)
