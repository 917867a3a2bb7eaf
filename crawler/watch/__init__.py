"""Watches: saved queries that announce the pages which match them.

    a run ends --matches.py--> MATCHES --outbox.py--> OUTBOX --courier.py--> receivers.py

Each step is a write to the store that can be repeated, so a crash delays a message and loses none.
"""
