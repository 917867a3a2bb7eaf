"""From a response's bytes to its text, tree, links and entries. No I/O."""

from crawler.compiled import prefer_compiled

prefer_compiled(__path__)
