"""Judges a response by its status, its headers and its first bytes, before anything parses its body."""

import re
from dataclasses import dataclass

from crawler import limits
from crawler.archive.snapshots import body_key
from crawler.html.file_names import name_in_header
from crawler.html.sniff import WEB_PAGES
from crawler.model.entries import ATTACHMENT
from crawler.model.visits import Outcome
from crawler.net.bodies import kind_of_body, too_large
from crawler.net.messages import Response, Terms
from crawler.net.redirects import location_of
from crawler.parser.reading import Download
from crawler.policy.walls import challenge_header
from crawler.runs.attempt import Attempt, Reply, Result
from crawler.util.redact import one_line

_NOT_KEPT = re.compile(
    r"cookie|token|auth|sess|secret|api-?key|[cx]srf|jwt"
    r"|^(?:connection|keep-alive|transfer-encoding|content-encoding|content-length|content-md5|trailer)$",
    re.I,
)
_LONGEST_HEADER = 8192


@dataclass(frozen=True)
class Fresh:
    """A body that the crawl has not read before."""

    attempt: Attempt
    download: Download
    warnings: tuple[str, ...] = ()


def validators_to_send(attempt: Attempt) -> dict[str, str]:
    earlier = attempt.earlier
    if not (earlier and _may_repeat(attempt) and attempt.entry.request.get("method", "GET") == "GET"):
        return {}
    known = {"If-None-Match": earlier.etag, "If-Modified-Since": earlier.last_modified}
    return {name: value for name, value in known.items() if value}


def _may_repeat(attempt: Attempt) -> bool:
    """The last answer stands only if it was read by the same rules, and no script drew it."""
    earlier, run = attempt.earlier, attempt.run
    return bool(
        attempt.is_conditional
        and earlier
        and earlier.answer != Outcome.FAILED
        and run.rules_for(attempt.entry)[1] in (earlier.reading or "")
        and run.options.for_host(attempt.entry.host).render != "always"
    )


def judge(attempt: Attempt, response: Response, terms: Terms, sent_validators: bool) -> Fresh | Result:
    if attempt.run.options.for_host(attempt.entry.host).detect_walls and (
        name := challenge_header(response.header)
    ):
        return attempt.knowing(Reply(response.status)).blocked(
            "wall", f"a firewall's {name} header marks it as a challenge"
        )
    if not response.is_ok:
        attempt = attempt.knowing(Reply(response.status))
        if response.is_redirect:
            return attempt.redirected(location_of(response))
        return (
            attempt.repeated()
            if response.status == 304 and sent_validators
            else attempt.failed(response.fault)
        )
    content_type = response.header("Content-Type")
    name = name_in_header(response.header("Content-Disposition"))
    media_type, is_wanted, max_bytes = kind_of_body(
        content_type, response.body, terms, attempt.entry.url, name
    )
    if not is_wanted:
        size = response.header("Content-Length")
        detail = f"it is {media_type}{f' of {size} bytes' if size else ''}, which content_types leaves out"
        return attempt.knowing(Reply(response.status, media_type)).answered(
            Outcome.FILE, detail=one_line(detail)
        )
    if len(response.body) > max_bytes:
        return attempt.failed(too_large(max_bytes, is_file=max_bytes == terms.file_bytes).fault)
    download = Download(
        attempt.entry.url,
        response.body,
        content_type,
        media_type or "text/html",
        tuple(response.header_values("X-Robots-Tag")),
        response.header("Refresh"),
        response.header("Set-Cookie") is not None and not attempt.entry.via,
        spool=response.spool,
        name=name,
        headers=_kept_headers(response),
        is_attachment=attempt.entry.type == ATTACHMENT and media_type not in WEB_PAGES,
    )
    etag, last_modified = (_sendable(response.header(name)) for name in ("ETag", "Last-Modified"))
    attempt = attempt.knowing(
        Reply(response.status, media_type or None, etag, last_modified, body_key(download))
    )
    if attempt.earlier and attempt.earlier.body == attempt.reply.body and _may_repeat(attempt):
        return attempt.repeated()
    return Fresh(attempt, download, response.warnings)


def _kept_headers(response: Response) -> str:
    """Without those that may hold a secret, and those of the transfer, which the stored body no longer fits."""
    lines = (f"{name}: {value}" for name, value in response.headers if not _NOT_KEPT.search(name))
    return "\n".join(line for line in lines if len(line) <= _LONGEST_HEADER)[: limits.HEADER_BYTES]


def _sendable(validator: str | None) -> str | None:
    return validator if validator and validator.isascii() and validator.isprintable() else None
