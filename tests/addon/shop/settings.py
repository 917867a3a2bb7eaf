ADDONS = {"crawler.addon.Addon": 100}

SPIDER_MODULES = ["shop.spiders"]
SCHEDULER = "scrapy_redis.scheduler.Scheduler"
DUPEFILTER_CLASS = "scrapy_redis.dupefilter.RFPDupeFilter"
STATS_CLASS = "scrapy_redis.stats.RedisStatsCollector"
ITEM_PIPELINES = {"shop.pipelines.Slow": 100}
MONGO_URI = "the project's own, and no URI"

LOG_LEVEL = "INFO"
CONCURRENT_ITEMS = 4
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
