"""The upkeep that every worker shares: filling a run's frontier, and ending the run."""
