"""Builds the gate that a run's downloads go through, from its options and the process's settings."""

from datetime import datetime

from scrapy.crawler import Crawler

from crawler.engine.guards import GuardedGate
from crawler.engine.turns import Turns
from crawler.html.sniff import DOCUMENTS
from crawler.net.messages import Terms
from crawler.net.profile import Profile
from crawler.net.robots import RobotsFiles
from crawler.runs.active import ActiveRun
from crawler.util.blocking import Blocking


def gate_for(
    run: ActiveRun, crawler: Crawler, blocking: Blocking, parser_types: tuple[str, ...]
) -> GuardedGate:
    settings = crawler.settings
    terms = Terms(
        settings.getfloat("DOWNLOAD_TIMEOUT"),
        max_bytes=settings.getint("DOWNLOAD_MAXSIZE") or 2**62,
        content_types=tuple(run.options.content_types) or (*DOCUMENTS, *parser_types),
    )
    defaults = settings.getdict("DEFAULT_REQUEST_HEADERS")
    headers = {name.title(): value for name, value in defaults.items() if value is not None}
    profile, robots = Profile(run.options, run.scope, terms, settings["USER_AGENT"], headers), None
    if settings.getbool("ROBOTSTXT_OBEY"):
        seconds = run.backends.config.number("ROBOTS_SECONDS")
        started = datetime.fromisoformat(run.run.started_at or "").timestamp()
        robots = RobotsFiles(run.frontier.board, run.plan, blocking, profile.agent_for, seconds, started)
    turns = Turns(run.frontier, run.plan, run.notes, blocking)
    return GuardedGate(crawler, turns, blocking, profile, run.cookies, robots)


def parser_types(paths: list[str]) -> tuple[str, ...]:
    """The content types that the user's own parsers take, which are therefore downloaded."""
    if not paths:
        return ()
    from crawler.extraction import load_parser

    declared = [load_parser(path).content_types for path in paths]
    return tuple(
        name.lower() for types in declared for name in ([types] if isinstance(types, str) else types)
    )
