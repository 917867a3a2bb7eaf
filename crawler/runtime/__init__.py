"""The Scrapy glue: what turns leases into requests, and responses into commits."""
