"""The Scrapy glue that any spider runs on: the scheduler, leases, host turns and the guards on downloads."""
