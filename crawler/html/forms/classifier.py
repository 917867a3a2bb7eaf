"""Gives a form its type: a linear model, with the last word left to a few rules of safety."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from crawler.html.forms.form import Form

MODEL_FORMAT = 1
_TYPES = ("search", "login", "registration", "comment")


class Model(NamedTuple):
    """Weights by feature, one for each class. Classes that are none of the public types count as `other`."""

    classes: Sequence[str]
    weights: Mapping[str, Sequence[float]]

    def chances(self, features: set[str]) -> dict[str, float]:
        rows = [row for name in (*features, "") if (row := self.weights.get(name))]
        scores = [math.fsum(column) for column in zip(*rows, strict=True)]
        odds = [math.exp(score - max(scores)) for score in scores]
        return {name: odd / sum(odds) for name, odd in zip(self.classes, odds, strict=True)}


@cache
def shipped_model() -> Model:
    stored = json.loads(files(__package__).joinpath("model.json").read_text("utf-8"))
    return Model(stored["classes"], stored["weights"])


def classify(form: Form, features: set[str], model: Model | None = None) -> tuple[str, float]:
    """The form's type, and how likely that is."""
    chances = (model or shipped_model()).chances(features)
    # A search form gets submitted, so it has to be likelier than all the other types together.
    if chances["search"] <= 0.5 or _is_no_search(form, features):
        chances["search"] = 0.0
    best = max(chances, key=chances.__getitem__)
    if best in _TYPES:
        return best, round(chances[best], 3)
    return "other", round(sum(chance for name, chance in chances.items() if name not in _TYPES), 3)


def _is_no_search(form: Form, features: set[str]) -> bool:
    # Menus that sort a list, or set its length, show nothing that the list does not.
    only_sorts = {"kind:only_select", "any:order"} <= features and "any:search" not in features
    return only_sorts or any(control.kind in ("password", "file") for control in form.controls)
