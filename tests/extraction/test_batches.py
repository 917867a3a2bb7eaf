"""The calls of a batch go through each stage together, and none is the worse for it."""

import pickle
from functools import partial

import pytest

from crawler.parser.calls import call_each
from crawler.parser.reading import Download, Rules, read
from crawler.util.turns import end_stage, in_step, uninterrupted
from tests.extraction.body import pages


def stages(log, name, count):
    for stage in range(count):
        log.append(f"{name}{stage}")
        end_stage()
    return name


def test_no_call_goes_on_before_the_others_have_caught_up():
    log = []
    assert in_step([partial(stages, log, *one) for one in (("a", 3), ("b", 1), ("c", 2))]) == ["a", "b", "c"]
    assert log == ["a0", "b0", "c0", "a1", "c1", "a2"]


def test_a_users_code_runs_to_its_end_before_another_call_has_a_turn():
    log = []

    def whole():
        with uninterrupted():
            stages(log, "a", 2)
        stages(log, "b", 2)

    in_step([whole, partial(stages, log, "c", 1)])
    assert log == ["a0", "a1", "b0", "c0", "b1"]


def test_an_exception_ends_the_batch_and_leaves_the_next_one_unharmed():
    log = []
    with pytest.raises(ZeroDivisionError):
        in_step([partial(stages, log, "a", 3), lambda: 1 / 0])
    assert stages(log, "b", 2) == "b"
    assert log == ["a0", "b0", "b1"]


def test_pages_read_in_a_batch_as_they_do_alone():
    bodies = [pages.article(), "<p>Closed today.", "", "<meta http-equiv=refresh content='0; url=/b'>"]
    bodies += [
        f"<script>function go(n) {{ location = '/{name}/' + n }}</script><p onclick='go(7)'>Tide tables"
        for name in ("east", "west")
    ]
    downloads = [Download("http://a.test/", body.encode(), "text/html", "text/html") for body in bodies]
    calls = [pickle.dumps((read, (download, Rules()))) for download in downloads]
    assert call_each(calls) == [read(download, Rules()) for download in downloads]
