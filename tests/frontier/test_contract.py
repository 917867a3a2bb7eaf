"""The promises of crawler.frontier.base, on every back end."""

import random
import secrets
import time
from dataclasses import replace

import pytest

from crawler.errors import CrawlerError
from crawler.frontier.base import FORMAT, Step
from crawler.frontier.values import (
    FIRST,
    OVER_BUDGET,
    FrontierFullError,
    Offer,
    Plan,
    Report,
    RunLostError,
    Settlement,
)
from crawler.model.entries import Entry
from crawler.policy.pacing import Pace
from tests.support.servers import wait_until


def start(frontier, delay=0.0, concurrency=1000, **plan):
    plan = Plan(secrets.token_hex(4), lambda host: (delay, concurrency), **plan)
    assert frontier.seal(plan, frontier.begin(plan))
    return plan


def link(name, depth=1, host="a.test", **more):
    return Entry(f"http://{host}/{name}", depth, "link", f"http://{host}/", **more)


def offer(frontier, plan, *names, **more):
    return frontier.offer(plan, [Offer(link(name, **more)) for name in names])


def take(frontier, plan, count=1):
    """Waits for that many leases."""
    leases = []
    wait_until(
        lambda: leases.extend(frontier.lease(plan, count - len(leases))[0]) or len(leases) >= count, 20
    )
    return leases


def nothing_comes(frontier, plan, seconds=0.35):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if frontier.lease(plan, 100)[0]:
            return False
        time.sleep(0.02)
    return True


def finish(frontier, plan, leases, **settlement):
    frontier.report(plan, [Report(lease, "done") for lease in leases])
    frontier.settle(plan, [Settlement(lease, **settlement) for lease in leases])


def names(leases):
    return [lease.entry.url.rpartition("/")[2] for lease in leases]


def test_an_entry_comes_back_as_it_went_in(frontier):
    plan = start(frontier)
    entry = Entry(
        'https://a.test:8443/%E4%B8%AD?q=a b\\"',
        7,
        "feed",
        "http://b.test/中",
        via=["http://x/"],
        date="2024",
    )
    frontier.offer(plan, [Offer(entry)])
    assert take(frontier, plan)[0].entry == entry


def test_a_key_is_admitted_once_unless_forced(frontier):
    plan = start(frontier)
    assert offer(frontier, plan, "a", "b", "a", "a?utm_source=x") == 2
    finish(frontier, plan, take(frontier, plan, 2))
    assert offer(frontier, plan, "a") == 0
    assert frontier.has_seen(plan, link("a"))
    assert not frontier.has_seen(plan, link("c"))
    assert frontier.offer(plan, [Offer(link("a"), force=True)]) == 1


def test_runs_share_no_entries(frontier):
    one, other = start(frontier), start(frontier)
    assert offer(frontier, one, "a") == offer(frontier, other, "a") == 1
    frontier.drop(one.run)
    assert names(take(frontier, other)) == ["a"]


@pytest.mark.parametrize(("lifo", "expected"), [(False, "zcabd"), (True, "zcbad")])
def test_the_lowest_rank_goes_first_then_the_oldest_or_newest(frontier, lifo, expected):
    plan = start(frontier, lifo=lifo)
    frontier.offer(
        plan, [Offer(link(n), rank) for n, rank in zip("abcdz", (1, 1, 0, -FIRST, FIRST), strict=True)]
    )
    assert "".join(names(take(frontier, plan, 5))) == expected


def test_a_retry_waits_and_then_keeps_its_place(frontier):
    plan = start(frontier)
    offer(frontier, plan, "a", "b", "c")
    first = take(frontier, plan)
    finish(frontier, plan, first, again=first[0].entry.but(attempts=1), delay=1.0)
    assert names(take(frontier, plan)) == ["b"]
    time.sleep(1.05)
    again = take(frontier, plan)
    assert (names(again), again[0].entry.attempts) == (["a"], 1)


def test_an_expired_lease_is_taken_over_and_its_old_token_is_void(frontier):
    plan = start(frontier, lease_seconds=0.2)
    offer(frontier, plan, "a")
    (old,) = take(frontier, plan)
    (new,) = take(frontier, replace(plan, lease_seconds=30))
    assert (new.expired, new.has_turn, new.since, new.entry) == (True, False, old.since, old.entry)
    assert frontier.renew(plan, [old]) == {old.token}
    finish(frontier, plan, [old], tally="stored")
    assert frontier.progress(plan).pending == 1
    finish(frontier, plan, [new, new], tally="stored")
    assert (frontier.progress(plan).pending, frontier.progress(plan).tallies) == (0, {"stored": 1})


def test_a_renewed_lease_keeps_its_entry_and_its_slot(frontier):
    plan = start(frontier, concurrency=1, lease_seconds=0.1)
    offer(frontier, plan, "a", "b")
    assert frontier.renew(replace(plan, lease_seconds=30), take(frontier, plan)) == set()
    assert nothing_comes(frontier, plan)


