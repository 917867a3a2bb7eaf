"""Notes when a page became a duplicate or ceased to be one, which is a change to those who take originals only."""

from crawler.model.records import now
from crawler.store.base import Row


def turn_of(old: Row, duplicate_of: str | None, run: int) -> Row | None:
    """The page's `_turn` once it has this mark. A mark that is taken back within its run leaves no trace."""
    turn: Row | None = old.get("_turn")
    if not old or bool(old.get("duplicate_of")) == bool(duplicate_of) or old.get("_first_run") == run:
        return turn
    if turn and turn["run"] == run:
        earlier: Row | None = turn["earlier"]
        return earlier
    return {"run": run, "at": now(), "earlier": turn and turn | {"earlier": None}}
