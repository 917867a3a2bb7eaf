from benchmarks import structure
from tests.support.gold import needs_gold

pytestmark = needs_gold


def test_next_pages_keep_their_score():
    assert structure.score_paging() >= 0.925


def test_forum_posts_keep_their_score():
    assert structure.score_posts() >= 0.97


def test_main_lists_keep_their_score():
    assert structure.score_lists() >= 0.98


def test_chains_are_followed_and_no_wrong_article_is_merged():
    assert structure.score_chains() >= 6
    assert structure.score_merging() == (6, 0)
