"""One URL's way through a worker: triage, download, extraction, storage and commit."""
