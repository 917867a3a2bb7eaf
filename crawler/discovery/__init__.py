"""Finding sources, and looking at one, with no crawl and no storage."""
