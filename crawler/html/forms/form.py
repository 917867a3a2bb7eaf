"""A form as plain values, and the request that a browser makes of it."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from crawler.errors import PageError
from crawler.html.forms.submission import URLENCODED, Submission, encode

TYPED = frozenset({"text", "search", "email", "tel", "url", "number", "password", "textarea"})
"""The kinds of control that a visitor types into."""
SUBMITS = frozenset({"submit", "image"})
Values = Mapping[str, str | Sequence[str]]


@dataclass(slots=True)
class Control:
    kind: str
    """An <input>'s type, or `select` or `textarea`. A <button> is `submit`, `reset` or `button`."""
    name: str = ""
    value: str = ""
    label: str = ""
    """What a visitor reads in it or beside it."""
    hint: str = ""
    """Its id, class and other attributes that tell what it is for."""
    checked: bool = False
    disabled: bool = False
    unseen: bool = False
    """Kept out of sight by its own markup, as a trap for robots is."""
    options: list[list[str]] = field(default_factory=list)
    """A select's [value, text] pairs."""
    selected: list[str] = field(default_factory=list)
    overrides: dict[str, str] = field(default_factory=dict)
    """A submit button's own `action`, `method` and `enctype`."""


@dataclass(slots=True)
class Form:
    action: str | None
    """An absolute URL; None if it is not http(s), or is relative on a page with no URL."""
    method: str = "GET"
    enctype: str = URLENCODED
    encoding: str = "utf-8"
    controls: list[Control] = field(default_factory=list)
    type: str = "other"
    """`search`, `login`, `registration`, `comment` or `other`."""
    confidence: float = 0.0

    @property
    def typed(self) -> list[Control]:
        """The controls that a visitor can type into."""
        return [c for c in self.controls if c.kind in TYPED and not (c.disabled or c.unseen)]

    @property
    def buttons(self) -> list[Control]:
        return [c for c in self.controls if c.kind in SUBMITS and not c.disabled]

    def submit(self, values: Values | None = None, button: Control | bool = True) -> Submission:
        """The request that a browser sends once `values` are filled in by name and `button` is pressed.

        True presses the first button, as the Enter key does. False presses none, as a script does.
        A name that the form lacks is added at the end, and an empty list leaves a name out.
        """
        pressed = self._pressed(button)
        own = pressed.overrides if pressed else {}
        action = own.get("action", self.action)
        if not action:
            raise PageError("the form is not sent to an http or https URL")
        method, enctype = own.get("method", self.method), own.get("enctype", self.enctype)
        return encode(method, action, self.pairs(values, button), self.encoding, enctype)

    def pairs(self, values: Values | None = None, button: Control | bool = True) -> list[tuple[str, str]]:
        """The names and values that `submit` sends, in the page's order."""
        given = {name: [v] if isinstance(v, str) else list(v) for name, v in (values or {}).items()}
        left, pressed = dict(given), self._pressed(button)
        pairs: list[tuple[str, str]] = []
        for control in self.controls:
            if control.name in given and control.kind not in SUBMITS:
                pairs += [(control.name, value) for value in left.pop(control.name, ())]
            elif not control.disabled and control.name not in given:
                pairs += self._own_pairs(control, control is pressed)
        return pairs + [(name, value) for name, more in left.items() for value in more]

    def _pressed(self, button: Control | bool) -> Control | None:
        if isinstance(button, Control):
            return button
        return next(iter(self.buttons), None) if button else None

    def _own_pairs(self, control: Control, is_pressed: bool) -> Iterator[tuple[str, str]]:
        name, kind = control.name, control.kind
        if kind == "image":
            if is_pressed:
                yield from ((f"{name}.{axis}" if name else axis, "0") for axis in "xy")
        elif not name or kind in ("reset", "button"):
            return
        elif kind == "select":
            yield from ((name, value) for value in control.selected)
        elif kind == "hidden" and name.lower() == "_charset_":
            yield name, {"gb18030": "GBK"}.get(self.encoding, self.encoding.upper())
        elif {"submit": is_pressed, "checkbox": control.checked, "radio": control.checked}.get(kind, True):
            yield name, control.value

    def to_dict(self) -> dict[str, Any]:
        controls = [
            {name: value for name in Control.__slots__ if (value := getattr(control, name))}
            for control in self.controls
        ]
        return {f.name: getattr(self, f.name) for f in dataclasses.fields(self)} | {"controls": controls}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "controls": [Control(**control) for control in stored["controls"]]})
