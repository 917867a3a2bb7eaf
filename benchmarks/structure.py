"""Scores templates, records, paging and multi-page articles on the gold data, each beside a short rule.

python -m benchmarks.structure
"""

import gzip
import json
import re
from collections import Counter, defaultdict
from statistics import mean, median
from time import process_time

import crawler
from crawler.extraction.merge import merge_parts
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.lists import Pager, find_part, join_parts, records_of
from crawler.lists.outline import size_of
from crawler.templates import Template, TemplateSet, induce
from crawler.templates.candidates import bare
from crawler.templates.texts import Scope
from tests.support.gold import GOLD


def cases(name):
    return [json.loads(line) for line in (GOLD / "structure" / name / "gold.jsonl").read_text().splitlines()]


def page_of(name, case):
    path = GOLD / "structure" / name / "pages" / f"{case['id']}.html.gz"
    return Page(gzip.decompress(path.read_bytes()).decode(), case["url"])


def f1(pairs):
    """Over (found, wanted) sets, pooled."""
    pairs = list(pairs)
    return 2 * sum(len(a & b) for a, b in pairs) / (sum(len(a) + len(b) for a, b in pairs) or 1)


def swde_sites(every=1):
    sites = defaultdict(list)
    for case in cases("swde"):
        sites[case["site"]].append(case)
    for site in list(sites.values())[::every]:
        yield [(page_of("swde", case), case["fields"]) for case in site[:10]]


def learn_template(examples):
    template = Template.learn(examples)
    return lambda page: template.apply(page.text)


def learn_short_rule(examples):
    """For each field the text before it, else its classes, else its path: whichever fits best."""

    def keyed(page):
        pieces, paths = Scope(page.tree).pieces, page.tree.getroottree()
        for before, piece in zip([None, *pieces], pieces, strict=False):
            classes = [
                (node.tag, node.get("class")) for node in (piece.holder, *piece.holder.iterancestors())
            ]
            yield (
                piece.text,
                [(0, before and before.text), (1, repr(classes)), (2, paths.getpath(piece.holder))],
            )

    def index(page):
        found = defaultdict(set)
        for text, keys in keyed(page):
            for key in keys:
                found[key].add(bare(text))
        return found

    indexes, rules = [index(page) for page, _ in examples], {}
    for field in examples[0][1]:
        wanted = [set(map(bare, fields[field])) for _, fields in examples]
        keys = [key for own, values in zip(indexes, wanted, strict=True) for key in own if own[key] & values]
        fit = {key: f1(zip((own.get(key, set()) for own in indexes), wanted, strict=True)) for key in keys}
        rules[field] = max(fit, key=lambda key, fit=fit: (fit[key], -key[0]), default=None)
    return lambda page: {field: found[key] for found in [index(page)] for field, key in rules.items()}


def score_learning(learn=learn_template, every=1):
    scores = []
    for site in swde_sites(every):
        apply = learn(site[:3])
        results = [(apply(page), fields) for page, fields in site[3:]]
        for field in site[0][1]:
            pairs = [
                (set(map(bare, found[field])), set(map(bare, wanted[field]))) for found, wanted in results
            ]
            if any(a or b for a, b in pairs):
                scores.append(f1(pairs))
    return mean(scores)


def score_induction(every=1):
    """How many labelled fields some induced field matches with an F1 of 0.8, and how many there are."""

    def plain(values):
        return {bare(value.lstrip(":")) for value in values}

    matched = total = 0
    for site in swde_sites(every):
        templates = TemplateSet(
            group.template for group in induce(page for page, _ in site) if group.template
        )
        found = [t.apply(page.text) if (t := templates.match(page.url)) else {} for page, _ in site]
        for field in site[0][1]:
            wanted = [plain(fields[field]) for _, fields in site]
            total += any(wanted)
            matched += any(
                f1(zip((plain(own.get(name, [])) for own in found), wanted, strict=True)) >= 0.8
                for name in set().union(*found)
            )
    return matched, total


def next_page(page):
    return Pager(page).next


def next_by_short_rule(page):
    """rel=next, then the word, then a class, a title or an arrow."""
    tests = (
        lambda link: "next" in link.get("rel", ""),
        lambda link: re.fullmatch(r"(?i)\W*(next( page)?|下一?[页頁])\W*", text_of(link)),
        lambda link: re.search("(?i)next|下一[页頁]", link.get("class", "") + link.get("title", "")),
        lambda link: text_of(link) in ("›", "»", ">", "→"),
    )
    links = [link for link in page.tree.iter("a", "link") if link.get("href")]
    urls = (page.absolute(link.get("href")) for test in tests for link in links if test(link))
    return next((url for url in urls if url and url != page.url), None)


