"""The Python API. `crawler` itself exports its public names."""
