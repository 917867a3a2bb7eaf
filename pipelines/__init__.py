"""The item pipelines of the `site` spider: extract (order 100), fingerprint (300) and store (500)."""
