"""The embedded frontier: one SQLite file that every worker on the machine opens."""
