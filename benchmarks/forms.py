"""Scores the form classifier on sites that it has not seen, and rebuilds its model.

python -m benchmarks.forms            # ten folds by site, five shuffles; needs the `train` extra
python -m benchmarks.forms --train    # writes crawler/forms/model.json
python -m benchmarks.forms --harvest  # the choice of keywords, on simulated sites
"""

import argparse
import gzip
import json
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import crawler.forms
from crawler.forms.harvest import Harvest
from crawler.forms.search_form import query_field, refusal
from crawler.html.forms import Form, find_forms, find_login, forms_of
from crawler.html.forms.classifier import MODEL_FORMAT, Model, classify
from crawler.html.forms.features import features_of, zones_of
from crawler.html.forms.markup import labels_of, owned_controls, read_form
from crawler.html.page import Page
from crawler.lists.queries import Hit
from tests.support.gold import GOLD as SHARED

GOLD = SHARED / "structure"
CLASSES = {
    "contact/comment": "comment",
    "join mailing list": "subscription",
    "password/login recovery": "recovery",
    "order/add to cart": "order",
}
LEAST_SITES = 4
WORD_WEIGHT = 0.5
"""A word is scaled down against a cue, which holds across languages."""
STRENGTH = 0.3


class Example(NamedTuple):
    name: str
    site: str
    label: str
    form: Form
    features: set[str]
    fields: dict[str, str]


