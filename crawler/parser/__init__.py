"""Parser processes, and the one call that reads a downloaded body in them."""
