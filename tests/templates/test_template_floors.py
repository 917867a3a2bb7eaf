from benchmarks import structure
from tests.support.gold import needs_gold

pytestmark = needs_gold


def test_learning_keeps_its_score_on_every_third_site():
    assert structure.score_learning(every=3) >= 0.98


def test_induction_keeps_finding_fields_on_every_third_site():
    found, total = structure.score_induction(every=3)
    assert found >= 0.75 * total
