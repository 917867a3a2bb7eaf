"""Lets one message to a parser process carry several calls. That process imports it, so it stays light."""

import pickle
from functools import partial
from typing import Any

from crawler.util.turns import in_step


def call_each(calls: list[bytes]) -> list[Any]:
    return in_step([partial(function, *arguments) for function, arguments in map(pickle.loads, calls)])
