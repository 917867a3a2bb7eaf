"""From a few words to a sources file."""

import asyncio
import csv
import io
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from crawler.config.options import Options
from crawler.discovery.engines import Engine
from crawler.discovery.lists import network_for
from crawler.discovery.survey import Candidate, survey
from crawler.errors import BadInputError, PageError
from crawler.forms.live.client import Client, Network
from crawler.model.sites import twinless
from crawler.model.urls import host_of, name_of
from crawler.runs.backends import Backends
from crawler.search.matcher import Matcher
from crawler.util.redact import one_line

_MOST_WORDS = 10
_RANK_OFFSET = 5
"""Of reciprocal rank fusion: a host with several fair hits goes before one with a single good one."""


async def discover(
    backends: Backends,
    words: Sequence[str],
    engine: str,
    options: Options,
    hosts: int,
    pages: int,
    say: Callable[[str], None],
) -> list[Candidate]:
    """The best first."""
    words = [" ".join(word.replace('"', " ").split()) for word in words if word.strip(' "')]
    if not 0 < len(words) <= _MOST_WORDS:
        raise BadInputError(f"give 1 to {_MOST_WORDS} words")
    matcher = Matcher(" OR ".join(f'"{word}"' if not word.isalnum() else word.lower() for word in words))
    asked = Engine.at(engine)
    async with network_for(backends, options) as network:

        async def visit(hits: list[str]) -> list[Candidate]:
            # As a seed may redirect to another port of its machine, an engine may name one.
            trusted = [host for host in map(host_of, hits) if name_of(host) == name_of(asked.host)]
            try:
                return await survey(Client(network, trusted), hits, matcher, pages)
            except PageError as error:
                say(one_line(f"Passed over {host_of(hits[0])}: {error}"))
                return []

        best = (await _hits_by_host(network, asked, words, say))[:hosts]
        found = [candidate for some in await asyncio.gather(*map(visit, best)) for candidate in some]
    return _without_repeats(sorted(found, key=lambda one: (-one.fit, one.kind != "feed", len(one.url))))


async def _hits_by_host(
    network: Network, engine: Engine, words: Sequence[str], say: Callable[[str], None]
) -> list[list[str]]:
    scores, hits = defaultdict[str, float](float), defaultdict[str, list[str]](list)
    for number, query in enumerate(dict.fromkeys([" ".join(words), *words])):
        try:
            urls = await engine.hits(network, query)
        except PageError as error:
            if not number:
                raise PageError(f"the engine at {engine.host} cannot be asked: {error}") from None
            say(one_line(f"The engine did not answer '{query}': {error}"))
            continue
        for rank, url in enumerate(urls):
            # Where the engine's own redirect leads shows only when it is followed.
            host = url if host_of(url) == engine.host else twinless(host_of(url))
            scores[host] += (1 if number else 2) / (rank + _RANK_OFFSET)
            hits[host] += [url] if url not in hits[host] else []
    return [hits[host] for host in sorted(scores, key=lambda host: -scores[host])]


def _without_repeats(candidates: list[Candidate]) -> list[Candidate]:
    """A list under two addresses, or beside its own feed, is given once."""
    kept: list[Candidate] = []
    for one in candidates:
        repeats = ({*one.rows} <= {*other.rows} if one.rows else one == other for other in kept)
        if not any(repeats):
            kept.append(one)
    return kept


def sources_file(candidates: Sequence[Candidate]) -> str:
    """CSV. What is no source, or shows none of the words, is a comment."""
    file, names = io.StringIO(), Counter[str]()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["name", "url", "kind", "fit", "rows", "matching", "newest"])
    for one in candidates:
        # A page's title must not become a spreadsheet's formula.
        name = one_line(one.name).lstrip("=+-@# ").replace("://", " ") or host_of(one.url)
        names[name] += 1
        name += f" {names[name]}" * (names[name] > 1)
        facts = [one.fit, len(one.rows), one.matching, one.newest] if one.rows else [one.fit or ""]
        writer.writerow([name if one.fit else f"# {name}", one.url, one.kind, *facts])
    return file.getvalue()
