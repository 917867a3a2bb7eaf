"""Logs in once for all workers, and again when the session ends."""
