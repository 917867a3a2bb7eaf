"""Calls to OpenSearch, with errors in our terms, and the lease that makes one machine the writer."""

import time
from typing import Any
from urllib.parse import urlsplit

from crawler.errors import BadInputError, UnavailableError, missing_extra

STATES = "siftnet-state"  # holds the state and the lease of each index
_TIMEOUT_SECONDS = 30
_LEASE_SECONDS = 120


class TooLargeError(UnavailableError):
    """The request is past the server's `http.max_content_length`, or a proxy's limit."""


class Client:
    def __init__(self, url: str) -> None:
        try:
            import opensearchpy
        except ImportError:
            raise missing_extra("SEARCH_URL", "opensearch") from None
        try:
            parts = urlsplit(url)
            port = parts.port or {"http": 80, "https": 443}[parts.scheme]
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError
        except (ValueError, KeyError):
            raise BadInputError("SEARCH_URL must look like http://localhost:9200") from None
        self.where = f"OpenSearch at {parts.hostname}:{port}"  # without the password
        address = url if parts.port else parts._replace(netloc=f"{parts.netloc}:{port}").geturl()
        self._library = opensearchpy
        self._client = opensearchpy.OpenSearch(address, timeout=_TIMEOUT_SECONDS, max_retries=1)

    def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: dict[str, Any] | None = None,
        allow: int = 0,
    ) -> Any:
        """The answer, or None for the error status `allow`."""
        try:
            # Without `ignore`, the library logs a warning for each status that we expect.
            answer = self._client.transport.perform_request(method, path, params, body, ignore=(allow,))
        except self._library.ConnectionError as error:
            raise UnavailableError(f"cannot reach {self.where}: {type(error.info).__name__}") from None
        except self._library.TransportError as error:
            kind = TooLargeError if error.status_code == 413 else UnavailableError
            raise kind(f"{self.where} answered {error.status_code}: {error.error!s:.200}") from None
        except self._library.SerializationError:
            raise UnavailableError(f"{self.where} does not answer as OpenSearch does") from None
        if not isinstance(answer, dict):
            raise UnavailableError(f"{self.where} does not answer as OpenSearch does")
        return None if "error" in answer or answer.get("found") is False else answer

    def close(self) -> None:
        self._client.close()


class Lease:
    """A writer that died is replaced at once from its own machine, and from others when its lease ends."""

    def __init__(self, client: Client, index: str, owner: str) -> None:
        self._client = client
        self._path = f"/{STATES}/_doc/{index}-writer"
        self._owner = owner
        self._renewed = 0.0
        self._version: dict[str, int] = {}

    @property
    def held(self) -> bool:
        return bool(self._version)

    def take(self) -> bool:
        now = time.time()
        if self.held and now - self._renewed < _LEASE_SECONDS / 4:
            return True
        self._version = {}
        current = self._client.call("GET", self._path, allow=404)
        if current is None:
            self._client.call("PUT", f"/{STATES}", _STATES_DEFINITION, allow=400)  # 400: it exists
        elif current["_source"]["owner"] != self._owner and current["_source"]["until"] > now:
            return False
        guard = _guard(current) if current else {"op_type": "create"}
        lease = {"owner": self._owner, "until": now + _LEASE_SECONDS}
        if taken := self._client.call("PUT", self._path, lease, params=guard, allow=409):
            self._renewed, self._version = now, _guard(taken)
        return self.held

    def give_up(self) -> None:
        version, self._version = self._version, {}
        if version:
            self._client.call("DELETE", self._path, params=version, allow=409)


_STATES_DEFINITION = {"settings": {"auto_expand_replicas": "0-1"}, "mappings": {"enabled": False}}


def _guard(document: Any) -> dict[str, Any]:
    return {"if_seq_no": document["_seq_no"], "if_primary_term": document["_primary_term"]}
