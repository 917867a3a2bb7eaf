"""What a page says about itself, and what its text shows."""

from collections.abc import Iterable

from crawler.compiled import prefer_compiled

prefer_compiled(__path__)

from crawler.extraction.body import Body
from crawler.extraction.metadata.author import find_author
from crawler.extraction.metadata.context import find_category, find_lead_image, find_related
from crawler.extraction.metadata.declared import Declared
from crawler.extraction.metadata.gist import drawn_keywords, drawn_summary, own_keywords, own_summary
from crawler.extraction.metadata.language import count_words, find_language
from crawler.extraction.metadata.nearby import lines_after, lines_before
from crawler.extraction.metadata.published import find_dateline, find_published
from crawler.extraction.metadata.title import Site, Title, find_title, is_site_like
from crawler.html.page import Page
from crawler.model.document import Document
from crawler.util.turns import end_stage


class Metadata:
    """The title comes first, since finding the body needs it; the rest needs the body."""

    def __init__(self, page: Page, title: str | None = None) -> None:
        self._page = page
        self.declared = Declared(page)
        self._site = Site(page, self.declared)
        found = find_title(page, self.declared, self._site)
        self.title = Title(title or found.text, found.element)

    def document(self, body: Body) -> Document:
        page, declared, site = self._page, self.declared, self._site
        title = self.title.text or ""
        start = body.first if self.title.element is None else self.title.element
        lines = [] if start is None else lines_after(start) + lines_before(start)
        if body.page_type == "forum" and body.first is not None:
            lines += lines_before(body.first)
        # The dates and names on a list page are those of the pages it lists.
        own_lines = [] if body.page_type == "navigation" else lines
        end_stage()
        lang = find_language(body.text or title, declared.lang)
        region = declared.lang.replace("_", "-") if declared.lang.startswith(lang or "") else lang
        descriptions = declared.meta("og:description", "description", "twitter:description", "dc.description")
        end_stage()
        published = find_published(page, declared, own_lines, region or "", body.fields)
        end_stage()
        return Document(
            canonical=declared.canonical,
            title=self.title.text,
            text=body.text,
            markdown=body.markdown,
            html=body.html,
            author=find_author(page, declared, site, own_lines, body),
            published=published,
            dateline=None if published else find_dateline(own_lines),
            fields=dict(body.fields),
            lang=lang,
            keywords=self._own_keywords(body.text),
            summary=own_summary(descriptions, title, body.text),
            category=find_category(declared, site, title, lines, start),
            page_type=body.page_type,
            extractor=body.extractor,
            lead_image=find_lead_image(page, declared, body.media),
            media=body.media,
            related_links=find_related(page, body.links),
        )

    def _own_keywords(self, text: str) -> list[str]:
        lists: tuple[Iterable[str], ...] = (
            self.declared.meta("keywords"),
            self.declared.meta("news_keywords", "article:tag"),
            self.declared.linked("keywords"),
        )
        for listed in lists:
            found = own_keywords(listed, self.title.text or "", text)
            if found := [name for name in found if not self._site.is_named(name) and not is_site_like(name)]:
                return found
        return []


def describe_text(document: Document) -> None:
    """Fills in whatever the text can tell and the parser left blank."""
    title, text = document.title or "", document.text
    document.lang = document.lang or find_language(text or title)
    document.word_count = document.word_count or count_words(text)
    if text:
        document.keywords = document.keywords or drawn_keywords(title, text, document.lang)
        end_stage()
        document.summary = document.summary or drawn_summary(text)
