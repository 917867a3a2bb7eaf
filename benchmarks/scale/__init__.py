"""What a crawl costs as it gains pages, workers and URLs."""
