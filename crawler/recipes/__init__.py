"""Lists that a script pages: reading them by plain HTTP, and deriving a recipe from what a browser did. No I/O."""
