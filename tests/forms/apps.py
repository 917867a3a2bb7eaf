"""Applications that nobody here wrote, on loopback."""

import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.web import Reply

OMEGA = Path("/usr/lib/cgi-bin/omega/omega")


@contextmanager
def datasette(folder, rows, page_size):
    """Serves (title, body) rows with full-text search. Yields the table's URL."""
    with closing(sqlite3.connect(folder / "library.db")) as database, database:
        database.execute("create table notes (id integer primary key, title text, body text)")
        database.executemany("insert into notes (title, body) values (?, ?)", rows)
        database.execute('create virtual table notes_fts using fts5 (title, body, content="notes")')
        database.execute("insert into notes_fts (rowid, title, body) select id, title, body from notes")
    command = [sys.executable, "-m", "datasette", "library.db", "-h", "127.0.0.1", "-p", "0"]
    command += ["--setting", "default_page_size", str(page_size)]
    log = folder / "datasette.log"
    with log.open("wb") as file, subprocess.Popen(command, cwd=folder, stdout=file, stderr=file) as process:
        try:
            while not (found := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield f"{found[0]}/library/notes"
        finally:
            process.kill()


def omega_pages(folder, documents):
    """Pages for a `Site`: Omega's CGI program at /omega, over HTML `documents` by file name under /docs/."""
    (folder / "docs").mkdir()
    for name, html in documents.items():
        (folder / "docs" / name).write_text(html)
    subprocess.run(["omindex", "--db", "default", "--url", "/docs/", "docs"], cwd=folder, check=True)
    config = folder / "omega.conf"
    config.write_text(
        f"database_dir {folder}\nlog_dir {folder}\ntemplate_dir /usr/share/xapian-omega/templates\n"
    )

    def run(hit):
        variables = {
            "REQUEST_METHOD": "GET",
            "QUERY_STRING": hit.path.partition("?")[2],
            "SCRIPT_NAME": "/omega",
        }
        variables |= {"OMEGA_CONFIG_FILE": str(config), "PATH": os.environ["PATH"]}
        output = subprocess.run([OMEGA], env=variables, capture_output=True, check=True).stdout
        return Reply(re.split(rb"\r?\n\r?\n", output, maxsplit=1)[1])

    return {"/omega*": run} | {f"/docs/{name}": html for name, html in documents.items()}
