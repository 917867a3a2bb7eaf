import os
import re
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

PASSWORD = "tide & ferry=7 渡"


@pytest.fixture
def admin(tmp_path):
    """Its URL. The database and the log of requests are in `tmp_path`."""
    with socket.create_server(("127.0.0.1", 0)) as listener, (tmp_path / "log").open("w") as log:
        script = Path(__file__).with_name("django_site.py")
        with subprocess.Popen(
            [sys.executable, script, tmp_path, str(listener.fileno())],
            pass_fds=[listener.fileno()],
            env=os.environ | {"ADMIN_PASSWORD": PASSWORD},
            stdout=subprocess.PIPE,
            stderr=log,
        ) as server:
            try:
                assert server.stdout.readline(), (tmp_path / "log").read_text()
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/admin/"
            finally:
                server.kill()


def data_in(folder):
    """All rows, but for the sessions and the time of the last login."""
    with closing(sqlite3.connect(folder / "site.sqlite")) as database:
        database.execute("UPDATE auth_user SET last_login = NULL")
        return [line for line in database.iterdump() if "django_session" not in line]


def test_the_django_admin_is_crawled_through_its_login_and_pager_and_left_unchanged(
    embedded, admin, tmp_path
):
    before = data_in(tmp_path)
    login = f"url={admin}login/ user=keeper password=${{ADMIN_PASSWORD}}"
    # The first nine groups' own pages stand for the rest, and include those that ask whether to delete.
    embedded.run(
        *(
            "crawl",
            admin,
            "--login",
            login,
            "--delay",
            0,
            "--deny",
            r"/group/\d\d|[?&](o=|all=|_|is_|groups_)",
        ),
        ADMIN_PASSWORD=PASSWORD,
    )
    pages, log = embedded.pages(), (tmp_path / "log").read_text()
    lists = [pages[f"/admin/auth/group/{query}"] for query in ("", "?p=2", "?p=3")]
    listed = {name for record in lists for name in re.findall(r"Crew \d+", str(record))}
    assert listed == {f"Crew {number:03}" for number in range(1, 231)}
    assert {"/admin/auth/group/9/delete/", "/admin/password_change/"} <= pages.keys()
    assert not any("Log in" in record["title"] for record in pages.values())
    assert re.findall(r'"POST (\S+)', log) == ["/admin/login/"] and "logout" not in log
    assert data_in(tmp_path) == before
