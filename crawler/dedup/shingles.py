"""Makes a text's fingerprint from its shingles."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from crawler.dedup.fingerprints import PROBES, SAMPLES, Fingerprint
from crawler.dedup.hashing import occurring_once, shingle_hashes

_LEAST_SHINGLES = 30
_MOST_CHARACTERS = 500_000


def fingerprint_of(text: str) -> bytes | None:
    """The packed fingerprint, or None for a text too short to have reprints."""
    hashes = shingle_hashes(text[:_MOST_CHARACTERS])
    # However small a vocabulary, a shingle occurs exactly once in at most 1/e of its texts.
    single = occurring_once(hashes)
    if len(single) < _LEAST_SHINGLES:
        return None
    least = np.sort(single)[:SAMPLES]
    samples = single[single <= least[-1]] >> np.uint64(32)
    repetition = 1 - len(single) / len(hashes)
    return Fingerprint(
        len(single), repetition, tuple(least[:PROBES].tolist()), tuple(samples.tolist())
    ).pack()


def fingerprint_of_record(record: Mapping[str, Any]) -> bytes | None:
    """A list of teasers has none: it would pass for the original of the articles that it leads to."""
    return None if record["page_type"] == "navigation" else fingerprint_of(record["text"])
