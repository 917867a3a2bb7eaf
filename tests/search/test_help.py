import json

import pytest

from crawler.errors import BadInputError
from crawler.search import Searcher


def test_an_abbreviation_finds_the_name_it_fits(source, searcher, find):
    source.put("bank", "中国工商银行今天下调了利率。")
    source.put("school", "他毕业于华北水利水电大学。")
    source.put("noise", "工人在街上行走。")
    results = searcher.search("工行")
    assert results.expansions == {"工行": ["中国工商银行"]}
    assert [hit.snippet[slice(*hit.snippet_spans[0])] for hit in results.hits] == ["中国工商银行"]
    assert results.suggestion is None
    assert find("工行 AND 利率") == ["bank"]
    assert find("华水大") == ["school"]
    assert find('"工行"') == []


def test_an_ordinary_word_is_no_abbreviation_however_common_a_real_one_is(source, searcher):
    source.put("name", "中央银行将进一步提高利率。")
    for n in range(120):
        source.put(str(n), "央行有进步。" if n else "进步")
    assert searcher.search("央行 进步").expansions == {"央行": ["中央银行"]}


def test_names_that_fit_about_as_well_are_all_tried(source, find):
    source.put("office", "工商行政部门发出通知。")
    source.put("bank", "中国工商银行下调利率。")
    assert "bank" in find("工行")


def test_a_page_that_uses_the_word_itself_comes_before_a_guess(source, find):
    source.put("full", "中国工商银行下调利率。")
    source.put("short", "工行下调利率。")
    source.put("other", "今天天气很好。")
    assert find("工行") == ["short", "full"]


def test_definitions_are_learnt_from_pages_and_forgotten_with_them(source, searcher, find):
    source.put("says", "蓝天清洁行动（以下简称“蓝清”）开始了。The Office of Deep Sea Mining (ODSM) agreed.")
    source.put("zh", "蓝天清洁行动进入第二年。")
    source.put("en", "The Office of Deep Sea Mining closed.")
    source.put("short", "ODSM news")
    assert set(find("蓝清")) == {"says", "zh"}
    assert set(find("odsm")) == set(find("office of deep sea mining")) == {"says", "en", "short"}
    source.remove("says")
    assert find("odsm") == ["short"]


def test_the_users_abbreviations_come_first_and_apply_at_once(source, folder, find):
    source.put("bank", "中国工商银行")
    source.put("guild", "工匠行会的历史")
    source.put("k8s", "Running Kubernetes")
    assert find("k8s") == []
    (folder / "abbreviations.txt").write_text("工行 = 工匠行会\nK8s, Kubernetes\n", encoding="utf-8")
    assert (find("工行"), find("k8s")) == (["guild"], ["k8s"])


def test_a_changed_dictionary_reaches_pages_already_indexed(source, folder, searcher):
    source.put("a", "我们卖云原生数据湖。")
    assert "云原生数据湖" not in searcher.complete("云原")
    (folder / "dictionary.txt").write_text("云原生数据湖\n", encoding="utf-8")
    assert searcher.complete("云原") == ["云原生数据湖"]
    (folder / "dictionary.txt").write_bytes("云原生".encode("gbk"))
    with pytest.raises(BadInputError, match=r"dictionary\.txt is not UTF-8"):
        searcher.search("云")


def test_typos_and_homophones_are_put_right_from_the_pages(source, searcher):
    source.put("en", "The government was running a replication experiment. It occurred twice. Rugs.")
    source.put("zh", "银行贷款的利率下调了。人工智能发展很快。")
    expected = {
        "goverment AND Replicatoin": "government AND replication",
        "expirimant": "experiment",
        "occured": "occurred",
        "site:goverment.example title:govenment": "site:goverment.example title:government",
        "银航": "银行",
        "利率 带宽": "利率 贷款",
        "銀航貸款": "银行贷款",
        "人工只能": "人工智能",
        "runs": None,
        "government": None,
        "银行利率": None,
        "zzzzqqq": None,
    }
    assert {query: searcher.suggest(query) for query in expected} == expected
    assert searcher.search("goverment").suggestion == "government"


def test_words_and_phone_numbers_are_completed(source, searcher):
    source.put("a", "Replication and replicas. 人工智能。电话：(010) 6610-6114，手机13800138000")
    source.put("b", "More replication on 2024-01-15, call +86 139 1234 5678")
    assert searcher.complete("postgres Repl") == ["postgres replication", "postgres replicas"]
    assert searcher.complete("学习人工智") == ["学习人工智能"]
    assert searcher.complete("电话 010-661") == ["电话 01066106114"]
    assert searcher.complete("1380") == ["13800138000"]
    assert searcher.complete("139 12") == ["13912345678"]
    assert searcher.complete("202401") == searcher.complete("") == []
    assert [hit.id for hit in searcher.search("01066106114").hits] == ["a"]
    assert [hit.id for hit in searcher.search("138-0013-8000").hits] == ["a"]
    source.remove("a")
    assert searcher.complete("1380") == []


@pytest.fixture
def jaguars(source):
    for n, more in enumerate(["dealer", "price", "review"]):
        source.put(
            f"car{n}", f"The jaguar engine has eight cylinders, says a {more}.", title="Jaguar engines"
        )
    for n, more in enumerate(["river", "night", "prey"]):
        source.put(f"cat{n}", f"A jaguar hunts in the rainforest, by {more}.", title="Rainforest jaguar")
    source.put("odd", "jaguar guitar")


def test_similar_pages_share_the_subject_and_are_no_copies(jaguars, source, searcher):
    source.put("copy", source.current["cat0"]["text"], duplicate_of="https://example.org/cat0")
    for page in ("cat0", "https://example.org/cat0", "copy"):
        found = [hit.id for hit in searcher.similar(page)]
        assert set(found[:2]) == {"cat1", "cat2"}
        assert not {"cat0", "copy"} & set(found)
    with pytest.raises(BadInputError, match="no page"):
        searcher.similar("https://example.org/nowhere")


def test_results_are_grouped_under_what_they_share(jaguars, searcher):
    groups = {cluster.label: {hit.id for hit in cluster.hits} for cluster in searcher.clusters("jaguar")}
    assert groups == {
        "engines": {"car0", "car1", "car2"},
        "rainforest": {"cat0", "cat1", "cat2"},
        "": {"odd"},
    }
    assert searcher.clusters("zebra") == []


def test_an_answer_is_cached_until_the_index_changes(source, searcher):
    source.put("a", "walrus")
    first = searcher.search("walrus")
    assert searcher.search("walrus") is first
    source.put("b", "walrus")
    assert searcher.search("walrus").total == 2


def test_queries_are_logged_unless_the_log_is_off(source, folder, searcher, monkeypatch):
    source.put("a", "海象")
    searcher.search("海象\n")
    monkeypatch.setenv("SEARCH_LOG", "off")
    with Searcher(source) as quiet:
        quiet.search("secret")
    (entry,) = map(json.loads, (folder / "queries.jsonl").read_bytes().splitlines())
    assert (entry["query"], entry["total"]) == ("海象\n", 1)
