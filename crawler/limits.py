"""Stated limits. Input beyond one is refused, with a message that names it."""

USER_AGENT = "Mozilla/5.0 (compatible; siftnet/0.1)"
TIMEOUT_SECONDS = 30.0
BODY_BYTES = 10 * 2**20
FILE_BYTES = 100 * 2**20
"""Of a body that is no web page, unless `max_file_mb` says otherwise."""
ATTACHMENTS_A_PAGE = 2000
HEADER_BYTES = 2**16
"""Of one header. The usual 8 KiB is less than some sites' security policies."""
HEADERS = 500
SITEMAP_BYTES = 50 * 2**20
SITEMAP_ENTRIES = 100_000
ROBOTS_BYTES = 512 * 2**10
NESTING_DEPTH = 2048
LINKS_A_PAGE = 50_000
LINK_BYTES = 12 * 2**20
"""Of all the URLs on one page or in one sitemap."""
ROW_BYTES = 15 * 2**20
"""Of what one stored row holds; a MongoDB document ends at 16 MiB."""
UNREACHED_URLS = 10_000
"""How many of the URLs that are still queued at a run's end are noted."""
URL_LENGTH = 4096
REDIRECT_HOPS = 20
PARTS_AN_ARTICLE = 500
