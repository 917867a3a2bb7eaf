"""The `site` spider, and your own."""
