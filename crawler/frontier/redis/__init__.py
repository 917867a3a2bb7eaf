"""The frontier in Redis, Valkey or Redis Cluster."""
