"""What a real page costs Redis and MongoDB: by default, every language of the Debian handbook."""

from contextlib import closing

import redis
from pymongo import MongoClient

from benchmarks.scale.measuring import cpu_seconds, fresh_project, print_table
from tests.support.web import Reply, Site


def run(folder):
    pages = {
        f"/{path.relative_to(folder)}": Reply(path.read_bytes(), content_type="text/html")
        for path in folder.rglob("*.html")
    }
    if not (seeds := [path for path in pages if path.endswith("/index.html")]):
        raise SystemExit(f"{folder} holds no index.html. For the default: apt-get install debian-handbook")
    with (
        closing(Site(pages)) as site,
        fresh_project(on_servers=True) as (project, servers),
        MongoClient(servers["MongoDB"].url) as mongo,
        redis.Redis.from_url(servers["Redis"].url) as frontier,
    ):
        before = {name: cpu_seconds(server) for name, server in servers.items()}
        project.start_crawl(*map(site.url, seeds), host_concurrency=8).wait(seconds=3600)
        # A checkpoint, so that the files have their size and the cost of writing them is counted.
        mongo.admin.command("fsync")
        spent = {name: cpu_seconds(server) - before[name] for name, server in servers.items()}
        stored, sizes = project.status()["pages"], mongo.siftnet.command("dbStats")
        traffic = sum(frontier.info("stats")[f"total_net_{way}_bytes"] for way in ("input", "output"))
    kilobytes = {
        "HTML": sum(hit.sent for hit in site.log),
        "Redis traffic": traffic,
        "MongoDB documents": sizes["dataSize"],
        "on disk": sizes["storageSize"],
        "indexes": sizes["indexSize"],
    }
    row = {"pages": f"{stored:,}"}
    row |= {f"{name} CPU ms": f"{1000 * seconds / stored:.2f}" for name, seconds in spent.items()}
    print_table([row | {f"{name} KB": f"{size / stored / 1000:.1f}" for name, size in kilobytes.items()}])
