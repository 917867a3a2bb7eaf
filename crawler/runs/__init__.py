"""The life of a run, written once above the frontier and the store. Its calls block; it knows no Scrapy."""
