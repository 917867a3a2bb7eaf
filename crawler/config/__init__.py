"""A crawl's options and a process's settings."""
