"""What Siftnet assumes of a Redis server, and which of its errors waiting cannot cure."""

import logging
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from redis.exceptions import AuthenticationError, NoPermissionError

from crawler.errors import BadInputError, CrawlerError

logger = logging.getLogger(__name__)

_LOGIN = "check the user and password in REDIS_URL"
_RIGHTS = "give its user the rights that docs/cluster.md lists"
# By their text, because scripts and the cluster client wrap errors in others. An unknown error is waited out.
_REMEDIES = {
    "invalid username-password|invalid password|authentication required|without any password configured": _LOGIN,
    "has no permissions|no permissions to|ACL failure|user executing the script can't": _RIGHTS,
    "unknown (?:Redis )?(?:sub)?command": "Siftnet needs Redis 7.0 or later, with scripting",
    "WRONGTYPE": "another program writes to Siftnet's keys, so give Siftnet a database of its own",
    "DB index is out of range|SELECT is not allowed": "correct the database number in REDIS_URL",
    "Cluster mode is not enabled|cluster support disabled": "unset REDIS_CLUSTER",
    "CERTIFICATE_VERIFY_FAILED": "name its authority's certificate with ssl_ca_certs in REDIS_URL",
    "running in protected mode": "give the server a password",
}


def remedy_for(error: BaseException) -> str | None:
    """What a person has to do about the error, or None if it may pass by itself."""
    for cause in filter(None, (error, error.__cause__)):
        if isinstance(cause, AuthenticationError):
            return _LOGIN
        if isinstance(cause, NoPermissionError):
            return _RIGHTS
        for pattern, remedy in _REMEDIES.items():
            if re.search(pattern, str(cause), re.IGNORECASE):
                return remedy
    return None


def check_server(location: str, info: Mapping[str, Any] | None, cluster: bool) -> None:
    """`info` is one server's answer to INFO, or None if it denies that command."""
    if info is None:
        _warn_once(
            f"Redis at {location} denies INFO, so its version and eviction policy are unchecked, and neither "
            "an evicted turn nor a restart or fail-over that loses queued URLs will be noticed. Allow INFO."
        )
        return
    if int(str(info.get("redis_version", "7")).partition(".")[0]) < 7:
        raise CrawlerError(f"Redis at {location} is {info['redis_version']}; 7.0 or later is needed")
    if info.get("cluster_enabled") and not cluster:
        raise BadInputError(f"Redis at {location} is a cluster: set REDIS_CLUSTER=true")
    policy = str(info.get("maxmemory_policy"))
    if info.get("maxmemory") and policy.startswith("allkeys"):
        raise CrawlerError(
            f"Redis at {location} would evict queued URLs: set its maxmemory-policy to noeviction"
        )
    # Some hosted servers do not tell their limit.
    if info.get("maxmemory") != 0 and policy.startswith("volatile"):
        _warn_once(
            f"Redis at {location} has the maxmemory-policy {policy}, which evicts hosts' turns and locks when "
            "memory is full. Workers stop if it evicts a key. Set it to noeviction."
        )


@cache
def _warn_once(message: str) -> None:
    logger.warning(message)
