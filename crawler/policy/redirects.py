"""When a chain of redirects has gone on long enough."""

from collections.abc import Sequence

from crawler import limits
from crawler.model.urls import url_key
from crawler.policy.retries import Fault


def returns(target: str, chain: Sequence[str]) -> int:
    """How often the chain has been at the target already."""
    key = url_key(target)
    return sum(url_key(url) == key for url in chain)


def fault_of_redirect(target: str | None, chain: Sequence[str]) -> Fault | None:
    """A chain may come back to a URL twice, since that is how sites set cookies and session ids."""
    if target is None:
        return Fault("bad_redirect", "it redirects to no valid http(s) URL")
    if returns(target, chain) > 2:
        return Fault("redirect_loop", "it redirects in a loop")
    if len(chain) > limits.REDIRECT_HOPS:
        return Fault("redirect_loop", f"it redirects more than {limits.REDIRECT_HOPS} times")
    return None
