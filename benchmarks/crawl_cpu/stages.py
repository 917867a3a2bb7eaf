"""Where a parser process's time goes. A sampling profiler cannot see into compiled modules, so stages are timed."""

import gc
import pkgutil
import time
from collections import Counter
from functools import partial

from crawler.parser.reading import Download, Rules, page_of, read
from crawler.util.turns import end_stage, in_step, uninterrupted

BATCH = 12
STAGES = {
    "links, robots directives and forms": (
        "crawler.parser.reading",
        "find_links find_directives find_refresh _script_links pack_links form_signatures",
    ),
    "cutting the tree into blocks": ("crawler.extraction.body", "read_layout"),
    "the blocks' features": ("crawler.extraction.body", "Features"),
    "scoring and choosing blocks": ("crawler.extraction.body", "Selection model.Model.judge"),
    "writing text, Markdown and HTML": ("crawler.extraction.body", "_write"),
    "title, date, author and language": ("crawler.extraction", "Metadata.__init__ Metadata.document"),
    "keywords and summary": ("crawler.extraction", "describe_text"),
    "pagers and lists": ("crawler.extraction", "add_structure"),
    "attachments": ("crawler.extraction", "find_attachments"),
    "hash and reprint fingerprint": ("crawler.parser.reading", "record_content _fingerprint_of"),
}


def shares(pages):
    """Each stage's share of the CPU that reading takes. `pages` maps URLs to bodies."""
    spent = Counter()

    def timed(stage, function):
        def call(*arguments, **keywords):
            began = time.thread_time()
            try:
                with uninterrupted():  # or other pages' time would count too
                    return function(*arguments, **keywords)
            finally:
                spent[stage] += time.thread_time() - began

        return call

    downloads = [Download(url, body, "text/html", "text/html") for url, body in pages.items()]
    for download in downloads[::50]:
        read(download, Rules())
    for stage, (module, names) in STAGES.items():
        for name in names.split():
            holder, _, last = f"{module}.{name}".rpartition(".")
            holder = pkgutil.resolve_name(holder)
            setattr(holder, last, timed(stage, getattr(holder, last)))
    parse = timed("decoding, lxml's parse and the index", lambda page: page.tree)

    def parse_and_read(download):
        page = page_of(download, Rules())
        parse(page)
        end_stage()
        read(download, Rules(), page)

    gc.freeze()
    gc.set_threshold(50_000)
    began = time.thread_time()
    for start in range(0, len(downloads), BATCH):
        in_step([partial(parse_and_read, download) for download in downloads[start : start + BATCH]])
    total = time.thread_time() - began
    return {stage: seconds / total for stage, seconds in spent.most_common()} | {
        "the rest": 1 - spent.total() / total
    }
