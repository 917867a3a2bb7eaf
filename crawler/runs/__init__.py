"""A run's state in the store: starting it, its seeds, options, schedules and workers."""
