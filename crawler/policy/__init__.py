"""What a crawl decides, as pure code that is the same for every back end."""
