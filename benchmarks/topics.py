"""How many pages on a topic one budget finds: a focused crawl against a breadth-first one.

python -m benchmarks.topics [--budget 100] [TOPIC ...]
"""

import argparse
import tempfile
from contextlib import closing

from benchmarks.revisits import MANUAL
from crawler.search.matcher import Matcher, Text
from tests.support.project import Project
from tests.support.web import Reply, Site

TOPICS = ("vacuum", "replication", "json OR jsonb", "collation", "trigger", "ssl")
TOPICS += ("partition", "cursor", "locale", "deadlock")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", default=TOPICS)
    parser.add_argument("--budget", type=int, default=100)
    arguments = parser.parse_args()
    pages = {f"/{path.name}": Reply(path.read_bytes()) for path in MANUAL.glob("*.html")}
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Site(pages)) as site,
        closing(Project(scratch)) as project,
    ):

        def crawl(name, **options):
            project.crawl(site.url("/index.html"), crawl=name, **options)
            return [Text(record) for record in project.records(name)]

        whole, broad = crawl("whole"), crawl("broad", max_pages=arguments.budget)
        print(f"{'topic':16}{f'of {len(whole)}':>8}  breadth-first  focused")
        for number, topic in enumerate(arguments.topics):
            there, found = (sum(map(Matcher(topic).matches, texts)) for texts in (whole, broad))
            focused = crawl(f"topic{number}", max_pages=arguments.budget, topic=topic)
            print(f"{topic:16}{there:8}  {found:13}  {len(focused):7}", flush=True)


if __name__ == "__main__":
    main()
