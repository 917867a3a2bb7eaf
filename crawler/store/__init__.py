"""What a crawl keeps. `base` states the contract that both back ends meet; `schema` lists the tables."""
