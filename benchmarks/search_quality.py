"""Ranking, abbreviations and spelling correction, through `Searcher`. SEARCH_URL picks OpenSearch."""

import argparse
import math
import random
import re
import string
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import mean

import tantivy
from pypinyin import lazy_pinyin

from benchmarks.search_data import COLLECTIONS, rows
from crawler.search import Searcher
from crawler.text import Analyser, fold, is_stop_word, words
from crawler.text.abbreviations import fit
from crawler.text.scripts import HAN_RUN
from tests.search.sources import ListSource


@contextmanager
def searching(pages, compact=False):
    with tempfile.TemporaryDirectory() as folder:
        source = ListSource(Path(folder), "benchmark", folder)
        for page in pages:
            source.put(**page)
        with Searcher(source, log=False) as searcher:
            searcher.rebuild(compact)
            try:
                yield searcher
            finally:
                searcher.drop()


def ndcg(ids, relevant):
    gain = sum(1 / math.log2(rank + 2) for rank, id in enumerate(ids[:10]) if id in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(relevant), 10)))


def ranking(collection, compact=False, every=1):
    with searching(rows(f"{collection}/corpus"), compact) as searcher:
        return mean(
            ndcg([hit.id for hit in searcher.search(query["query"]).hits], query["rel"])
            for query in rows(f"{collection}/queries")[::every]
        )


def peer_ranking(collection):
    """tantivy by itself, over jieba's search mode or its own English stemmer."""
    import rjieba

    english = collection == "ir_cranfield"
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True)
    builder.add_text_field("body", tokenizer_name="en_stem" if english else "default")
    index = tantivy.Index(builder.build())

    def terms(text):
        return " ".join(re.findall(r"\w+", " ".join(rjieba.cut_for_search(fold(text)))))

    with index.writer(50_000_000, 1) as writer:
        for page in rows(f"{collection}/corpus"):
            writer.add_document(
                tantivy.Document(id=page["id"], body=terms(f"{page['title']} {page['text']}"))
            )
    index.reload()
    searcher = index.searcher()
    scores = []
    for query in rows(f"{collection}/queries"):
        hits = searcher.search(index.parse_query(terms(query["query"]), ["body"]), 10).hits
        scores.append(ndcg([searcher.doc(address)["id"][0] for _, address in hits], query["rel"]))
    return mean(scores)


def abbreviation_top1():
    """The data set's own task: rank all its full forms for an abbreviation."""
    analyser, gold = Analyser(), rows("abbr/gold")
    forms = {row["full"]: analyser.words(row["full"], "fine") for row in rows("abbr/train") + gold}
    having = defaultdict(set)
    for form in forms:
        for character in form:
            having[character].add(form)

    def best(short):
        candidates = set.intersection(*(having[character] for character in short)) - {short}
        scores = {
            form: score for form in sorted(candidates) if (score := fit(short, forms[form])) is not None
        }
        return max(scores, key=scores.get, default=None)

    return mean(best(row["abbr"]) == row["full"] for row in gold if row["abbr"])


def abbreviation_search():
    """Each full form is a page's title. The first hit for its abbreviation should be that page."""
    gold = rows("abbr/gold")
    forms = sorted({row["full"] for row in rows("abbr/train") + gold})
    with searching({"id": str(n), "title": form} for n, form in enumerate(forms)) as searcher:
        found = [(row["full"], searcher.search(row["abbr"], 5).hits) for row in gold if row["abbr"]]
    first = mean([hit.title for hit in hits[:1]] == [full] for full, hits in found)
    five = mean(full in [hit.title for hit in hits] for full, hits in found)
    return (
        f"first hit {first:.3f}, among the first five {five:.3f} ({len(found)} queries, {len(forms)} pages)"
    )


def typo(word, rng):
    at, letter = rng.randrange(len(word) - 1), rng.choice(string.ascii_lowercase)
    head, tail = word[:at], word[at:]
    return rng.choice(
        [head + tail[1:], head + letter + tail, head + letter + tail[1:], head + tail[1::-1] + tail[2:]]
    )


def correction(searcher, pairs):
    pairs = [(wrong, right) for wrong, right in pairs if wrong != right]
    answers = [(searcher.suggest(wrong), right) for wrong, right in pairs]
    right, silent = mean(a == b for a, b in answers), mean(a is None for a, _ in answers)
    return f"{right:.3f} right, {silent:.3f} no suggestion, of {len(pairs)}"


def false_alarms(searcher, queries):
    return f"{mean(searcher.suggest(query) is not None for query in queries):.3f} of {len(queries)}"


def spelling():
    """Slips are generated, in words of the data sets' own queries."""
    rng = random.Random(1)
    queries = [row["query"] for row in rows("ir_cranfield/queries")]
    asked = [word for query in queries for word in words(query) if len(word) > 4 and not is_stop_word(word)]
    with searching(rows("ir_cranfield/corpus")) as searcher:
        yield "English, one edit", correction(searcher, [(typo(w, rng), w) for w in asked])
        yield "English, two edits", correction(searcher, [(typo(typo(w, rng), rng), w) for w in asked])
        yield "English, sound queries altered", false_alarms(searcher, queries)

    pages = rows("ir_cmrc2018/corpus")
    queries = [row["query"] for row in rows("ir_cmrc2018/queries")]
    text = fold("".join(page["text"] for page in pages))
    # A keyboard offers common characters first.
    by_sound = defaultdict(Counter)
    for character, count in Counter("".join(HAN_RUN.findall(text))).items():
        by_sound[lazy_pinyin(character)[0]][character] = count

    def slip(word):
        at = rng.randrange(len(word))
        others = {c: n for c, n in by_sound[lazy_pinyin(word)[at]].items() if c != word[at]} or {word[at]: 1}
        return word[:at] + rng.choices(list(others), list(others.values()))[0] + word[at + 1 :]

    def subject(word):
        return len(word) > 1 and HAN_RUN.fullmatch(word) and not is_stop_word(word) and word in text

    cut = [words(fold(query)) for query in queries]
    singles = rng.sample([word for query in cut for word in query if subject(word)], 1000)
    doubles = [
        a + b for query in cut for a, b in pairwise(query) if subject(a) and subject(b) and a + b in text
    ]
    with searching(pages) as searcher:
        yield "Chinese, one word", correction(searcher, [(slip(word), word) for word in singles])
        yield "Chinese, two words", correction(searcher, [(slip(both), both) for both in doubles[:1000]])
        yield "Chinese, sound queries altered", false_alarms(searcher, queries)


def main():
    parts = ["ranking", "abbreviations", "spelling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    if only in (None, "ranking"):
        for name, collection in COLLECTIONS.items():
            full, compact, peer = ranking(collection), ranking(collection, True), peer_ranking(collection)
            print(f"nDCG@10 {name}: {full:.4f}, compact {compact:.4f}, tantivy alone {peer:.4f}")
    if only in (None, "abbreviations"):
        print(f"Abbreviations: top-1 {abbreviation_top1():.3f}; by search: {abbreviation_search()}")
    if only in (None, "spelling"):
        for name, figure in spelling():
            print(f"{name}: {figure}")


if __name__ == "__main__":
    main()