def test_a_lease_has_a_maximum_age(frontier, monkeypatch):
    plan = start(frontier)
    offer(frontier, plan, "a")
    (lease,) = take(frontier, plan)
    monkeypatch.setattr("crawler.frontier.values.MAX_LEASE_AGE", 0)
    assert frontier.renew(plan, [lease]) == {lease.token}


def test_a_host_has_no_more_slots_than_its_concurrency_across_runs(frontier):
    one, other = start(frontier, concurrency=2), start(frontier, concurrency=2)
    offer(frontier, one, "a", "b", "c")
    offer(frontier, other, "x")
    leases = take(frontier, one, 2)
    assert nothing_comes(frontier, one)
    assert nothing_comes(frontier, other)
    frontier.report(one, [Report(leases[0], "done")])
    assert names(take(frontier, other)) == ["x"]


def test_the_delay_runs_from_when_the_request_was_sent(frontier):
    plan = start(frontier, delay=0.2)
    offer(frontier, plan, "a", "b")
    (lease,) = take(frontier, plan)
    assert nothing_comes(frontier, plan)
    sent = time.monotonic()
    frontier.report(plan, [Report(lease, "sent", sent)])
    take(frontier, plan)
    assert time.monotonic() - sent >= 0.2


def test_a_turn_that_sent_nothing_costs_no_delay(frontier):
    plan = start(frontier, delay=3600)
    offer(frontier, plan, "a", "b")
    finish(frontier, plan, take(frontier, plan))
    assert names(take(frontier, plan)) == ["b"]


@pytest.mark.parametrize(
    "pace", [Pace(0, 3600, 0.1, 0.1, 3600, "failed", "busy"), Pace(3600, 3600, 0.1, 0.1)]
)
def test_a_host_that_asks_to_wait_holds_up_no_other(frontier, pace):
    plan = start(frontier)
    offer(frontier, plan, "a", "b")
    frontier.report(plan, [Report(take(frontier, plan)[0], "done", time.monotonic(), pace)] * 2)
    offer(frontier, plan, "c", host="b.test")
    assert names(take(frontier, plan)) == ["c"]
    assert nothing_comes(frontier, plan)
    state = {host.host: host.state for host in frontier.hosts(plan)}["a.test"]
    assert (state.asked, state.failures, state.error) == (3600, pace.health == "failed", pace.error)


def test_a_host_that_is_set_aside_gives_up_all_its_entries_at_once(frontier):
    plan = start(frontier, delay=3600)
    offer(frontier, plan, "a", "b", "c")
    (lease,) = take(frontier, plan)
    frontier.report(plan, [Report(lease, "done", time.monotonic())])
    frontier.settle(plan, [Settlement(lease, lease.entry, 3600)])
    frontier.set_aside(plan, {"a.test": "down"})
    assert [(lease.closed, lease.has_turn) for lease in take(frontier, plan, 3)] == [("down", False)] * 3


def test_a_hosts_budget_is_spent_only_by_what_counts(frontier):
    plan = start(frontier, host_budget=2)
    offer(frontier, plan, *"abcd")
    first, second = take(frontier, plan, 2)
    assert nothing_comes(frontier, plan)
    finish(frontier, plan, [first], counted=True)
    finish(frontier, plan, [second], counted=False)
    third = take(frontier, plan)
    assert third[0].has_turn
    finish(frontier, plan, third, counted=True)
    assert take(frontier, plan)[0].closed == OVER_BUDGET
    assert frontier.progress(plan).used == 2


def test_a_nearer_sighting_is_admitted_again_under_a_depth_limit(frontier):
    plan = start(frontier, depth_limit=5)
    assert [offer(frontier, plan, "a", depth=depth) for depth in (5, 5, 3, 4, 3, 2)] == [1, 0, 1, 0, 0, 1]
    leases = take(frontier, plan, 3)
    assert [(lease.entry.depth, lease.entry.shallower) for lease in leases] == [
        (3, True),
        (2, True),
        (5, False),
    ]
    assert frontier.best_depths(plan, [link("a", 5), link("b", 4), link("a", 1)]) == [2, 4, 1]


def test_a_full_frontier_marks_nothing_as_seen_but_takes_seeds(frontier):
    plan = start(frontier, high_water=1)
    offer(frontier, plan, "a")
    with pytest.raises(FrontierFullError):
        offer(frontier, plan, "b")
    assert frontier.offer(plan, [Offer(link("seed"), force=True)]) == 1
    finish(frontier, plan, take(frontier, plan, 2))
    assert offer(frontier, plan, "b") == 1


