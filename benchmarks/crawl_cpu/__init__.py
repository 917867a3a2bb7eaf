"""CPU a stored page, beside the stock stack, Crawlee and Scrapy alone."""
