"""A Scrapy project that knows nothing of Siftnet but one line of its settings."""
