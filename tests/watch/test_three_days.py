"""The daily watch: three days of notices, with a kill in the middle and a receiver that is down for a while."""

import base64
import hmac
import json
import threading
import time
from contextlib import closing

from crawler.runs.run import load_run
from crawler.store.schema import SCHEDULES, TABLES
from tests.support.commands import printed_by
from tests.support.notices import Board
from tests.support.servers import wait_until
from tests.support.web import Reply


class Inbox:
    def __init__(self, serve):
        self.taken, self.hung, self.state = [], [], "up"
        self.released = threading.Event()
        self.site = serve({"/hook*": self._answer})

    def _answer(self, hit):
        signed = f"{hit.headers['Webhook-Id']}.{hit.headers['Webhook-Timestamp']}.".encode() + hit.body
        if (
            hit.headers["Webhook-Signature"]
            != "v1," + base64.b64encode(hmac.digest(b"shh", signed, "sha256")).decode()
        ):
            return Reply(status=401)
        if self.state == "hanging":
            self.hung.append(json.loads(hit.body))
            self.released.wait(60)
        elif self.state == "up":
            self.taken.append(json.loads(hit.body))
            return Reply()
        return Reply(status=503)

    @property
    def urls(self):
        return sorted(page["url"] for message in self.taken for page in message["pages"])


def test_no_notice_is_missed_and_none_is_announced_twice(project, serve):
    boards = [Board(serve, "发改委", 25, pinned=True), Board(serve, "财政局", 25, "form")]
    inbox, count = Inbox(serve), 2 if "REDIS_URL" in project.settings else 1
    project.settings |= {"HOOK": inbox.site.url("/hook?key=tiger"), "WATCH_SECRET": "shh", "LEASE_SECONDS": 2}
    rows = "".join(f"{board.name},{board.url}\n" for board in boards)
    (project.folder / "sites.csv").write_bytes(f"名称,网址\n{rows}".encode("gbk"))
    printed_by(project, "watch", "add", "算力", "数据中心 OR 算力 -中标", "--notify", "${HOOK}")
    options = ("--newer-than", "30d", "--revisit", "new", "--every", "1h", "--delay", "0.03")
    printed_by(project, "schedule", "add", "--sources", "sites.csv", *options)

    def start():
        return [project.start_crawl(flags=["--set=SIFTNET_WORKER_STAYS=1"]) for _ in range(count)]

    def wanted():
        return sorted(b.link(n) for b in boards for n in b.dates if n > 10 and n % 2 == 0 and n % 3)

    with closing(project.backends()) as backends:
        store = backends.store

        def next_day(news):
            for board in boards:
                board.site.forget()
                board.publish(news)
            store.update(SCHEDULES, {"default default": {"next": time.time()}})

        def has_ended(number):
            run = load_run(store, "default")
            return run and run.number == number and not run.running

        workers = start()
        wait_until(lambda: inbox.urls == wanted())

        # The workers die among the day's notices, and again while the day's message is on its way.
        inbox.state = "hanging"
        next_day(23)
        wait_until(lambda: len(boards[0].notices_read) > 5)
        for worker in workers:
            worker.kill()
        workers = start()
        wait_until(lambda: inbox.hung)
        wait_until(lambda: has_ended(2))
        for worker in workers:
            worker.kill()
        inbox.state = "down"
        inbox.released.set()

        next_day(3)
        start()
        wait_until(lambda: has_ended(3))
        assert [(board.pages_read, len(board.notices_read)) for board in boards] == [(2, 3)] * 2
        wait_until(lambda: "HTTP 503" in printed_by(project, "watch", "list"))
        inbox.state = "up"
        wait_until(lambda: "0 messages waiting" in printed_by(project, "watch", "list"))
        stored = repr([row for table in TABLES for row in store.scan(table, {})])

    assert inbox.urls == wanted()
    assert inbox.hung[0] in inbox.taken and len(inbox.taken) == 3
    assert "tiger" not in stored
    page = next(page for page in inbox.taken[0]["pages"] if page["url"] == boards[1].link(20))
    assert (page["title"], page["source"], page["published"]) == (
        boards[1].title(20),
        "财政局",
        boards[1].dates[20],
    )
    assert "数据中心" in page["passage"]