def test_a_run_that_is_not_there_is_lost_and_never_finished(frontier):
    plan = start(frontier)
    offer(frontier, plan, "a")
    frontier.drop(plan.run)
    for call in (
        frontier.progress,
        lambda plan: frontier.lease(plan, 16),
        lambda plan: offer(frontier, plan, "b"),
    ):
        with pytest.raises(RunLostError):
            call(plan)


def test_a_rebuild_starts_empty_and_only_the_last_one_can_seal(frontier):
    plan = start(frontier)
    offer(frontier, plan, "a", "b")
    outrun, ticket = frontier.begin(plan), frontier.begin(plan)
    frontier.restore(plan, [(link("a"), "stored", True)])
    assert offer(frontier, plan, "a", "b") == 1
    assert not frontier.seal(plan, outrun)
    assert not frontier.progress(plan).ready
    assert nothing_comes(frontier, plan)
    assert frontier.seal(plan, ticket)
    progress = frontier.progress(plan)
    assert (progress.ready, progress.pending, progress.used, progress.tallies) == (True, 1, 1, {"stored": 1})
    assert frontier.seal(plan, frontier.begin(plan, keep=True))
    assert names(take(frontier, plan)) == ["b"]


def test_one_offer_can_hold_more_links_than_lua_can_unpack(frontier):
    plan = start(frontier)
    assert offer(frontier, plan, *range(9000)) == frontier.progress(plan).pending == 9000


def test_the_board_gives_a_claim_to_one_holder_until_it_lapses(frontier):
    board = frontier.board
    assert [board.claim("lock", name, 30) for name in ("me", "you", "me")] == ["me"] * 3
    board.remove("lock", "you")
    assert (board.get("lock"), board.names("lo")) == ("me", ["lock"])
    board.put("lock", "中文", 0.05)
    wait_until(lambda: board.claim("lock", "you") == "you", 5)
    board.remove("lock")
    assert board.get("lock") is None


def test_the_board_takes_many_steps_at_once(frontier):
    steps = [
        Step("claim", "a", "me", 30),
        Step("claim", "a", "you", 30),
        Step("put", "b", ""),
        Step("get", "b"),
    ]
    steps += [Step("get", "c"), Step("remove", "a", "you"), Step("get", "a"), Step("remove", "a", "me")]
    assert frontier.board.apply(steps) == ["me", "me", None, "", None, None, "me", None]
    assert frontier.board.apply([Step("get", name) for name in "abc"]) == [None, "", None]
    assert frontier.board.apply([]) == []


def test_a_frontier_of_a_newer_format_is_refused(frontier):
    assert frontier.board.get("format") == str(FORMAT)
    frontier.board.put("format", str(FORMAT + 1))
    with pytest.raises(CrawlerError, match="newer Siftnet"):
        frontier.check_format()


def test_a_worker_that_had_no_room_is_served_as_soon_as_it_has(frontier):
    plan = start(frontier)
    offer(frontier, plan, "a")
    leases, wait = frontier.lease(plan, 0)
    assert (leases, wait > 0) == ([], True)
    assert names(frontier.lease(plan, 1)[0]) == ["a"]


@pytest.mark.parametrize("seed", range(2))
def test_no_sequence_of_calls_loses_or_doubles_an_entry(frontier, seed):
    chance = random.Random(seed)
    plan = start(frontier, concurrency=3, lease_seconds=0.15, lifo=seed == 1)
    offered, retired, held = set(), set(), {}

    def lease_some():
        for lease in frontier.lease(plan, chance.randint(1, 16))[0]:
            assert lease.entry.url in offered - retired
            assert lease.expired == (lease.entry.url in held)
            held[lease.entry.url] = lease

    def retire(lease):
        finish(frontier, plan, [lease] * chance.randint(1, 2))
        retired.add(lease.entry.url)

    for _ in range(250):
        step = chance.choice(("offer", "lease", "lease", "retire", "retry", "renew"))
        if step == "offer":
            entries = [link(chance.randrange(40), host=f"h{chance.randrange(6)}.test") for _ in range(4)]
            new = {entry.url for entry in entries} - offered
            assert frontier.offer(plan, [Offer(entry, chance.randrange(3)) for entry in entries]) == len(new)
            offered |= new
        elif step == "lease":
            lease_some()
        elif step == "renew":
            assert frontier.renew(plan, list(held.values())[::2]) == set()
        elif held and step == "retire":
            retire(held.pop(chance.choice(sorted(held))))
        elif held:
            lease = held.pop(chance.choice(sorted(held)))
            finish(frontier, plan, [lease, lease], again=lease.entry, delay=chance.choice((0, 0.03)))
        progress = frontier.progress(plan)
        assert (progress.admitted, progress.retired, progress.leased) == (
            len(offered),
            len(retired),
            len(held),
        )
        assert sum(host.pending for host in frontier.hosts(plan)) == progress.pending

    def drained():
        lease_some()
        while held:
            retire(held.popitem()[1])
        return retired == offered

    wait_until(drained)
    assert frontier.progress(plan).pending == 0
