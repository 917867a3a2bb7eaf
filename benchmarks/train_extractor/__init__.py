"""Rebuilds the model of crawler.extraction.body."""
