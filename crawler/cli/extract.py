"""`crawler extract`: URLs, files and folders to JSON records, with no crawl and no storage."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from crawler import limits
from crawler.errors import BadInputError, CrawlerError, PageError

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_TEXT_SUFFIXES = (".txt", ".text", ".md")
_OFFICE_SUFFIXES = (".doc", ".docx", ".wps", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ods", ".odp", ".rtf")
_SUFFIXES = (*_PAGE_SUFFIXES, *_TEXT_SUFFIXES, ".pdf", *_OFFICE_SUFFIXES)
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)


def extract(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="URL_OR_FILE...", help="URLs, files (also .gz), folders, or - for standard input."
        ),
    ],
    url: Annotated[str | None, typer.Option(help="The URL a file came from, to resolve its links.")] = None,
    extractor: Annotated[str, typer.Option(help="auto or trafilatura.")] = "auto",
    encoding: Annotated[
        str | None, typer.Option(help="Use this charset, whatever the page declares.")
    ] = None,
    parser: Annotated[
        list[str] | None, typer.Option(help="Import path of your own parser. Repeatable.")
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds for each download.")] = limits.TIMEOUT_SECONDS,
    user_agent: Annotated[str | None, typer.Option(help="The User-Agent header.")] = None,
) -> None:
    """Print one JSON record a line for each page, with no crawl and no storage."""
    import json

    from crawler import extraction
    from crawler.api import fetching
    from crawler.api.fetching.transfer import shown
    from crawler.model.urls import resolve

    if url is not None and resolve(url) is None:
        raise BadInputError("--url must be an http or https URL")
    if parser:
        sys.path.append(os.getcwd())
    extraction.check_options(extractor, encoding, parser or ())
    options: dict[str, Any] = {"extractor": extractor, "encoding": encoding, "parsers": parser or ()}
    statuses = set()
    for source in (source for name in inputs for source in _sources(name)):
        try:
            if isinstance(source, CrawlerError):
                raise source
            if isinstance(source, str):
                record = fetching.fetch(source, timeout, user_agent, **options).to_dict()
                del record["id"]
            else:
                record = _file_record(source, url, options)
        except CrawlerError as error:
            typer.echo(f"error: {shown(str(error))}", err=True)
            statuses.add(error.exit_status)
        else:
            # Bytes, so that the output is UTF-8 whatever the terminal's locale.
            typer.echo(json.dumps(record, ensure_ascii=False, default=str).encode("utf-8", "replace"))
    if statuses:
        raise typer.Exit(max(statuses))


def _sources(name: str) -> Iterator[str | Path | CrawlerError]:
    """A URL, a file, the files in a folder, or what is wrong with the name."""
    if _URL.match(name.strip()):
        yield name
    elif os.path.isdir(name):
        problems: list[OSError] = []
        files = sorted(
            Path(folder, file)
            for folder, _, names in os.walk(name, onerror=problems.append)
            for file in names
            if _bare_name(file).endswith(_SUFFIXES) and not file.startswith((".", "~$"))
        )
        yield from files
        yield from (PageError(f"{problem.filename}: {problem.strerror}") for problem in problems)
        if not files and not problems:
            yield BadInputError(f"{name}: the folder has no {', '.join(_SUFFIXES)} files")
    elif name == "-" or os.path.exists(name):
        yield Path(name)
    else:
        yield BadInputError(
            f"{name.rpartition('@')[2]}: no such file or folder, and not an http or https URL"
        )


def _bare_name(name: str) -> str:
    return name.lower().removesuffix(".gz")


def _file_record(path: Path, url: str | None, options: dict[str, Any]) -> dict[str, Any]:
    import mimetypes

    from crawler import extraction
    from crawler.html.file_names import MEDIA_TYPES
    from crawler.inputs.files import read_body

    name = _bare_name(path.name)
    content_type = "text/plain" if name.endswith(_TEXT_SUFFIXES) else None
    if name.endswith(_PAGE_SUFFIXES):
        content_type = "text/html"
    elif name.endswith((".pdf", *_OFFICE_SUFFIXES, ".json", ".csv")):
        content_type = MEDIA_TYPES.get(name.rpartition(".")[2]) or mimetypes.guess_type(name)[0]
    try:
        document = extraction.extract(read_body(path), url, content_type=content_type, **options)
    except PageError as error:
        raise PageError(f"{path}: {error}") from None
    return {"file": str(path), **document.to_dict()}
