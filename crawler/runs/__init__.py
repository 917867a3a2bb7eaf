"""A run's life, written once above both back ends.

The modules here hold a run's state and start it. Its work is in `visiting`, `storing`, `keeping` and `queries`.
"""
