"""What a user types or saves to start a crawl: arguments, seeds and the config file."""
