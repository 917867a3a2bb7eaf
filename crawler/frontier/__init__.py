"""The URLs that a run has still to fetch, and each host's turn. `base` states the contract."""
