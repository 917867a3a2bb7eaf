"""`crawler template`: write, try and keep a crawl's templates."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawler.cli.shared import AsJson, CrawlName, open_backends, print_json
from crawler.errors import BadInputError, PageError
from crawler.util.redact import one_line, without_secrets

if TYPE_CHECKING:
    from crawler.html.page import Page

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Take fields and records from a site's pages."
)

Name = Annotated[str, typer.Argument(metavar="NAME")]
Save = Annotated[bool, typer.Option("--save", help="Also store it with the crawl.")]
_URL = re.compile(r"https?://", re.IGNORECASE)


def _tell(text: str) -> None:
    print(one_line(text, 1000), file=sys.stderr)


def _print_toml(text: str) -> None:
    """As bytes, since TOML is UTF-8 whatever the terminal's locale."""
    typer.echo(text.encode(), nl=False)


def _tell_saved(crawl: str, names: list[str]) -> None:
    _tell(
        f"Saved with the crawl '{crawl}': {', '.join(names)}. "
        "Pages already stored get the values in the next run, or from `crawler reprocess`."
    )


def _page(source: str, url: str | None = None) -> "Page":
    from crawler import limits
    from crawler.api.fetching.clients import download
    from crawler.api.fetching.transfer import Request
    from crawler.html.page import Page
    from crawler.inputs.files import read_body

    if _URL.match(source):
        response = download(Request(source, limits.TIMEOUT_SECONDS, None), None)
        return Page(response.body(), response.url, response.content_type)
    try:
        return Page(read_body(Path(source)), url)
    except PageError as error:
        raise BadInputError(f"cannot read {one_line(without_secrets(source))}: {error}") from None


@app.command()
def learn(
    examples: Annotated[
        list[str],
        typer.Argument(
            metavar="PAGE FIELD=VALUE... [PAGE FIELD=VALUE...]...",
            help="URLs or files, each followed by its values. FIELD= says that the page lacks the field.",
        ),
    ],
    name: Annotated[str, typer.Option(help="The template's name.")] = "learnt",
    url: Annotated[str | None, typer.Option(metavar="REGEX", help="The pages it is for.")] = None,
    save: Save = False,
    crawl: CrawlName = "default",
) -> None:
    """Print a template that finds the given values on the given pages."""
    from crawler.api.templates import save_templates
    from crawler.templates import Template

    pages: list[tuple[str, dict[str, list[str]]]] = []
    for word in examples:
        field, equals, value = word.partition("=")
        if _URL.match(word) or not equals or os.path.isfile(word):
            pages.append((word, {}))
        elif not pages or not field.strip():
            raise BadInputError(f"'{one_line(word, 60)}' must be a page, or FIELD=VALUE after a page")
        else:
            pages[-1][1].setdefault(field.strip(), []).append(value)
    template = Template.learn([(_page(source), values) for source, values in pages], name=name, url=url)
    _print_toml(template.to_toml())
    for warning in template.warnings:
        _tell(f"Warning: {warning}")
    if save:
        with open_backends() as backends:
            save_templates(backends, crawl, template.to_toml())
        _tell_saved(crawl, [name])


@app.command()
def induce(crawl: CrawlName = "default", save: Save = False, as_json: AsJson = False) -> None:
    """Print a template for each group of like pages that the crawl has stored."""
    from crawler.api.templates import induce_templates
    from crawler.templates import Template
    from crawler.templates.writing import write_blocks

    with open_backends() as backends:
        groups = induce_templates(backends, crawl, save=save)
    if as_json:
        print_json(groups)
        return
    _print_toml(write_blocks(Template.from_toml(group["toml"]) for group in groups if group["toml"]))
    for group in groups:
        kept = "; not saved, since a template of yours has this name" if save and not group["saved"] else ""
        state = f"a template{kept}" if group["toml"] else f"incomplete: {group['reason']}"
        _tell(f"{group['name']} ({group['url']}), {group['pages']} stored: {state}")
    if not groups:
        _tell(f"The crawl '{crawl}' has stored no web page.")
    if names := [group["name"] for group in groups if group["saved"]]:
        _tell_saved(crawl, names)


