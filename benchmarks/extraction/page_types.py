"""Page types for the pagination set, which has many list pages. Model-labelled from URLs and titles."""

_LABELS = {
    "forum": "a-12 a-13 a-42 a-59 a-228 a-231 a-240 a-325 t-76",
    "article": "a-119 a-124 a-273 a-288 a-292 t-75 t-87 t-95 e-21 e-33 mko-102 mde-165",
    "navigation": "a-10 a-65 a-76 a-114 a-115 a-146 a-173 a-174 a-189 a-190 a-196 a-200 t-28 t-40 t-44 t-50 "
    "t-67 t-85 t-86 t-93 t-94 e-32 mko-100 mko-101 mko-104 mko-105 mde-164 mru-95",
    None: "a-53 a-236 a-237 a-238 e-52",
}
_TYPES = {page: page_type for page_type, pages in _LABELS.items() for page in pages.split()}


def type_of_paged(gold: dict) -> str | None:
    """A page that has a pager and is not named above is a list."""
    return _TYPES.get(gold["id"], None if gold["kind"] == "none" else "navigation")
