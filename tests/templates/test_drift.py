import pytest

from crawler.templates import Fill, find_drift


@pytest.mark.parametrize(
    ("before", "now", "fell"),
    [
        ((3, 3), (3, 0), True),
        ((200, 196), (50, 25), True),
        ((1000, 200), (1000, 10), True),
        ((200, 196), (200, 180), False),
        ((6, 3), (6, 1), False),
        ((200, 200), (2, 0), False),
        ((50, 0), (50, 0), False),
        ((50, 10), (50, 50), False),
    ],
)
def test_only_a_fall_that_chance_does_not_explain_is_drift(before, now, fell):
    earlier, current = ({"shop": Fill(pages, {"price": filled})} for pages, filled in (before, now))
    assert bool(find_drift(earlier, current)) is fell


def test_drift_names_the_template_and_the_field():
    fill = Fill()
    for _ in range(10):
        fill.add({"price": False, "name": True, "new": False})
    earlier = {"shop": Fill(10, {"price": 10, "name": 10, "removed": 10})}
    assert [str(drift) for drift in find_drift(earlier, {"shop": fill, "other": fill})] == [
        "template shop: price is found on 0% of 10 pages, down from 100%; the site may have changed"
    ]
