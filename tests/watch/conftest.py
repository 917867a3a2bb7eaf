from tests.support.commands import one_parser  # noqa: F401
