"""Plain values: URLs, entries, visits, documents and records."""
