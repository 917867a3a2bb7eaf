import pytest

from crawler.errors import BadInputError
from crawler.search import Searcher
from crawler.text import Analyser


def marked(text, spans):
    return [text[start:end] for start, end in spans]


def test_a_question_finds_its_page_in_either_script(source, find):
    source.put("rail", "廣茂鐵路全長364公里，由三茂鐵路公司管理。", title="廣茂鐵路")
    source.put("road", "这条公路全长很短，由当地公司管理。")
    source.put("tea", "龙井茶产于杭州。")
    assert find("广茂铁路全长多少公里？") == ["rail", "road"]
    assert find("龍井茶產於哪裡？") == ["tea"]


def test_a_word_is_found_inside_a_longer_one_but_not_by_one_character(source, find):
    source.put("inside", "中国工商银行发布年报")
    source.put("character", "白银的行情")
    assert find("银行") == ["inside"]
    assert set(find("银")) == {"inside", "character"}


def test_width_case_accents_and_inflection_do_not_matter(source, find):
    source.put("en", "She was running the Café with an ｉＰｈｏｎｅ.", lang="en")
    source.put("de", "Die alten Häuser am Fluss", lang="de")
    assert find("RUNS") == find("cafe") == find("iphone") == ["en"]
    assert find("Haus") == ["de"]


def test_scripts_without_a_dictionary_are_searchable(source, find):
    source.put("ja", "東京タワーに行きました", lang="ja")
    source.put("ko", "서울에서 만나요", lang="ko")
    source.put("ru", "Новые книги", lang="ru")
    assert (find("タワー"), find("서울"), find("книга")) == (["ja"], ["ko"], ["ru"])


def test_stop_words_count_only_when_they_are_all_there_is(source, find):
    source.put("hamlet", "To be or not to be", lang="en")
    source.put("war", "The war is over", lang="en")
    source.put("de", "Es war kalt", lang="de")
    assert find("to be") == ["hamlet"]
    assert find("to the war") == ["war"]


def test_the_title_outweighs_the_text(source, find):
    source.put("text", "Notes on a comet and a comet again seen last night", title="Evening notes")
    source.put("title", "Notes on a light and a star again seen last night", title="Evening comet")
    source.put("other", "Nothing", title="Other matters")
    assert find("comet") == ["title", "text"]


def test_words_side_by_side_outrank_words_apart(source, find):
    source.put("apart", "new bridge in york")
    source.put("together", "old bridge in new york")
    assert find("new york") == ["together", "apart"]


def test_a_busy_thread_is_lifted_a_little(source, searcher):
    source.put("quiet", "printer jams", page_type="forum", records=[{}])
    source.put("busy", "printer jams", page_type="forum", records=[{}] * 500)
    busy, quiet = searcher.search("printer").hits
    assert (busy.id, busy.score / quiet.score) == ("busy", pytest.approx(1.2, rel=0.01))


def test_duplicates_collapse_into_the_one_that_matches_best(source, searcher, find):
    for n in range(150):
        source.put(f"copy{n}", "harbour harbour news", duplicate_of="https://example.org/first", lang="fr")
    source.put("first", "harbour news of the week")
    source.put("other", "a long report that names the harbour only once among many other words")
    results = searcher.search("harbour")
    assert [(hit.id, hit.duplicates) for hit in results.hits] == [("copy0", 150), ("other", 0)]
    assert find("harbour week")[0] == "first"
    source.put("first", "harbour harbour news")
    assert find("harbour")[0] == "first"
    assert results.total == 2
    assert len(find("harbour lang:fr")) == 1


def test_pages_of_hits_neither_overlap_nor_skip(source, find):
    for n in range(75):
        source.put(str(n), "red apple " + "pear " * (n % 7) + "apple red " * (n % 3))
    paged = [id for offset in range(0, 80, 8) for id in find("red apple", limit=8, offset=offset)]
    assert paged == find("red apple", limit=100)
    assert len(set(paged)) == 75


@pytest.mark.parametrize("options", [{"limit": 0}, {"offset": -1}, {"offset": 995}, {"sort": "size"}])
def test_impossible_paging_is_refused(searcher, options):
    with pytest.raises(BadInputError):
        searcher.search("x", **options)


def test_a_snippet_shows_the_matches_as_written(source, searcher):
    text = "無關的話…ß。" * 4000 + "這家銀行的<b>貸款</b>利率很低。" + "別的事。" * 99
    source.put("zh", text, title="貸款須知")
    source.put("en", "Filler words. " * 50 + "Two Ponies were grazing. " + "More filler. " * 50)
    (hit,) = searcher.search("银行 贷款").hits
    assert hit.snippet.startswith("這家銀行的<b>貸款</b>")
    assert marked(hit.snippet, hit.snippet_spans) == ["銀行", "貸款"]
    assert marked(hit.title, hit.title_spans) == ["貸款"]
    (hit,) = searcher.search("pony -zebra").hits
    assert marked(hit.snippet, hit.snippet_spans) == ["Ponies"]
    assert len(hit.snippet) < 230


def test_a_reranker_has_the_last_word(source, back_end):
    source.put("short", "otter")
    source.put("long", "otter and many other animals")
    with Searcher(
        source, reranker=lambda query, records, scores: [len(r["text"]) for r in records]
    ) as searcher:
        assert [(hit.id, hit.score) for hit in searcher.search("otter").hits] == [("long", 28), ("short", 5)]


class BritishAnalyser(Analyser):
    def stem(self, word, lang):
        return super().stem(word.replace("our", "or"), lang)


def test_an_analyser_can_be_plugged_in_and_the_index_follows(source, find, monkeypatch):
    source.put("a", "vivid colours")
    assert find("color") == []
    monkeypatch.setenv("SEARCH_ANALYSER", f"{__name__}:BritishAnalyser")
    with Searcher(source) as british:
        assert [hit.id for hit in british.search("color").hits] == ["a"]
    monkeypatch.setenv("SEARCH_ANALYSER", "no.such:thing")
    with pytest.raises(BadInputError, match="SEARCH_ANALYSER"):
        Searcher(source)
