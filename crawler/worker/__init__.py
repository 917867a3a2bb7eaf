"""A worker process: it joins runs, serves them, and says how they ended."""
