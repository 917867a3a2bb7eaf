"""Documents that are not web pages: plain text, PDF and DOCX."""
