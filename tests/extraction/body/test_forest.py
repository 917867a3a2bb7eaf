import numpy as np
import pytest


def test_a_forest_gives_what_lightgbm_gives():
    lightgbm = pytest.importorskip("lightgbm")
    from benchmarks.train_extractor.fit import as_forest

    random = np.random.default_rng(0)
    rows = random.normal(size=(6, 700)).astype(np.float32)
    options = {"objective": "binary", "num_leaves": 16, "num_threads": 1, "verbose": -1}
    boosters = [
        lightgbm.train(options, lightgbm.Dataset(rows.T, labels), trees)
        for labels, trees in ((rows[0] * rows[1] > rows[2], 20), (rows[3] > 1, 7))
    ]
    expected = [booster.predict(rows.T, num_threads=1) for booster in boosters]
    assert np.allclose(as_forest(boosters).probabilities(rows), expected, atol=1e-5)
