"""Whether a page is an article, a forum thread, a list of other pages, or mainly pictures and players."""

import re
from collections.abc import Collection

from crawler.extraction.body.blocks import Block
from crawler.extraction.body.selection import FORUM, Selection

# Below one half, since a list that passes for an article does more harm than the reverse.
_NAVIGATION = 0.35
_LINKED = 0.6  # of the text of a list
_FEWEST_LINKS = 5
_CAPTION = 600  # letters that a player may have beside it on a multimedia page
_GALLERY = 4
_PLAYER = re.compile(
    r"video|player|youtu|vimeo|dailymotion|bilibili|youku|v\.qq\.|soundcloud|spotify|podcast"
)


def type_by_text(selection: Selection) -> str:
    if selection.is_list:
        return "navigation"
    features, kinds = selection.features, selection.kinds
    # On a bare page the plain text is kept, but it may only introduce the links.
    own = ~selection.boilerplate & ~selection.barred if selection.is_small else selection.kept
    if not own.any():
        own = ~selection.barred
    linked = (features.size * features.link * own).sum()
    is_thread = kinds["forum"] > max(FORUM, kinds["navigation"]) and not selection.has_no_replies()
    links = (own & (features.link > 0.3)).sum()
    if linked > _LINKED * (features.size * own).sum() and (
        links >= _FEWEST_LINKS or features.link[own].min() > 0.9
    ):
        return "forum" if is_thread and not selection.is_small else "navigation"
    if selection.is_small and own.sum() < _FEWEST_LINKS:
        return "article"  # too little for the model to go by
    if is_thread:
        return "forum"
    if selection.is_small and not linked:
        return "article"  # it lists no other page
    return "navigation" if kinds["navigation"] > _NAVIGATION else "article"


def is_link_list(blocks: Collection[Block]) -> bool:
    """For pages that the model has not read."""
    return sum(block.linked for block in blocks) > _LINKED * sum(len(block.text) for block in blocks)


def is_multimedia(text: str, media: Collection[dict[str, str]]) -> bool:
    """Whether the text is no more than captions for a player or a gallery."""
    length = len(text[:10_000].encode(errors="replace"))  # bytes weigh an ideograph as three letters
    images = sum(found["type"] == "image" for found in media)
    plays = any(
        found["type"] in ("video", "audio") or (found["type"] == "embed" and _PLAYER.search(found["url"]))
        for found in media
    )
    return (plays and length < _CAPTION) or (images >= _GALLERY and length < min(120 * images, 3000))
