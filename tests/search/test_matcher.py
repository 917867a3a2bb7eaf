"""A watch's query takes the same pages with an index and without."""

import random
from datetime import date, timedelta

from crawler.search.matcher import Matcher, Text

WORDS = ("数据中心", "服务中心", "算力", "中标", "harbour", "ferries", "ferry", "night")


def test_one_page_matches_as_it_does_in_an_index(source, searcher):
    chance = random.Random(1)
    for number in range(60):
        source.put(
            str(number),
            "，".join(chance.sample(WORDS, 3)),
            title=chance.choice(WORDS),
            source=chance.choice(("市 发改委", "日报")),
            published=str(date.today() - timedelta(days=number)),
        )
    shapes = (
        "{} {}",
        "{} OR {} -{}",
        '"{}" AND {}',
        "title:{} date:1w..",
        '{} source:"市 发改委" date:30d',
        "-{}",
    )
    for shape in shapes * 6:
        query = shape.format(*chance.sample(WORDS, 3))
        alone = {key for key, record in source.current.items() if Matcher(query).matches(Text(record))}
        assert alone == set(searcher.matching(query)), query
    assert len(searcher.matching("date:7d")) == 8 and searcher.matching("date:yesterday") == ["1"]

    source.watches = (("船", "ferry"),)
    count = len(searcher.matching("ferry source:日报"))
    assert searcher.search("source:日报", facets=True).facets["category"] == {"船": count}
    assert searcher.search("source:日报", filters={"category": "船"}).total == count
