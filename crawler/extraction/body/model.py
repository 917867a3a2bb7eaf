"""The trained model: blocks are scored alone, the page's kind is told, and blocks are scored in context."""

from functools import cache
from importlib.resources import files
from typing import BinaryIO, NamedTuple

import numpy as np

from crawler.extraction.body.context import context_rows, page_row
from crawler.extraction.body.features import Features
from crawler.extraction.body.forest import Forest
from crawler.extraction.body.outline import Array

MODEL_FILE = files(__package__) / "model.npz"
# Raise this with any change to the features: a model is only right for the rows it was fitted on.
VERSION = 1
# A page of none of these kinds is an article. A landing page presents a product or a service.
KINDS = ("forum", "navigation", "landing", "manual")


class Verdict(NamedTuple):
    scores: Array  # for each block, the probability that it is content
    kinds: dict[str, float]


class Model(NamedTuple):
    alone: Forest
    kinds: Forest
    in_context: Forest

    def judge(self, features: Features) -> Verdict:
        first = self.alone.probabilities(features.rows)[0]
        kinds = self.kinds.probabilities(page_row(features, first))[:, 0]
        rows = np.concatenate((features.rows, context_rows(features, first, kinds)))
        return Verdict(self.in_context.probabilities(rows)[0], dict(zip(KINDS, kinds.tolist(), strict=True)))

    def save(self, file: BinaryIO) -> None:
        arrays = {
            f"{name}.{part}": array
            for name, forest in self._asdict().items()
            for part, array in forest._asdict().items()
        }
        np.savez_compressed(file, version=VERSION, **arrays)


@cache
def load_model() -> Model:
    with MODEL_FILE.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        if arrays["version"] != VERSION:
            raise RuntimeError("the model is out of date: run python -m benchmarks.train_extractor")
        return Model(
            *(Forest(*(arrays[f"{name}.{part}"] for part in Forest._fields)) for name in Model._fields)
        )
