"""Word F1, tag accuracy and speed on People's Daily: the built-in dictionary, and a lexicon trained on it."""

import gc
import time
from itertools import accumulate, pairwise

import rjieba

from benchmarks.search_data import rows
from crawler.text import Analyser, fold
from crawler.text.analyser import make_analyser
from crawler.text.lexicon import Lexicon


def spans(words):
    return pairwise(accumulate(map(len, words), initial=0))


def coarse(tag):
    return {"x": "w", "eng": "n", "np": "n", "id": "i"}.get(tag.lower(), tag[0].lower())


def scores(tag, gold):
    """F1 over word spans; then exact and coarse accuracy over the words that were cut right."""
    right = total = exact = near = 0
    for row in gold:
        wanted = dict(zip(spans(row["words"]), row["tags"], strict=True))
        words, tags = zip(*tag("".join(row["words"])), strict=True)
        total += len(words) + len(wanted)
        for span, found in zip(spans(words), tags, strict=True):
            if span in wanted:
                right += 1
                exact += found.lower() == wanted[span].lower()
                near += coarse(found) == coarse(wanted[span])
    return 2 * right / total, exact / right, near / right


def speed(cut, texts):
    """MB a CPU-second, the best of five."""
    seconds = []
    for _ in range(5):
        started = time.process_time()
        for text in texts:
            cut(text)
        seconds.append(time.process_time() - started)
    return sum(len(text.encode()) for text in texts) / min(seconds) / 1e6


def main():
    sentences = (list(zip(row["words"], row["tags"], strict=True)) for row in rows("pos_pd1998/train"))
    default, trained = Analyser(), make_analyser(lexicon=Lexicon.train(sentences).to_bytes())
    gold = rows("pos_pd1998/gold")
    texts = ["".join(row["words"]) for row in gold]
    gc.collect()
    peer = speed(rjieba.cut, texts)
    for name, tag, cut in (
        ("rjieba", rjieba.tag, rjieba.cut),
        ("built-in", default.tag, lambda text: default.segment(fold(text))),
        ("trained", trained.tag, lambda text: trained.segment(fold(text))),
    ):
        f1, exact, near = scores(tag, gold)
        rate = speed(cut, texts)
        print(f"{name}: F1 {f1:.3f}, tags {exact:.3f} exact and {near:.3f} coarse,", end=" ")
        print(f"{rate:.1f} MB/s ({rate / peer:.2f} of rjieba)")


if __name__ == "__main__":
    main()
