"""Fingerprints of text. No I/O."""