def pages(folder):
    for line in (folder / "gold.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        html = gzip.decompress((folder / "pages" / f"{row['id']}.html.gz").read_bytes()).decode()
        yield row, Page(html, row["url"])


def examples(gold=GOLD):
    found = []
    for row, page in pages(gold / "forms"):
        owned, labels = list(owned_controls(page.tree).items()), labels_of(page.tree)
        for labelled in row["forms"]:
            element, controls = owned[labelled["index"]]
            form = read_form(page, element, controls, labels)
            label = CLASSES.get(labelled["type"], labelled["type"])
            features = features_of(form, zones_of(form, element))
            name = f"{row['id']}#{labelled['index']}"
            found.append(Example(name, row["site"], label, form, features, labelled["fields"]))
    return found


def fit(train):
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    sites = Counter(name for name, _ in {(name, e.site) for e in train for name in e.features})
    scale = {
        name: WORD_WEIGHT if "=" in name and ":" not in name else 1.0
        for name, count in sites.items()
        if count >= LEAST_SITES
    }
    vectors = DictVectorizer()
    matrix = vectors.fit_transform([{name: scale[name] for name in e.features & scale.keys()} for e in train])
    fitted = LogisticRegression(C=STRENGTH, max_iter=500).fit(matrix, [e.label for e in train])
    weights = {"": [round(float(w), 2) for w in fitted.intercept_]}
    for name, column in zip(vectors.feature_names_, fitted.coef_.T, strict=True):
        if abs(column).max() * scale[name] >= 0.02:
            weights[name] = [round(float(w) * scale[name], 2) + 0.0 for w in column]
    return Model([str(name) for name in fitted.classes_], weights)


def left_out(data, seed, folds=10):
    """Each example with the type and confidence that a model gives it which never saw its site."""
    sites = sorted({e.site for e in data})
    random.Random(seed).shuffle(sites)
    for fold in range(folds):
        held = set(sites[fold::folds])
        model = fit([e for e in data if e.site not in held])
        yield from ((e, *classify(e.form, e.features, model)) for e in data if e.site in held)


def scores(answers):
    def f1(kind):
        right = sum(e.label == kind == given for e, given, _ in answers)
        return 2 * right / sum((e.label == kind) + (given == kind) for e, given, _ in answers)

    def submitted(example, kind, confidence):
        return refusal(replace(example.form, type=kind, confidence=confidence)) is None

    changing = [given for e, given, _ in answers if e.label not in ("search", "other")]
    return {kind: f1(kind) for kind in ("search", "login", "registration", "comment")} | {
        f"taken for search, of {len(changing)}": changing.count("search"),
        "submitted, of those": sum(submitted(*a) for a in answers if a[0].label not in ("search", "other")),
        "searches that are submitted": mean(submitted(*a) for a in answers if a[0].label == "search"),
    }


def logins_right(gold=GOLD):
    results = []
    for row, page in pages(gold / "login"):
        login = find_login(forms_of(page))
        found = login and (login.user_field, login.password_field, login.form.action, login.form.method)
        results.append(found == (row["user_field"], row["password_field"], row["action"], row["method"]))
    return results


def query_fields_right(data):
    labelled = [e for e in data if e.label == "search" and "search query" in e.fields.values()]
    return [(field := query_field(e.form)) and e.fields.get(field.name) == "search query" for e in labelled]


def corpus(name, count):
    """(title, text) pairs of a public text collection."""
    with gzip.open(SHARED / "text" / f"{name}.jsonl.gz") as file:
        rows = [row for row in map(json.loads, file) if row.get("kind", "original") == "original"]
    random.Random(1).shuffle(rows)
    return [(row.get("title") or row["text"].partition("\n")[0], row["text"]) for row in rows[:count]]


def simulate(documents, titles_only=False, cap=50, budget=200):
    """The results that a harvest has after each query, on a site that shows its first `cap` substring matches."""
    form = find_forms("<form action=/search><input name=q></form>", "https://example.org/")[0]
    harvest = Harvest(form, "search" if documents[0][0].isascii() else "站内搜索")
    searched = [(title if titles_only else f"{title} {text}").lower() for title, text in documents]
    counts = []
    while len(counts) < budget and (values := harvest.next()) is not None:
        found = [n for n, text in enumerate(searched) if values["q"] and values["q"] in text][:cap]
        for hit in harvest.learn(values, [Hit(str(n), None, documents[n][0], "") for n in found]):
            harvest.keywords.read(hit.id, documents[int(hit.id)][1])
        counts.append(harvest.results)
    return counts


def print_harvests():
    for name, size in (
        ("dup_reprints_zh/docs", 600),
        ("ir_cmrc2018/corpus", 600),
        ("ir_cranfield/corpus", 1400),
    ):
        documents = corpus(name, size)
        for titles_only in (False, True):
            counts = simulate(documents, titles_only)
            enough = next((n for n, count in enumerate(counts, 1) if count >= 0.9 * len(documents)), None)
            print(
                f"{name}, {len(documents)} {'titles' if titles_only else 'texts'}: 90% after {enough} queries, "
                f"{counts[-1] / len(documents):.0%} after {len(counts)}"
            )


def write_model(model):
    rows = ",\n".join(
        f"{json.dumps(name, ensure_ascii=False)}:{json.dumps(row, separators=(',', ':'))}"
        for name, row in sorted(model.weights.items())
    )
    head = {
        "format": MODEL_FORMAT,
        "credit": "Fitted to the labelled forms of scrapinghub/Formasaurus (MIT), by Mikhail Korobov and others.",
        "classes": model.classes,
    }
    text = f'{json.dumps(head)[:-1]}, "weights": {{\n{rows}\n}}}}\n'
    Path(crawler.forms.__file__).with_name("model.json").write_text(text, "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--harvest", action="store_true")
    parser.add_argument("--gold", type=Path, default=GOLD)
    arguments = parser.parse_args()
    if arguments.harvest:
        print_harvests()
        return
    data = examples(arguments.gold)
    if arguments.train:
        write_model(fit(data))
        return
    rounds = [scores(list(left_out(data, seed))) for seed in range(5)]
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        print(f"{name:28} {mean(values):.3f}  ({min(values):.3f} to {max(values):.3f})")
    for name, right in (("query fields", query_fields_right(data)), ("logins", logins_right(arguments.gold))):
        print(f"{name + ' right':28} {sum(map(bool, right))} of {len(right)}")


if __name__ == "__main__":
    main()
