import pytest

from tests.support.gold import needs_gold


@needs_gold
@pytest.mark.parametrize(
    ("source", "step", "floors"),
    [("magic", 1, {"title": 0.92, "date": 0.95}), ("wcxb", 4, {"title": 0.75, "date": 0.85, "author": 0.70})],
)
def test_metadata_holds_its_development_scores(source, step, floors):
    from benchmarks.metadata import accuracy, labelled, siftnet

    samples = labelled(source, step)
    scores = accuracy(samples, [siftnet(sample) for sample in samples])
    assert {name: scores[name] for name in floors if scores[name] < floors[name]} == {}
