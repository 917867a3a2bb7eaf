"""Which of MongoDB's refusals end a worker, and which it waits out."""

from crawler.store.mongo import _remedy

ILLEGAL_OPERATION = 20


def test_a_report_of_no_retryable_writes_is_waited_out():
    assert _remedy(ILLEGAL_OPERATION, "This MongoDB deployment does not support retryable writes.") is None
    assert _remedy(ILLEGAL_OPERATION, "another illegal operation")
