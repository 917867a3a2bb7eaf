import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crawler.config.options import Options
from crawler.errors import BadInputError
from crawler.inputs.order import read_order
from crawler.recipes.generators import entry_at
from crawler.runs.run import advance, load_run
from crawler.runs.schedules import add_schedule, list_schedules, remove_schedule, start_due
from crawler.runs.words import WordReader
from crawler.store.schema import RUNS, SCHEDULES
from tests.support.servers import wait_until
from tests.support.web import page

SEED = "http://127.0.0.1:9/"


def order(**options):
    return read_order({"seeds": SEED} | options, variables=False)


def test_a_worker_carries_out_a_schedule_with_its_own_variables(embedded, serve):
    site = serve({"/": page("Home", "/a"), "/a": page("A", "/b"), "/b": page("B")})
    options = ["--delay", 0, "--depth", 1, "--headers", "X-Key: ${KEY}"]
    assert "No worker" in embedded.run("schedule", "add", site.url(), "--every", "2s", *options).stdout
    embedded.start("worker", KEY="s3cret", PARSE_PROCESSES=1)
    with closing(embedded.backends()) as backends:
        wait_until(lambda: backends.store.count(RUNS, {}) >= 2, 180)
        assert "s3cret" not in json.dumps(list_schedules(backends))
        remove_schedule(backends, None)
        first, second, *_ = backends.store.scan(RUNS, {})
    assert first["finished_at"] <= second["started_at"]
    assert second["summary"]["changes"]["unchanged"] == 2
    assert {hit.headers["X-Key"] for hit in site.log if hit.path == "/a"} == {"s3cret"}


def test_a_tick_gives_one_run_with_no_overlap_and_one_catch_up(project):
    workers, together = [project.backends() for _ in range(4)], threading.Barrier(4)
    store = workers[0].store

    def poll(backends):
        together.wait()
        start_due(backends, None, lambda _, message: pytest.fail(message))

    def runs_after_polling(next_tick=None):
        if next_tick:
            store.update(SCHEDULES, {"default default": {"next": next_tick}})
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(poll, workers))
        return load_run(store, "default").number

    def finish():
        assert advance(store, load_run(store, "default"), state="finished")

    add_schedule(workers[0], order(), every="1h")
    long_ago = time.time() - 10.5 * 3600
    assert runs_after_polling(long_ago) == 1
    finish()
    assert runs_after_polling() == 1, "ten missed ticks are one catch-up"
    assert store.get(SCHEDULES, ["default default"])["default default"]["next"] == pytest.approx(
        long_ago + 11 * 3600
    )
    assert runs_after_polling(long_ago) == 1, "the worker died after it had started the tick's run"
    assert runs_after_polling(long_ago + 3600) == 2
    assert runs_after_polling(long_ago + 7200) == 2, "the last run is unfinished"
    finish()
    assert runs_after_polling() == 3
    for backends in workers:
        backends.close()


@pytest.mark.parametrize(
    "options",
    [
        {"headers": "Authorization: Bearer s3cret"},
        {"proxy": "http://me:s3cret@127.0.0.1:9"},
        {"seeds": "http://me:s3cret@127.0.0.1:9/"},
    ],
)
def test_no_secret_is_stored_with_a_schedule(embedded, options):
    with closing(embedded.backends()) as backends:
        with pytest.raises(BadInputError, match="VARIABLE") as caught:
            add_schedule(backends, order(**options), every="1h")
        assert "s3cret" not in str(caught.value)
        assert list_schedules(backends) == []


def test_a_worker_without_the_variable_says_so_and_starts_nothing(embedded):
    said = []
    with closing(embedded.backends()) as backends:
        add_schedule(backends, order(headers="X-Key: ${SIFTNET_UNSET}"), every="1h")
        start_due(backends, None, lambda _, message: said.append(message))
        assert load_run(backends.store, "default") is None
    assert "SIFTNET_UNSET" in said[0]


def test_a_schedule_keeps_its_generators_words_for_workers_that_lack_the_file(embedded, tmp_path):
    (tmp_path / "w.txt").write_text("银行\ntea\n", "utf-8")
    (tmp_path / "c.toml").write_text(f'[[generators]]\nurl = "{SEED}s"\nparams.q = {{file = "w.txt"}}')
    with closing(embedded.backends()) as backends:
        add_schedule(backends, read_order({"config": str(tmp_path / "c.toml")}), every="1h")
        (tmp_path / "w.txt").unlink()
        start_due(backends, None, lambda _, message: pytest.fail(message))
        [generator] = Options.parse(load_run(backends.store, "default").options).generators
        assert entry_at(generator, 1, WordReader(backends.store, "default")).url == f"{SEED}s?q=tea"


def test_a_name_is_taken_once_and_removal_is_never_a_guess(embedded):
    with closing(embedded.backends()) as backends:
        add_schedule(backends, order(), every="1h")
        with pytest.raises(BadInputError, match="already has"):
            add_schedule(backends, order(), every="2h")
        weekly = add_schedule(backends, order(), name="weekly", cron="0 3 * * sun", timezone="asia/shanghai")
        assert weekly["next_run"].endswith("T03:00:00+08:00")
        with pytest.raises(BadInputError, match="several"):
            remove_schedule(backends, None)
        remove_schedule(backends, "default")
        assert list_schedules(backends) == [weekly]
