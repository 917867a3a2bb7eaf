"""`crawler serve`: the HTTP API and the console that is drawn from it. It needs the `web` extra."""
