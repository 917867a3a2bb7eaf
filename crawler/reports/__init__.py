"""What the commands, the console and the Python API show of a crawl."""