@app.command("test")
def try_(
    template: Annotated[
        str,
        typer.Argument(metavar="TEMPLATE", help="A template or config file, or a stored template's name."),
    ],
    pages: Annotated[
        list[str] | None,
        typer.Argument(metavar="[URL_OR_FILE]...", help="Without any, ten stored pages that it matches."),
    ] = None,
    url: Annotated[str | None, typer.Option(help="The URL that the files came from.")] = None,
    crawl: CrawlName = "default",
) -> None:
    """Print what a template takes from each page, as one JSON object a line. Nothing is stored."""
    from crawler.api.templates import apply_template, get_template, try_on
    from crawler.inputs.templates import template_texts
    from crawler.templates import TemplateSet
    from crawler.templates.loading import load
    from crawler.templates.writing import write_blocks

    with open_backends() as backends:
        if os.path.isfile(template) or template.lower().endswith(".toml"):
            templates = TemplateSet(one for text in template_texts(Path(template)) for one in load(*text))
        else:
            templates = TemplateSet.from_toml(get_template(backends, crawl, template)["toml"])
        for page in pages or ():
            print_json(try_on(templates, _page(page, url)))
        if not pages:
            results = apply_template(backends, crawl, write_blocks(templates))
            if not results:
                raise BadInputError(f"the template matches no page that the crawl '{crawl}' has stored")
            for result in results:
                print_json(result)


@app.command("list")
def list_(crawl: CrawlName = "default", as_json: AsJson = False) -> None:
    """List the crawl's templates, in the order in which they are tried."""
    from crawler.api.templates import list_templates

    with open_backends() as backends:
        templates = list_templates(backends, crawl)
    if as_json:
        print_json(templates)
    elif not templates:
        _tell(f"The crawl '{crawl}' has no templates.")
    else:
        print("\n".join(map(_line, templates)))


def _line(template: dict[str, Any]) -> str:
    fields = [*template["fields"], *(f"records.{name}" for name in template["record_fields"])]
    fields += ["its list"] if "[list]" in template.get("toml", "") else []
    place = " ".join(filter(None, (template["site"], template["url"]))) or "every page"
    return one_line(
        f"{template['name']} ({template['source']}) for {place}: {', '.join(fields) or 'no fields'}", 500
    )


@app.command()
def add(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")], crawl: CrawlName = "default"
) -> None:
    """Store the templates in TOML files with the crawl, in place of any with the same names."""
    from crawler.api.templates import save_templates
    from crawler.inputs.templates import template_texts
    from crawler.templates import TemplateSet
    from crawler.templates.loading import load

    texts = [text for file in files for text in template_texts(file)]
    # All are checked before any is saved.
    if not TemplateSet(template for text in texts for template in load(*text)):
        raise BadInputError("the files hold no template")
    with open_backends() as backends:
        _tell_saved(
            crawl, [saved["name"] for text in texts for saved in save_templates(backends, crawl, *text)]
        )


@app.command()
def edit(name: Name, crawl: CrawlName = "default") -> None:
    """Open a stored template in $VISUAL or $EDITOR, and store the result."""
    import shlex
    import subprocess
    import tempfile

    from crawler.api.templates import get_template, remove_template, save_templates
    from crawler.inputs.files import read_text

    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with open_backends() as backends:
        before = get_template(backends, crawl, name)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".toml", delete=False) as file:
            file.write(before["toml"])
        try:
            subprocess.run([*shlex.split(editor), file.name], check=True)
            text = read_text(Path(file.name), "template file")
            saved = [] if text == before["toml"] else save_templates(backends, crawl, text, name)
        except (OSError, ValueError, subprocess.CalledProcessError, BadInputError) as error:
            cause = error if isinstance(error, BadInputError) else f"the editor '{editor}' failed"
            raise BadInputError(f"{cause}; nothing was stored, and your text is in {file.name}") from None
        os.unlink(file.name)
        names = [template["name"] for template in saved]
        if names and name not in names:
            remove_template(backends, crawl, name)
    if not names:
        _tell("Nothing was changed.")
        return
    _tell_saved(crawl, names)
    if before["source"] == "config":
        _tell("It came from a config file, which replaces it when it is next used: change it there too.")


@app.command()
def export(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Without any, all.")] = None,
    crawl: CrawlName = "default",
) -> None:
    """Print stored templates as TOML, for `template add` or a config file."""
    from crawler.api.templates import get_template, list_templates
    from crawler.templates import Template
    from crawler.templates.writing import write_blocks

    with open_backends() as backends:
        found = [get_template(backends, crawl, name) for name in names or ()] or list_templates(
            backends, crawl
        )
    if not found:
        raise BadInputError(f"the crawl '{crawl}' has no templates")
    texts = [template["toml"] for template in found]
    _print_toml(texts[0] if len(names or ()) == 1 else write_blocks(map(Template.from_toml, texts)))


@app.command()
def remove(name: Name, crawl: CrawlName = "default") -> None:
    """Remove a stored template. Records keep its values until their pages are read again."""
    from crawler.api.templates import remove_template

    with open_backends() as backends:
        remove_template(backends, crawl, name)
    _tell(f"Removed the template '{name}'.")
