"""Lets one message to a parser process carry several calls. That process imports it, so it stays light."""

import pickle
from typing import Any


def call_each(calls: list[bytes]) -> list[Any]:
    return [function(*arguments) for function, arguments in map(pickle.loads, calls)]
