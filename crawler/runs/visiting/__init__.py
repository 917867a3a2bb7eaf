"""One lease, from triage to commit."""
