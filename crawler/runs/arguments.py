"""The spider that a run is for, and that spider's own arguments. Every worker of the run gets the same."""

import json
from collections.abc import Mapping
from typing import Any

from crawler.errors import BadInputError
from crawler.inputs.order import Order
from crawler.runs.backends import Backends
from crawler.runs.run import Run, notes_of
from crawler.util.redact import MASK, is_secret_name, one_line, without_secrets


def _plain(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """An object that a script has passed, such as a queue, stays with the process that was given it."""
    return {name: value for name, value in arguments.items() if isinstance(value, str | int | float)}


def masked_arguments(arguments: Mapping[str, Any]) -> str:
    return json.dumps(
        {
            name: MASK if is_secret_name(name) or without_secrets(str(value)) != str(value) else value
            for name, value in _plain(arguments).items()
        }
    )


def share_arguments(backends: Backends, run: Run, arguments: Mapping[str, Any]) -> None:
    if MASK in run.arguments:
        notes_of(backends.frontier, run.run_id).put("arguments", json.dumps(_plain(arguments)))


def arguments_of(backends: Backends, run: Run, given: Mapping[str, Any]) -> dict[str, Any]:
    """The run's arguments, secrets included. Raises if the worker was `given` others."""
    note = notes_of(backends.frontier, run.run_id).get("arguments") if MASK in run.arguments else None
    arguments: dict[str, Any] = json.loads(note or run.arguments)
    for name, value in _plain(given).items():
        if arguments.get(name, value) not in (value, MASK):
            shown = one_line(json.loads(run.arguments)[name], 80)
            raise BadInputError(
                f"conflicting arguments: the unfinished run of the crawl '{run.crawl}' has {name}={shown}; "
                "resume it by leaving that out, or discard it with -a restart=true"
            )
    if lost := [name for name, value in arguments.items() if value == MASK and name not in given]:
        raise BadInputError(f"the run's {lost[0]} is a secret, which the frontier has lost: give it again")
    return arguments | dict(given)


def check_spider(backends: Backends, run: Run, order: Order) -> None:
    if run.spider != order.spider:
        raise BadInputError(
            f"the unfinished run of the crawl '{run.crawl}' belongs to the spider '{run.spider}': go on with "
            f"`scrapy crawl {run.spider}`, discard it with --restart (-a restart=true), or name another --crawl"
        )
    arguments_of(backends, run, order.arguments)
