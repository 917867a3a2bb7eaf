"""What is particular to a file on its way: which bodies are wanted, and what becomes of a wrong guess."""

from dataclasses import replace

from crawler.frontier.values import Lease
from crawler.html.sniff import DOCUMENTS, WEB_PAGES
from crawler.model.entries import ATTACHMENT
from crawler.model.visits import Outcome
from crawler.net.messages import Terms
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt, Visited
from crawler.store.base import Row

_SPOOL_BYTES = 2**20


def terms_for_file(attempt: Attempt, terms: Terms, needs_bodies: bool) -> Terms:
    """An attachment of any kind is downloaded, unless the user has named the kinds.

    With `needs_bodies`, a spider or Scrapy's cache is given every file that is no larger than a page may be.
    """
    options = attempt.run.options
    spool_bytes = terms.max_bytes if needs_bodies else _SPOOL_BYTES
    terms = replace(terms, file_bytes=int(options.max_file_mb * 2**20), spool_bytes=spool_bytes)
    if attempt.entry.type != ATTACHMENT:
        return terms
    if not options.content_types:
        return replace(terms, content_types=("*",))
    return replace(terms, content_types=(*(terms.content_types or DOCUMENTS), *["image/*"] * options.images))


def as_plain_link(attempt: Attempt) -> Attempt | Visited:
    """The guess at an attachment was wrong, so the rules for links hold after all."""
    entry = attempt.entry
    had_a_file = (
        attempt.earlier and attempt.earlier.type == ATTACHMENT and attempt.earlier.answer == Outcome.STORED
    )
    if had_a_file:
        return attempt.owed("not_a_file", "a web page came in place of the file, which is kept as it was")
    if reason := attempt.run.scope.refusal(
        entry.url, entry.depth, by_follow=not entry.via, source=entry.source
    ):
        return attempt.unanswered(Outcome.SKIPPED, reason, "it looked like an attachment, and is a web page")
    return replace(attempt, lease=replace(attempt.lease, entry=entry.but(type="link")))


def with_known_kind(run: ActiveRun, lease: Lease, page: Row) -> Lease:
    """What looks like an attachment, and has been stored as a web page, is a plain link from the start."""
    entry = lease.entry
    if entry.type != ATTACHMENT or page.get("content_type") not in WEB_PAGES:
        return lease
    is_refused = run.scope.refusal(entry.url, entry.depth, by_follow=not entry.via, source=entry.source)
    return lease if is_refused else replace(lease, entry=entry.but(type="link"))
