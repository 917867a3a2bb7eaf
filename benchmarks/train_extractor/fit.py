"""Fitting with LightGBM, and its trees in the form that extraction evaluates."""

import lightgbm
import numpy as np

from benchmarks.train_extractor.examples import FOLDS, Example
from crawler.extraction.body.context import context_rows
from crawler.extraction.body.forest import LEAVES, Forest
from crawler.extraction.body.model import KINDS, SHARED, Model, expert_shares
from crawler.extraction.body.overview import page_row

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
ALONE = {**_BLOCKS, "num_iterations": 100, "learning_rate": 0.14}
IN_CONTEXT = {**_BLOCKS, "num_iterations": 100, "learning_rate": 0.08}
_BAGGED = {"bagging_fraction": 0.7, "bagging_freq": 1, "min_data_in_leaf": 30, "lambda_l2": 10}
EXPERT = {**_BLOCKS, **_BAGGED, "num_iterations": 170, "learning_rate": 0.05}
PAGES = {
    "num_leaves": 8,
    "feature_fraction": 0.12,
    "min_data_in_leaf": 10,
    "lambda_l2": 5,
    "num_iterations": 150,
    "learning_rate": 0.09,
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

    table = np.concatenate([e.features.rows[:, pick].T for e, pick in zip(examples, picks, strict=True)])
    alone = _fit_folds(table, labels[None], weights, block_folds, ALONE)
    first = [alone[e.fold].probabilities(e.features.rows)[0] for e in examples]

    pages = np.hstack([page_row(e.features, scores) for e, scores in zip(examples, first, strict=True)])
    is_kind = np.array([[example.kind == kind for example in examples] for kind in KINDS], float)
    kinds = _fit_folds(pages.T, is_kind, np.array([e.kind_weight for e in examples]), folds, PAGES)
    told = [kinds[fold].probabilities(pages[:, number, None])[:, 0] for number, fold in enumerate(folds)]

    contexts = map(context_rows, (example.features for example in examples), first, told)
    table = np.hstack(
        (table, np.concatenate([rows[:, at].T for rows, at in zip(contexts, picks, strict=True)]))
    )
    in_context = _fit_folds(table, labels[None], weights, block_folds, IN_CONTEXT)

    # An expert learns from the pages of its kind, and from those that will be taken for them.
    shares = np.mean([[*map(expert_shares, kinds)] for kinds in (told, is_kind.T)], axis=0)
    shares[shares < 0.05] = 0
    starts = [SHARED * forest.log_odds(table.T)[0] for forest in in_context]
    experts = [
        _fit_folds(table, labels[None], weights * share, block_folds, EXPERT, starts)
        for share in shares.repeat(list(map(len, picks)), axis=0).T
    ]
    return list(map(Model, alone, kinds, in_context, *experts))


def _fit_folds(
    table: np.ndarray,
    outputs: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    options: dict,
    starts: list[np.ndarray] | None = None,
) -> list[Forest]:
    forests = []
    for fold in range(FOLDS + 1):
        used = (folds != fold) & (weights > 0)
        given = {"weight": weights[used], "init_score": starts[fold][used] if starts else None}
        sets = (lightgbm.Dataset(table[used], labels[used], **given) for labels in outputs)
        forests.append(as_forest([lightgbm.train(_COMMON | options, data) for data in sets]))
    return forests


def as_forest(boosters: list[lightgbm.Booster]) -> Forest:
    """One output for each booster."""
    outputs = [booster.dump_model()["tree_info"] for booster in boosters]
    most = max(map(len, outputs))
    shape = (boosters[0].params["num_leaves"] - 1, len(outputs) * most)
    numbers: dict[tuple[int, float], int] = {}
    tests = np.zeros(shape, np.intp)
    ruled_out, values = np.zeros((*shape, 1), np.uint16), np.zeros((shape[1], LEAVES), np.float32)

    def add(tree: int, node: dict, first: int) -> int:
        """Numbers the leaves under `node` from `first`, left to right, and gives the next number."""
        if "leaf_value" in node:
            values[tree, first] = node["leaf_value"]
            return first + 1
        middle = add(tree, node["left_child"], first)
        split = node["split_index"], tree
        tests[split] = numbers.setdefault((node["split_feature"], node["threshold"]), len(numbers))
        ruled_out[split] = (1 << middle) - (1 << first)
        return add(tree, node["right_child"], middle)

    for output, trees in enumerate(outputs):
        for number, tree in enumerate(trees, output * most):
            add(number, tree["tree_structure"], 0)
    features, thresholds = zip(*numbers, strict=True)
    return Forest(
        np.array(features),
        np.array(thresholds, np.float32)[:, None],
        tests,
        ruled_out,
        values.reshape(len(outputs), most, LEAVES),
    )
