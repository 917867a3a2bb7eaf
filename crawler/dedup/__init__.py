"""Fingerprints of text. No I/O."""

from crawler.compiled import prefer_compiled

prefer_compiled(__path__)
