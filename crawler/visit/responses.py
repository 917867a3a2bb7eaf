"""Judges a response by its status and headers, before anything parses its body."""

from scrapy.http import Response

from crawler.archive.snapshots import body_key
from crawler.html.sniff import declared_type
from crawler.model.visits import Outcome
from crawler.parser.reading import Download
from crawler.policy.pacing import after_request
from crawler.policy.retries import fault_of_status
from crawler.util.redact import one_line
from crawler.visit.fetch import FETCH, Fetch
from crawler.visit.jobs import Job
from crawler.visit.requests import header, header_values, is_redirect, location_of

_CARRIED_COOKIES = 50


def receive(response: Response) -> Job | None:
    """The job, if it has a page for the pipelines. The commit notes an unchanged one without them."""
    fetch: Fetch = response.meta[FETCH]
    fetcher, job, terms, status = fetch.fetcher, fetch.job, fetch.terms, response.status
    assert terms is not None
    job.notes |= {"status": status, "content_type": terms.media_type or None}
    cookies = fetcher.requests.take_cookies(job.entry.url, response)
    job.cookies = [*job.entry.cookies, *cookies][-_CARRIED_COOKIES:]
    fetcher.logins.received(job)
    not_modified = status == 304 and fetch.asked_if_modified
    if not (200 <= status < 300 or not_modified or is_redirect(response)):
        fault = fault_of_status(status, header(response, "Retry-After"), header(response, "Date"))
        fetcher.fail(fetch, fault, terms.latency)
        return None
    fetch.turn.end(after_request(job.lease.host, fetch.crawl_delay, terms.latency or 0.0, None))
    if is_redirect(response):
        job.redirect(location_of(response, job.entry.url))
        return None
    if terms.unread:
        size = header(response, "Content-Length")
        detail = (
            f"it is {terms.media_type}{f' of {size} bytes' if size else ''}, which content_types leaves out"
        )
        job.answer(Outcome.FILE, detail=one_line(detail))
        return None
    if not not_modified:
        download = _download_of(job, response, terms.media_type, has_cookies=bool(cookies))
        job.notes |= _validators(response) | {"body": body_key(download)}
        if not (job.conditional and job.earlier and job.earlier.body == job.notes["body"]):
            job.download = download
            return job
    return job if job.repeat_answer().outcome == Outcome.STORED and fetcher.items_are_watched else None


def _download_of(job: Job, response: Response, media_type: str, has_cookies: bool) -> Download:
    content_type = header(response, "Content-Type")
    return Download(
        job.entry.url,
        response.body,
        content_type,
        media_type or declared_type(content_type) or "text/html",
        tuple(header_values(response, "X-Robots-Tag")),
        header(response, "Refresh"),
        has_cookies and not job.entry.via,
    )


def _validators(response: Response) -> dict[str, str]:
    """Only those that can be sent back as they came."""
    found = {"etag": header(response, "ETag"), "last_modified": header(response, "Last-Modified")}
    return {name: value for name, value in found.items() if value and value.isascii() and value.isprintable()}
