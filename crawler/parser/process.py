"""A parser process: reads pickled calls from standard input, and answers on standard output until it closes."""

import contextlib
import gc
import os
import pickle
import sys

from crawler.errors import CrawlerError

MEMORY_BYTES = 2 * 2**30


def main() -> None:
    calls, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    # Whatever a parser prints must not land among the answers.
    os.dup2(2, 1)
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    import crawler.extraction
    import crawler.parser.reading  # noqa: F401

    gc.freeze()
    # A page makes thousands of short-lived tuples, which are freed without the collector.
    gc.set_threshold(50_000)
    answer: object = "ready"
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
            function, arguments = pickle.load(calls)
            try:
                answer = function(*arguments)
            except Exception as error:
                answer = CrawlerError(repr(error))
    os._exit(0)


if __name__ == "__main__":
    main()