def score_paging(find=next_page):
    right = answered = wanted = 0
    for case in cases("pagination"):
        url = find(page_of("pagination", case)) if case["kind"] != "script" else None
        if case["kind"] != "no_next_control" or url not in case["pages"]:
            right += url in case["next"]
            answered += url is not None
            wanted += case["kind"] == "link"
    return 2 * right / (answered + wanted)


def post_texts(page):
    return [record.text for record in records_of(page)]


def posts_by_short_rule(page):
    """The repeated class with the most text outside links; of nearly equal ones, the innermost."""
    groups = defaultdict(list)
    for node in page.tree.iter("div", "td", "article", "li", "blockquote"):
        groups[node.tag, node.get("class")].append(node)
    prose = {
        key: sum(len(text_of(node)) - sum(len(text_of(link)) for link in node.iter("a")) for node in nodes)
        for key, nodes in groups.items()
        if key[1] and len(nodes) > 2
    }
    close = [key for key in prose if prose[key] >= 0.6 * max(prose.values())]
    return [text_of(node) for node in groups[min(close, key=prose.get)]] if close else []


def score_posts(find=post_texts):
    def bag(text):
        return Counter(re.findall(r"\w+", text.lower()))

    right = count = 0
    for case in cases("forum_records"):
        wanted = [bag(record["text"]) for record in case["records"]]
        found = [bag(text) for text in find(page_of("forum_records", case))]
        count += len(wanted) + len(found)
        for a in found:
            match = next((b for b in wanted if 2 * (a & b).total() >= 0.8 * (a.total() + b.total())), None)
            if match is not None:
                wanted.remove(match)
                right += 1
    return 2 * right / count


def list_urls(page):
    return {record.url for record in records_of(page)}


def list_by_short_rule(page):
    """The repeated tag path with the most text in its long links."""
    groups = defaultdict(list)
    for link in page.tree.iterfind(".//a[@href]"):
        groups[link.get("class"), *(node.tag for node in link.iterancestors())].append(link)
    sizes = {link: size_of(text_of(link)) for links in groups.values() for link in links}
    best = max(groups.values(), key=lambda links: sum(max(min(sizes[link], 100) - 20, 0) for link in links))
    return {page.absolute(link.get("href")) for link in best}


def score_lists(find=list_urls):
    return mean(
        f1([(find(page_of("link_lists", case)), {record["url"] for record in case["records"]})])
        for case in cases("link_lists")
    )


def score_chains(find=next_page):
    """How many articles are followed to their last saved page, and no further."""
    right = 0
    for case in cases("multipage"):
        found = [(find(page_of("multipage", part)) or "").rstrip("/") for part in case["pages"]]
        wanted = [part["url"].rstrip("/") for part in case["pages"][1:]]
        right += found[:-1] == wanted and (case["continues"] or not found[-1])
    return right


def score_merging():
    """How many articles come out whole, and how many take in a page of another."""
    whole = wrong = 0
    for case in cases("multipage"):
        pages = [page_of("multipage", part) for part in case["pages"] + case["decoys"]]
        documents = [crawler.extract(page.text, page.url) for page in pages]
        parts = [(part, own) for page, own in zip(pages, documents, strict=True) if (part := find_part(page))]
        run = next((run for run in join_parts(parts[::-1]) if run[0][0].url == case["url"]), None)
        merged = merge_parts([own for _, own in run] if run else documents[:1])
        urls = merged.parts or [merged.url]
        whole += urls == [part["url"] for part in case["pages"]]
        wrong += any(decoy["url"] in urls for decoy in case["decoys"])
    return whole, wrong


def cost_without_pager():
    """Median CPU milliseconds on pages with no pager: to parse, and then to look for the next page."""
    parsing, looking = [], []
    for case in cases("pagination"):
        if case["kind"] == "none":
            page, start = page_of("pagination", case), process_time()
            page.tree  # noqa: B018
            parsed = process_time()
            next_page(page)
            looking.append(process_time() - parsed)
            parsing.append(parsed - start)
    return 1000 * median(parsing), 1000 * median(looking)


def main():
    print(f"{'':36}Siftnet  short rule")
    for title, score, rule in (
        ("templates from three examples, F1", score_learning, learn_short_rule),
        ("next page, F1", score_paging, next_by_short_rule),
        ("forum posts, F1", score_posts, posts_by_short_rule),
        ("main list of a page, F1", score_lists, list_by_short_rule),
        ("multi-page chains followed, of 7", score_chains, next_by_short_rule),
    ):
        print(f"{title:36}{score():<9.3g}{score(rule):.3g}")
    print("articles merged whole: {} of 7; with a wrong page: {}".format(*score_merging()))
    print("swde fields found with no examples: {} of {}".format(*score_induction()))
    parsing, looking = cost_without_pager()
    print(f"next page on a page with no pager: {looking:.2f} ms, {looking / parsing:.2f} of its parse")


if __name__ == "__main__":
    main()
