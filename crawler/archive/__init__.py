"""Stored pages: records, snapshots, versions, joined articles and duplicate marks."""
