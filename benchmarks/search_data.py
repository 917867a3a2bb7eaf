"""The public data sets that the text and search benchmarks read, and text generated from them."""

import gzip
import json
import re
from itertools import pairwise

import numpy as np

from crawler.text import Analyser
from crawler.text.scripts import HAN_RUN
from tests.support.gold import GOLD

COLLECTIONS = {"DRCD": "ir_drcd", "CMRC": "ir_cmrc2018", "Cranfield": "ir_cranfield"}


def rows(name):
    path = GOLD / "text" / f"{name}.jsonl.gz"
    if not path.exists():
        raise SystemExit(f"this benchmark needs {path}")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


class Language:
    """Makes pages out of scraps of real text, one to three words long.

    A third of a page's scraps come from one passage, which gives it a subject. One in fifty is an invented
    word from a Zipf distribution, so that the vocabulary goes on growing as a crawl's does.
    """

    _PASSAGE = 150  # scraps
    _INVENTED = 1_000_000

    def __init__(self, lang):
        self._rng = rng = np.random.default_rng(1)
        if lang == "zh":
            tokens = [word for row in rows("pos_pd1998/train")[:8000] for word in row["words"]]
            texts = [row["text"] for name in ("ir_drcd", "ir_cmrc2018") for row in rows(f"{name}/corpus")]
            tokens += [word for text in texts for word in Analyser()._pieces(text)]
            letters, lengths, space = HAN_RUN.findall("".join(texts)), (2, 4), ""
        else:
            texts = [row["text"] for row in rows("dup_reprints_en/docs") + rows("ir_cranfield/corpus")]
            tokens = [f"{word} " for text in texts for word in text.split()]
            letters, lengths, space = re.findall("[a-z]+", texts[0]), (5, 11), " "
        cuts = np.cumsum(rng.integers(1, 4, len(tokens)))
        self._scraps = _objects(["".join(tokens[a:b]) for a, b in pairwise(cuts[cuts < len(tokens)])])
        drawn = rng.choice(_objects(list("".join(letters))), (self._INVENTED, lengths[1]))
        sizes = rng.integers(*lengths, self._INVENTED)
        self._invented = _objects(["".join(row[:n]) + space for row, n in zip(drawn, sizes, strict=True)])

    def page(self):
        """A title, and a text of about 5 kB on average."""
        rng = self._rng
        count = int(rng.lognormal(5.8, 0.9)) + 20
        passage = rng.integers(len(self._scraps) - self._PASSAGE) + rng.integers(self._PASSAGE, size=count)
        kinds = rng.random(count)
        scraps = self._scraps[np.where(kinds < 1 / 3, passage, rng.integers(len(self._scraps), size=count))]
        invented = np.flatnonzero(kinds > 0.98)
        scraps[invented] = self._invented[(self._INVENTED ** rng.random(len(invented))).astype(int) - 1]
        return "".join(self._scraps[passage[:5]]), "".join(scraps)


def _objects(strings):
    return np.array(strings, dtype=object)
