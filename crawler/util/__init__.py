"""Plumbing that knows nothing of crawling."""
