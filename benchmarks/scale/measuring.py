"""What the parts of the benchmark share: a project on fresh servers, readings of processes, and tables."""

import tempfile
from contextlib import ExitStack, closing, contextmanager, suppress

import psutil

from tests.support.project import Project
from tests.support.servers import MongoServer, RedisServer

MB = 1e6


@contextmanager
def fresh_project(on_servers):
    """Yields the project, and its servers by name."""
    with ExitStack() as stack:
        folder, servers, settings = stack.enter_context(tempfile.TemporaryDirectory()), {}, {}
        if on_servers:
            servers["Redis"] = stack.enter_context(RedisServer(f"{folder}/redis"))
            servers["MongoDB"] = stack.enter_context(MongoServer(f"{folder}/mongo"))
            settings = {"REDIS_URL": servers["Redis"].url, "MONGO_URI": servers["MongoDB"].url}
        yield stack.enter_context(closing(Project(f"{folder}/project", **settings))), servers


def _sum_over_family(owner, read):
    total = 0
    with suppress(psutil.NoSuchProcess):
        head = psutil.Process(owner.process.pid)
        for member in (head, *head.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += read(member)
    return total


def cpu_seconds(*owners):
    """Of each owner's `process` and all its descendants, living or dead."""
    return sum(_sum_over_family(owner, lambda member: sum(member.cpu_times()[:4])) for owner in owners)


def resident_bytes(owner):
    """Of the owner's `process` and its descendants. A library that several of them map is counted in each."""
    return _sum_over_family(owner, lambda member: member.memory_info().rss)


def print_table(rows):
    """Each row is a dict of cells by heading."""
    for cells in (rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)
