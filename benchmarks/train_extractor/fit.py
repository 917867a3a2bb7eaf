"""Fitting with LightGBM, and its trees in the form that extraction evaluates."""

from collections.abc import Callable

import lightgbm
import numpy as np

from benchmarks.train_extractor.examples import FOLDS, Example
from crawler.extraction.body.context import context_rows, page_row
from crawler.extraction.body.forest import LEAVES, Forest
from crawler.extraction.body.model import KINDS, Model

_COMMON = {
    "objective": "cross_entropy",
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}
_BLOCKS = {"num_leaves": LEAVES, "feature_fraction": 0.2, "min_data_in_leaf": 50, "lambda_l2": 20}
ALONE = {**_BLOCKS, "num_iterations": 80, "learning_rate": 0.17}
IN_CONTEXT = {**_BLOCKS, "num_iterations": 240, "learning_rate": 0.06}
PAGES = {
    "num_leaves": 8,
    "feature_fraction": 0.12,
    "min_data_in_leaf": 10,
    "lambda_l2": 5,
    "num_iterations": 200,
    "learning_rate": 0.07,
}
_SURE_WEIGHT = 0.025  # lighter blocks are sampled, in proportion to their weight


def fit_models(examples: list[Example]) -> list[Model]:
    """A model for each fold, fitted without that fold's sites, and last the model fitted on all of them.

    Each step learns from scores that the step before gave to sites it had not seen, as it will in use.
    """
    random = np.random.default_rng(0)
    picks = [np.flatnonzero(random.random(len(e.weights)) < e.weights / _SURE_WEIGHT) for e in examples]
    folds = np.array([example.fold for example in examples])
    block_folds = folds.repeat(list(map(len, picks)))
    labels = np.concatenate([e.labels[pick] for e, pick in zip(examples, picks, strict=True)])
    weights = np.concatenate([e.weights[pick] for e, pick in zip(examples, picks, strict=True)])
    weights = np.maximum(weights, _SURE_WEIGHT) * 30

    def fit_blocks(rows_of: Callable[[int], np.ndarray], options: dict) -> list[Forest]:
        table = np.concatenate([rows_of(number)[:, pick].T for number, pick in enumerate(picks)])
        return _fit_folds(table, labels[None], weights, block_folds, options)

    alone = fit_blocks(lambda number: examples[number].features.rows, ALONE)
    first = [alone[e.fold].probabilities(e.features.rows)[0] for e in examples]

    pages = np.hstack([page_row(e.features, scores) for e, scores in zip(examples, first, strict=True)])
    is_kind = np.array([[example.kind == kind for example in examples] for kind in KINDS])
    kinds = _fit_folds(pages.T, is_kind, np.array([e.kind_weight for e in examples]), folds, PAGES)

    def with_context(number: int) -> np.ndarray:
        features = examples[number].features
        told = kinds[folds[number]].probabilities(pages[:, number, None])[:, 0]
        return np.concatenate((features.rows, context_rows(features, first[number], told)))

    return list(map(Model, alone, kinds, fit_blocks(with_context, IN_CONTEXT)))


def _fit_folds(
    table: np.ndarray, outputs: np.ndarray, weights: np.ndarray, folds: np.ndarray, options: dict
) -> list[Forest]:
    forests = []
    for fold in range(FOLDS + 1):
        used = (folds != fold) & (weights > 0)
        sets = (lightgbm.Dataset(table[used], labels[used], weight=weights[used]) for labels in outputs)
        boosters = [lightgbm.train(_COMMON | options, data) for data in sets]
        forests.append(as_forest(boosters))
    return forests


def as_forest(boosters: list[lightgbm.Booster]) -> Forest:
    """One output for each booster."""
    outputs = [booster.dump_model()["tree_info"] for booster in boosters]
    most = max(map(len, outputs))
    shape = (LEAVES - 1, len(outputs) * most)
    features, thresholds = np.zeros(shape, np.int16), np.zeros((*shape, 1), np.float32)
    ruled_out, values = np.zeros((*shape, 1), np.uint16), np.zeros((shape[1], LEAVES), np.float32)

    def add(tree: int, node: dict, first: int) -> int:
        """Numbers the leaves under `node` from `first`, left to right, and gives the next number."""
        if "leaf_value" in node:
            values[tree, first] = node["leaf_value"]
            return first + 1
        middle = add(tree, node["left_child"], first)
        split = node["split_index"], tree
        features[split] = node["split_feature"]
        thresholds[split] = node["threshold"]
        ruled_out[split] = (1 << middle) - (1 << first)
        return add(tree, node["right_child"], middle)

    for output, trees in enumerate(outputs):
        for number, tree in enumerate(trees, output * most):
            add(number, tree["tree_structure"], 0)
    return Forest(features, thresholds, ruled_out, values.reshape(len(outputs), most, LEAVES))
