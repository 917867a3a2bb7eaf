from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.revisits import DAY, SITES, freshness
from crawler.config.durations import seconds_in
from crawler.errors import BadInputError
from crawler.policy.revisits import Listed, after_check, has_lapsed
from crawler.policy.timetable import read_timetable


@given(st.lists(st.tuples(st.floats(60, 400 * DAY), st.booleans()), max_size=60))
def test_an_interval_shrinks_on_a_change_and_grows_without_one_within_bounds(checks):
    watch = after_check(None, 1, 0, False, DAY)
    for elapsed, changed in checks:
        before, watch = watch.interval(DAY), after_check(watch, 1, watch.at + elapsed, changed, DAY)
        after = watch.interval(DAY)
        assert DAY / 4 - 1 <= after <= 30 * DAY
        assert after <= before + 1 if changed else after > before or after == 30 * DAY


@pytest.mark.parametrize("name", SITES)
def test_due_gives_fresher_copies_than_a_uniform_revisit(name):
    _, due, uniform = freshness(SITES[name], step=DAY // 4, pages=150, days=90)
    assert due < 0.92 * uniform


def test_a_listed_date_makes_a_page_due_once():
    noon = datetime.fromisoformat("2025-03-05T12:00Z").timestamp()
    watch = after_check(None, 1, noon, False, DAY)

    def lapsed(listed):
        return has_lapsed(watch, DAY, noon + 3600, listed)

    assert lapsed(Listed("2025-03-05", 2, False)) and lapsed(Listed("2020-01-01", 2, True))
    assert not any(map(lapsed, [None, Listed("2025-03-05", 1, False), Listed("2025-03-04", 2, False)]))


@pytest.mark.parametrize(
    ("typed", "seconds"), [("90s", 90), (" 1H 30 Min ", 5400), ("1.5d", 129_600), ("Daily", DAY)]
)
def test_lengths_of_time_read_as_typed(typed, seconds):
    assert seconds_in(typed) == seconds


@pytest.mark.parametrize(
    ("every", "cron", "zone"),
    [
        *((every, None, None) for every in (None, "", "5", "0s", "-1h", "3 months")),
        *((None, cron, None) for cron in ("", "* * *", "61 * * * *", "0 0 30 2 *", "30 2 * * * *")),
        ("1h", "* * * * *", None),
        (None, "@daily", "../Mars/Olympus"),
    ],
)
def test_a_bad_timetable_is_refused(every, cron, zone):
    with pytest.raises(BadInputError):
        read_timetable(every, cron, zone, 0)


@pytest.mark.parametrize("start", ["2025-03-29T12:00Z", "2025-10-25T12:00Z"])
def test_a_nightly_tick_comes_once_a_night_when_the_clocks_change(start):
    now = datetime.fromisoformat(start).timestamp()
    timetable = read_timetable(None, "30 2 * * *", "Europe/Berlin", now)
    first = timetable.first(now)
    assert first - now < DAY
    assert 23 * 3600 <= timetable.after(first, first + 1) - first <= 25 * 3600
