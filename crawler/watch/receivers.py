"""Where messages go: an http(s) URL gets a signed POST of JSON, and any other is one of Apprise's."""

import asyncio
import base64
import hmac
import json
import logging
import os
import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from crawler.config.login import VARIABLE
from crawler.config.settings import Config
from crawler.errors import BadInputError
from crawler.model.urls import resolve
from crawler.net.client import Client
from crawler.net.guard import refuse_private_name
from crawler.net.messages import DownloadError, Request, Terms
from crawler.store.base import Row
from crawler.util.redact import without_secrets
from crawler.watch.digests import texts_of, title_of

_TIMEOUT = 10.0
_CHAT_SECONDS = 3.0
"""Between two messages to a chat. WeCom and DingTalk take twenty a minute, and drop the rest."""
_MOST_BYTES = 30_000
_OPEN_VARIABLE = re.compile(r"\$\{NOTIFY_\w+\}")
_PRIVATE = "a receiver that is set through the HTTP API cannot have a private address"
# A chat's own webhook would answer our JSON with 200, and drop it. Apprise knows these addresses as they are...
_CHATS = re.compile(
    r"https://(?:qyapi\.weixin\.qq\.com|open\.larksuite\.com|hooks\.slack\.com|discord(?:app)?\.com"
    r"|chat\.googleapis\.com)/"
)
# ... and these only in its own spelling.
_RESPELT = {
    "dingtalk": re.compile(r"https://oapi\.dingtalk\.com/robot/send\?access_token=(\w+)"),
    "feishu": re.compile(r"https://open\.feishu\.cn/open-apis/bot/v2/hook/([\w-]+)"),
}


class NotDeliveredError(Exception):
    """Its text never quotes the receiver's address."""


def apprise_url(url: str) -> str | None:
    """None for a receiver of JSON."""
    for scheme, pattern in _RESPELT.items():
        if found := pattern.match(url):
            return f"{scheme}://{found[1]}"
    return url if _CHATS.match(url) or not url.lower().startswith(("http://", "https://")) else None


def check_receiver(typed: str, is_remote: bool) -> None:
    """A watch is stored, so a secret has to be in a variable. That need only be set for the workers."""
    if len(typed) > 2000 or not typed.isprintable() or not typed:
        raise BadInputError(
            "a receiver is one line of up to 2000 characters; put '${VARIABLE}' in single quotes"
        )
    if is_remote and not _OPEN_VARIABLE.fullmatch(typed) and (VARIABLE.search(typed) or apprise_url(typed)):
        raise BadInputError(
            "here a receiver is an http(s) URL for JSON, or ${NOTIFY_NAME}: "
            "a variable of the workers that starts with NOTIFY_, and holds any address"
        )
    names = VARIABLE.findall(typed)
    if names and (is_remote or not all(name in os.environ for name in names)):
        return
    try:
        receiver = Receiver(typed, is_remote, Config({}))
        if is_remote:
            asyncio.run(refuse_private_name(resolve(typed) or typed))
    except NotDeliveredError as error:
        raise BadInputError(f"bad receiver: {error}") from None
    except DownloadError:
        raise BadInputError(_PRIVATE) from None
    if not names and receiver.has_secret():
        raise BadInputError(
            "a watch is stored, so its receiver cannot hold a secret: "
            "write '${VARIABLE}' in single quotes, and set that variable for the workers"
        )


class Receiver:
    """Building one raises NotDeliveredError if this process cannot send there."""

    def __init__(self, typed: str, is_remote: bool, config: Config) -> None:
        if unset := [name for name in VARIABLE.findall(typed) if not os.environ.get(name)]:
            raise NotDeliveredError(f"the variable {unset[0]} is not set")
        self._url = VARIABLE.sub(lambda found: os.environ[found[1]].strip(), typed)
        # What is in a variable is the operator's own choice.
        self._may_be_private = not is_remote or self._url != typed
        self._secret = config.text("WATCH_SECRET")
        self._service: Any = _service(url) if (url := apprise_url(self._url)) else None
        if not (self._service or resolve(self._url)):
            raise NotDeliveredError("it is not a valid http(s) URL")
        self._sent_at = -_CHAT_SECONDS

    def has_secret(self) -> bool:
        is_masked = self._service and self._service.url(privacy=True) != self._service.url()
        return bool(is_masked) or without_secrets(self._url) != self._url

    def wait_left(self) -> float:
        is_chat = self._service and self._service.request_rate_per_sec
        return max(self._sent_at + _CHAT_SECONDS - time.monotonic(), 0) if is_chat else 0

    def parts(self, message: Row) -> list[Callable[[], None]]:
        """Each call sends one part of the message, or raises NotDeliveredError."""
        if self._service is None:
            return [lambda: asyncio.run(self._post(message))]
        title = title_of(message)
        texts = texts_of(
            message, max(min(self._service.body_maxlen, _MOST_BYTES) - len(title.encode()) - 20, 100)
        )
        numbers = [f" ({at}/{len(texts)})" if texts[1:] else "" for at in range(1, len(texts) + 1)]
        return [
            partial(self._notify, title + number, text) for number, text in zip(numbers, texts, strict=True)
        ]

    def _notify(self, title: str, text: str) -> None:
        import apprise

        self._sent_at = time.monotonic()
        if not apprise.Apprise(self._service).notify(text, title, body_format=apprise.NotifyFormat.TEXT):
            raise NotDeliveredError(f"Apprise could not send to {self._service.service_name}")

    async def _post(self, message: Row) -> None:
        body = json.dumps(message, ensure_ascii=False).encode(errors="replace")
        headers = {"Content-Type": "application/json", **_signed(message["id"], body, self._secret)}
        terms = Terms(_TIMEOUT, self._may_be_private, max_bytes=65_536, truncate=True)
        try:
            async with Client() as client:
                response = await client.send(Request(resolve(self._url) or "", "POST", headers, body), terms)
        except DownloadError as error:
            is_private = error.fault.reason == "private_address"
            raise NotDeliveredError(
                _PRIVATE if is_private else f"the request failed ({error.fault.reason})"
            ) from None
        if not response.is_ok:
            raise NotDeliveredError(f"it answered HTTP {response.status}")


def _signed(message_id: str, body: bytes, secret: str) -> dict[str, str]:
    """The headers of the Standard Webhooks specification."""
    headers = {"Webhook-Id": message_id, "Webhook-Timestamp": str(int(time.time()))}
    if secret:
        try:
            key = base64.b64decode(secret[6:] + "==") if secret.startswith("whsec_") else secret.encode()
        except ValueError:
            raise NotDeliveredError("WATCH_SECRET starts with whsec_, but is no Base64") from None
        signed = f"{message_id}.{headers['Webhook-Timestamp']}.".encode() + body
        headers["Webhook-Signature"] = "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    return headers


def _service(url: str) -> Any:
    try:
        import apprise
    except ImportError:
        raise NotDeliveredError("that receiver needs Apprise: pip install 'siftnet[alerts]'") from None
    # Its log quotes addresses, which hold the secrets.
    logging.getLogger("apprise").disabled = True
    if (service := apprise.Apprise.instantiate(url)) is None:
        raise NotDeliveredError("it is neither an http(s) URL nor one that Apprise knows")
    return service
