"""Writes pages, with their snapshots, versions, parts and duplicate marks."""
