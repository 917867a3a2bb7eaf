"""Why an answer is not believed at once."""

from typing import Literal, NamedTuple


class Suspicion(NamedTuple):
    kind: Literal["text", "empty", "gone", "redirect", "arrival"]
    """An `arrival` is a new page at the end of a suspect redirect."""
    signatures: tuple[str, ...] = ()
    """What the other pages behind the same wall would have too."""
    old: str = ""
    """Tells what the page was before. Pages that were alike are no evidence by being alike again."""
