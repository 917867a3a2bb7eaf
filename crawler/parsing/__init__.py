"""From a response's bytes to its text, tree, links and entries. No I/O."""
