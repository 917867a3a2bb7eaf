"""The keeper's work: filling the frontier, and ending the run."""
