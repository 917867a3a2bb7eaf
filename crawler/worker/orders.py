"""A spider's arguments as an order: which are the crawl's options, and which are the spider's own."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from crawler.config.options import COMMAND_OPTIONS, Options, option_name
from crawler.inputs.order import Order, read_order
from crawler.runs.arguments import arguments_of
from crawler.runs.backends import Backends
from crawler.runs.run import load_run

_OPTIONS = (*Options.model_fields, *COMMAND_OPTIONS)
_SHOWN_PROBLEMS = 20


def order_of(spider: str, arguments: Mapping[str, Any], takes_own: bool, say: Callable[[str], None]) -> Order:
    """Unless the spider `takes_own`, an argument that is no option is an error."""
    own = {
        name: value for name, value in arguments.items() if takes_own and option_name(name) not in _OPTIONS
    }
    for name in own:
        for option in difflib.get_close_matches(name, _OPTIONS, 1, 0.85):
            say(f"'{name}' is no option, so the spider gets it as an argument; did you mean '{option}'?")
    order = read_order({name: value for name, value in arguments.items() if name not in own}, stream=True)
    for problem in order.problems[:_SHOWN_PROBLEMS]:
        say(f"Bad seed: {problem}")
    if len(order.problems) > _SHOWN_PROBLEMS:
        say(f"... and {len(order.problems) - _SHOWN_PROBLEMS} more bad seeds")
    return replace(order, spider=spider, arguments=own)


def with_run_arguments(backends: Backends, order: Order) -> Order:
    """A spider that joins or resumes a run is made with that run's arguments."""
    run = None if order.restart or not backends.store_exists else load_run(backends.store, order.crawl)
    if run and run.running and run.spider == order.spider:
        return replace(order, arguments=arguments_of(backends, run, order.arguments))
    return order
