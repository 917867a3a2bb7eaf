"""What a crawl keeps. `base` states the contract that both back ends meet; `schema` lists the tables."""

import warnings

# Importing pymongo warns of a name that it takes from cryptography, which no user of ours can act on.
warnings.filterwarnings("ignore", module=r"pymongo\.ocsp_support")
