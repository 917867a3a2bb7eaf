"""Rebuilds the body extractor's model, and scores it with whole sites left out."""

import argparse
import gc
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.extraction import gold, quality
from benchmarks.train_extractor.examples import WEIGHTS, fold_of, manual_samples, read_example, variants
from benchmarks.train_extractor.fit import fit_models
from crawler.extraction import extract_page
from crawler.extraction.body.model import MODEL_FILE
from crawler.model.document import Document


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--root", type=Path, default=Path("/"), help="where the manuals' packages are unpacked"
    )
    parser.add_argument("--output", type=Path, default=Path(str(MODEL_FILE)))
    options = parser.parse_args()
    if not gold.GOLD.is_dir():
        parser.error(f"the data sets are not in {gold.GOLD}")

    gc.disable()  # millions of blocks, and no cycles among them
    manuals = manual_samples(options.root)
    samples = [sample for source in WEIGHTS if source != "manuals" for sample in gold.load(source)] + manuals
    examples = list(filter(None, map(read_example, (s for s in samples if s.page_type or WEIGHTS[s.source]))))
    random = np.random.default_rng(0)
    # Short news stories are the hardest articles, so the sets of news give variants twice.
    news = [
        e for e in examples if e.kind == "article" and e.sample.source in ("zyte", "magic", "readability")
    ]
    examples += [variant for example in examples + news for variant in variants(example, random)]
    print(f"Fitting on {len(examples)} pages and variants", flush=True)
    *without_fold, model = fit_models(examples)
    with options.output.open("wb") as file:
        model.save(file)
    print(f"Wrote {options.output}. Scores of each page by a model fitted without its site:", flush=True)
    del samples, examples
    gc.enable()

    def extract_unseen(sample: gold.Sample) -> Document:
        with patch("crawler.extraction.body.load_model", return_value=without_fold[fold_of(sample)]):
            return extract_page(sample.page())

    quality.report(extract_unseen)


if __name__ == "__main__":
    main()
