"""The trained model: blocks are scored alone, the page's kind is told, and blocks are scored in context."""

from functools import cache
from importlib.resources import files
from typing import BinaryIO, NamedTuple

import numpy as np

from crawler.extraction.body.context import context_rows
from crawler.extraction.body.features import Features
from crawler.extraction.body.forest import Forest, probability
from crawler.extraction.body.overview import page_row
from crawler.extraction.body.rows import Array

MODEL_FILE = files(__package__) / "model.npz"
# Raise this with any change to the features: a model is only right for the rows it was fitted on.
VERSION = 2
# A page of none of these kinds is an article. A landing page presents a product or a service.
KINDS = ("forum", "navigation", "landing", "manual")
SHARED = 0.5  # the part of the log odds of `in_context` that the experts start from
_LEAST_SHARE = 0.15  # for an expert to be worth its time


def expert_shares(kinds: Array) -> list[float]:
    """How far a page is a thread, a list or landing page, and an article or manual."""
    forum, navigation, landing, _ = kinds.tolist()
    shares = (forum, navigation + landing, max(1 - forum - navigation - landing, 0))
    return [share / sum(shares) for share in shares]


class Verdict(NamedTuple):
    scores: Array  # for each block, the probability that it is content
    kinds: dict[str, float]


class Model(NamedTuple):
    alone: Forest
    kinds: Forest
    in_context: Forest
    # Each corrects `in_context` for some kinds of page: what is a comment in one is a reply in another.
    for_threads: Forest
    for_lists: Forest
    for_articles: Forest

    def judge(self, features: Features) -> Verdict:
        first = self.alone.probabilities(features.rows)[0]
        kinds = self.kinds.probabilities(page_row(features, first))[:, 0]
        rows = np.concatenate((features.rows, context_rows(features, first, kinds)))
        shared = SHARED * self.in_context.log_odds(rows)[0]
        experts = zip(
            (self.for_threads, self.for_lists, self.for_articles), expert_shares(kinds), strict=True
        )
        asked = [(expert, share) for expert, share in experts if share >= _LEAST_SHARE]
        whole = sum(share for _, share in asked)
        scores = sum(
            share / whole * probability(shared + expert.log_odds(rows)[0]) for expert, share in asked
        )
        return Verdict(scores, dict(zip(KINDS, kinds.tolist(), strict=True)))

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
