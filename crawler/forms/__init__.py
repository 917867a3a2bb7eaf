"""Content behind search forms: query generators, harvests and live queries."""
