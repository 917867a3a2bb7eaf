"""The public data sets that some checks need. They lie beside the checkout and are never committed."""

from pathlib import Path

import pytest

GOLD = Path(__file__).resolve().parents[3] / "shared" / "gold"

needs_gold = pytest.mark.skipif(not GOLD.is_dir(), reason="the data sets in ../shared/gold are absent")
