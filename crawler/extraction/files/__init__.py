"""Documents that are not web pages: plain text, PDF, office files and zips."""
