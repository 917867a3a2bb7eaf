"""The order that a crawl's current run was given, to give it again."""

import json
from operator import itemgetter

from crawler.config.options import Options
from crawler.errors import BadInputError
from crawler.inputs.order import Order
from crawler.runs.run import Run
from crawler.runs.seeds import seed_of
from crawler.store.base import Store
from crawler.store.schema import SEEDS
from crawler.util.redact import MASK


def last_order(store: Store, run: Run) -> Order:
    if MASK in json.dumps(run.options) + run.arguments:
        raise BadInputError(
            f"the last run of the crawl '{run.crawl}' had secrets, which are not stored: start it anew"
        )
    rows = [row for row in store.scan(SEEDS, {"run_id": run.run_id}, 5000) if not row["moved"]]
    if not rows:
        raise BadInputError(f"the last run of the crawl '{run.crawl}' has no seeds to repeat: give some")
    rows.sort(key=itemgetter("batch", "position"))
    seeds, arguments = [seed_of(row) for row in rows], json.loads(run.arguments)
    return Order(run.crawl, Options.parse(run.options), seeds, spider=run.spider, arguments=arguments)
