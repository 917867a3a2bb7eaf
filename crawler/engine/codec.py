"""Python values as JSON, with their types. Decoding builds data and calls nothing that the data names.

A JSON list is `[tag, ...]`. Anything that would not come back equal, and of the same type, is refused.
"""

import dataclasses
import sys
from base64 import b64decode, b64encode
from collections import Counter, OrderedDict
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import attrs
from scrapy import Item

_DEEPEST = 50
_SEQUENCES: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPPINGS: dict[str, Any] = {kind.__name__: kind for kind in (dict, OrderedDict, Counter)}
# For each type: its tag, its parts, and how to make it from them.
_VALUES: dict[type, tuple[str, Callable[[Any], tuple[Any, ...]], Callable[..., Any]]] = {
    bytes: ("bytes", lambda v: (b64encode(v).decode(),), b64decode),
    Decimal: ("decimal", lambda v: (str(v),), Decimal),
    UUID: ("uuid", lambda v: (v.hex,), UUID),
    type(Path()): ("path", lambda v: (str(v),), Path),
    date: ("date", lambda v: (v.isoformat(),), date.fromisoformat),
    datetime: (
        "datetime",
        lambda v: (v.replace(tzinfo=None).isoformat(), v.tzinfo, v.fold),
        lambda text, zone, fold: datetime.fromisoformat(text).replace(tzinfo=zone, fold=fold),
    ),
    time: (
        "time",
        lambda v: (v.replace(tzinfo=None).isoformat(), v.tzinfo),
        lambda text, zone: time.fromisoformat(text).replace(tzinfo=zone),
    ),
    timedelta: ("timedelta", lambda v: (v.days, v.seconds, v.microseconds), timedelta),
    timezone: ("offset", lambda v: (v.utcoffset(None),), timezone),
    ZoneInfo: ("zone", lambda v: (v.key,), ZoneInfo),
}
_MAKERS = {tag: make for tag, _, make in _VALUES.values()}


class CodecError(ValueError):
    """The value cannot be written, or what was written cannot be read here."""


def _fields(kind: type) -> list[str] | None:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return [field.name for field in attrs.fields(kind)] if attrs.has(kind) else None


def _is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


class Codec:
    """A class must be loaded already, or be in `package`: no other module is imported."""

    def __init__(self, package: str) -> None:
        self._package = package

    def name_of(self, kind: type) -> str:
        name = f"{kind.__module__}:{kind.__qualname__}"
        if self.class_named(name) is not kind:
            raise CodecError(f"the class {name} cannot be found by its name")
        return name

    def class_named(self, name: str) -> type:
        module, _, path = name.partition(":")
        ours = module.partition(".")[0] == self._package
        found: Any = sys.modules.get(module) or (import_module(module) if ours else None)
        for part in path.split("."):
            found = getattr(found, "__dict__", {}).get(part)
        if not isinstance(found, type):
            raise CodecError(f"the class {name} cannot be found by its name")
        return found

    def encode(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if value is None or kind in (str, int, float, bool):
            return value
        if isinstance(value, str) and kind.__module__.startswith("lxml."):
            return str(value)
        if depth > _DEEPEST:
            raise CodecError(f"a value holds itself, or is nested more than {_DEEPEST} deep")
        if kind is dict and all(type(key) is str for key in value):
            return {key: self.encode(part, depth + 1) for key, part in value.items()}
        tag, parts = self._take_apart(value)
        encoded = [self.encode(part, depth + 1) for part in parts]
        # A set's order differs between processes, and equal requests must be written alike.
        return [tag, *(sorted(encoded, key=repr) if kind in (set, frozenset) else encoded)]

    def _take_apart(self, value: Any) -> tuple[str, Any]:
        kind = type(value)
        if kind in _VALUES:
            return _VALUES[kind][0], _VALUES[kind][1](value)
        if kind in _SEQUENCES.values():
            return kind.__name__, value
        if kind in _MAPPINGS.values():
            return kind.__name__, [part for pair in value.items() for part in pair]
        state: Any
        if isinstance(value, Item):
            state = dict(value)
        elif isinstance(value, Enum):
            state = value.value
        elif _is_named_tuple(kind):
            state = list(value)
        elif (names := _fields(kind)) is not None and getattr(value, "__dict__", {}).keys() <= set(names):
            state = {name: getattr(value, name) for name in names if hasattr(value, name)}
        else:
            raise CodecError(f"it holds a {kind.__name__}")
        return "object", (self.name_of(kind), state)

    def decode(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: self.decode(part) for key, part in data.items()}
        if not isinstance(data, list):
            return data
        tag, parts = data[0], [self.decode(part) for part in data[1:]]
        if tag in _SEQUENCES:
            return _SEQUENCES[tag](parts)
        if tag in _MAPPINGS:
            return _MAPPINGS[tag](dict(zip(parts[::2], parts[1::2], strict=True)))
        return self._object(*parts) if tag == "object" else _MAKERS[tag](*parts)

    def _object(self, name: str, state: Any) -> Any:
        kind: Any = self.class_named(name)
        if issubclass(kind, Enum):
            return kind(state)
        if _is_named_tuple(kind):
            return tuple.__new__(kind, state)
        if issubclass(kind, Item):
            item = kind.__new__(kind)
            item._values = state
            return item
        if (names := _fields(kind)) is None or not state.keys() <= set(names):
            raise CodecError(f"{name} is not an item, or its fields have changed")
        # Without __init__, which has run once already and may convert its arguments.
        made: Any = object.__new__(kind)
        for field, value in state.items():
            object.__setattr__(made, field, value)
        return made
