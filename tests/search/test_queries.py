import random

import pytest

from crawler.errors import BadInputError
from crawler.search import describe, planner


@pytest.fixture
def pages(source):
    source.put(
        "cats",
        "Black cats chase small mice. 中国银行的贷款",
        title="Cats",
        url="https://www.pets.example/cats",
        published="2023-05-01T10:00:00",
        lang="en-GB",
        category="Home Life",
        keywords=["feline"],
    )
    source.put(
        "dogs",
        "Small dogs chase black cars. 在中国，银行很多",
        title="Dogs and cats",
        url="https://shop.example/dogs",
        published="2024-02-29",
        lang="en",
        page_type="forum",
        author="Ada Lee",
        fields={"price": ["$53,310"], "city": ["北京"], "seller": {"town": "南京"}},
    )
    source.put(
        "fish", "Fish swim. error: none", url="https://pets.example/fish", lang="fr", source_type="pdf"
    )


EXPECTED = {
    "mice swim": "cats fish",
    "chase AND mouse": "",
    "chases AND mice": "cats",
    "mice OR cars": "cats dogs",
    "chase AND NOT mice": "dogs",
    "chase NOT mice": "dogs",
    "chase -mice": "dogs",
    "NOT chase": "fish",
    "swim OR NOT mice": "dogs fish",
    "+small cars": "dogs",
    "(mice OR swim) AND NOT (black AND small)": "fish",
    "swim OR mice AND cars": "fish",
    "（贷款 OR 很多） AND 中国": "cats dogs",
    '"black cats"': "cats",
    '"cats black"': "",
    '"中国银行"': "cats",
    "“中國，銀行”": "dogs",
    '"国银"': "cats",
    "银行 NOT 贷款": "dogs",
    "title:cat": "cats dogs",
    "text:cat": "cats",
    'Title:"dogs and cats"': "dogs",
    "title:(dog OR fish)": "dogs",
    "keywords:feline": "cats",
    "site:pets.example": "cats fish",
    "site:https://WWW.pets.example/": "cats",
    "site:shop.example site:www.pets.example": "cats dogs",
    "chase -site:shop.example": "cats",
    "swim site:shop.example": "",
    "url:https://pets.example/fish": "fish",
    "type:forum": "dogs",
    "type:pdf": "fish",
    'category:"home life"': "cats",
    "lang:en": "cats dogs",
    "language:en-gb": "cats",
    "date:2024": "dogs",
    "date:2023-05": "cats",
    "date:2023-05-01..2024-02-29": "cats dogs",
    "date:>2023": "dogs",
    "date:<2024-02-29": "cats",
    "date:..2023年5月": "cats",
    "price:53,310": "dogs",
    "city：北京": "dogs",
    "city:南京": "",
    "南京": "dogs",
    "author:ada": "dogs",
    "error:none": "fish",
    'Who wrote "mice small"?': "cats dogs",
    "swim (in water)": "fish",
    "": "",
    "?!": "",
}


def test_each_form_of_query_finds_exactly_its_pages(pages, find):
    assert {query: " ".join(sorted(find(query))) for query in EXPECTED} == EXPECTED


def test_a_malformed_query_is_read_as_plain_words_and_says_so(pages, searcher):
    for query, cause in [
        ('"mice', "quotation mark"),
        ("(mice OR zebra", "not closed"),
        ("mice AND zebra)", "never opened"),
        ("mice AND", "operator"),
        ("OR mice", "operator"),
        ("mice AND ()", "nothing between"),
        ("NOT " * 30 + "mice", "deeper"),
    ]:
        results = searcher.search(query)
        assert [hit.id for hit in results.hits] == ["cats"]
        assert cause in results.notes[0]


def test_what_cannot_be_guessed_is_explained(searcher):
    for query, cause in [
        ("date:01/02/2024", "not a date"),
        ("date:2023-02-30", "not a date"),
        ("x " * 300, "500"),
    ]:
        with pytest.raises(BadInputError, match=cause):
            searcher.search(query)
    with pytest.raises(BadInputError, match="no filter"):
        searcher.search("x", filters={"colour": "red"})


def test_no_query_breaks_search(pages, searcher):
    rng = random.Random(2)
    bits = [
        *'()"“-+:*\\.|=?/ ',
        " AND ",
        " OR ",
        "NOT ",
        "title:",
        "price:",
        "site:",
        "url:",
        "cats",
        "银行",
        "的",
    ]
    bits += ["\ud800", "\x00", "ß", "タ", "010-1234", "[", "\n", "…", "x" * 70]
    for _ in range(150):
        query = "".join(rng.choices(bits, k=rng.randint(1, 7)))
        assert searcher.search(query).total <= 3
        assert all(isinstance(text, str) for text in searcher.complete(query))


@pytest.mark.parametrize("common", [1, 500], ids=["by words", "by characters"])
def test_boolean_queries_agree_with_set_algebra(source, find, monkeypatch, common):
    monkeypatch.setattr(planner, "_COMMON_WORD", common)
    rng = random.Random(3)
    words = ["amber", "birch", "cedar", "苹果", "香蕉"]
    held = {str(n): {w for bit, w in enumerate(words) if n >> bit & 1} for n in range(32)}
    for id, present in held.items():
        source.put(id, ", ".join(present))

    def expression(depth):
        if not depth:
            word = rng.choice(words)
            return word, {id for id in held if word in held[id]}
        (a, first), (b, second) = expression(depth - 1), expression(rng.randrange(depth))
        return rng.choice(
            [
                (f"({a} AND {b})", first & second),
                (f"({a} OR {b})", first | second),
                (f"({a} AND NOT {b})", first - second),
                (f"(NOT {a})", held.keys() - first),
            ]
        )

    for _ in range(25):
        query, expected = expression(3)
        assert set(find(query, limit=50)) == expected, query


def test_facets_count_the_matches_and_their_values_work_as_filters(pages, searcher, find):
    facets = searcher.search("chase", facets=True).facets
    assert facets == {
        "site": {"www.pets.example": 1, "shop.example": 1},
        "type": {"article": 1, "forum": 1},
        "category": {"Home Life": 1},
        "lang": {"en": 2},
        "date": {"2023-05": 1, "2024-02": 1},
    }
    for name, counts in facets.items():
        for value, count in counts.items():
            assert len(find("chase", filters={name: value})) == count
    assert sorted(find("", filters={"type": ["pdf", "forum"], "site": None})) == ["dogs", "fish"]


def test_sorting_by_date_puts_the_newest_first_and_the_undated_last(pages, find):
    assert find("chase swim", sort="date") == ["dogs", "cats", "fish"]


def test_a_compact_index_gives_up_only_word_order(pages, searcher, source, find):
    assert searcher.rebuild(compact=True) == 3
    assert find("贷款") == find("chase AND mice") == find("银行 AND 贷款") == ["cats"]
    results = searcher.search('"mice small"')
    assert [hit.id for hit in results.hits] == ["cats"]
    assert "compact" in results.notes[0]
    searcher.rebuild()
    assert find('"mice small"') == ["cats"]
    searcher.rebuild(compact=False)
    assert find('"mice small"') == []


def test_a_query_is_described_for_colouring():
    query = 'title:(a OR "b c") -d'
    assert [(kind, query[start:end]) for kind, start, end in describe(query)] == [
        ("field", "title:"),
        ("bracket", "("),
        ("word", "a"),
        ("operator", "OR"),
        ("phrase", '"b c"'),
        ("bracket", ")"),
        ("operator", "-"),
        ("word", "d"),
    ]
