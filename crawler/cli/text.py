"""`crawler text`: see how a text is cut, and train a lexicon."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from crawler.cli.shared import AsJson, CrawlName, print_json
from crawler.errors import BadInputError

if TYPE_CHECKING:
    from crawler.search.folder import Folder
    from crawler.text.lexicon import Sentence

app = typer.Typer(help="Show a text's words and tags, or train a lexicon.", no_args_is_help=True)


@app.command()
def words(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="The text, or - for standard input.")],
    tags: Annotated[bool, typer.Option("--tags", help="Add parts of speech, and keep punctuation.")] = False,
    grain: Annotated[
        Literal["coarse", "fine", "characters"], typer.Option(help="How finely to cut Chinese.")
    ] = "coarse",
    crawl: CrawlName = "default",
    as_json: AsJson = False,
) -> None:
    """Show the words of each line, as the crawl's dictionary and lexicon cut it."""
    if tags and grain != "coarse":
        raise BadInputError("only coarse words have tags: leave out --grain or --tags")
    analyser = _folder(crawl).analyser()
    try:
        for line in sys.stdin if text == ["-"] else " ".join(text).splitlines():
            tagged = analyser.tag(line) if tags else []
            if as_json and tags:
                print_json({"words": [word for word, _ in tagged], "tags": [tag for _, tag in tagged]})
            elif as_json:
                print_json({"words": analyser.words(line, grain)})
            else:
                print(" ".join(map("/".join, tagged) if tags else analyser.words(line, grain)))
    except UnicodeDecodeError:
        raise BadInputError(f"standard input is not {sys.stdin.encoding} text") from None


@app.command()
def train(
    corpus: Annotated[
        list[Path],
        typer.Argument(metavar="CORPUS...", help="Lines of word/tag pairs, JSON Lines or CoNLL-U; also .gz."),
    ],
    crawl: CrawlName = "default",
) -> None:
    """Train the crawl's lexicon from a tagged corpus. It replaces the built-in dictionary and tags."""
    from crawler.text.lexicon import Lexicon

    folder = _folder(crawl)
    lexicon = Lexicon.train(sentence for path in corpus for sentence in _sentences(path))
    folder.save_lexicon(lexicon)
    seen = sum(sum(tags.values()) for tags in lexicon.words.values())
    print(
        f"Learnt {len(lexicon.words):,} words and {len(lexicon.transitions) - 1} tags from {seen:,} in all."
    )
    print(f"Saved {folder.lexicon}. The next search of '{crawl}' rebuilds its index.")


def _sentences(path: Path) -> Iterator["Sentence"]:
    import gzip
    import zlib

    from crawler.text.corpus import read_corpus

    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            yield from read_corpus(lines)
    except UnicodeDecodeError:
        raise BadInputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (BadInputError, OSError, EOFError, zlib.error) as error:
        raise BadInputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _folder(crawl: str) -> "Folder":
    from crawler.config.options import crawl_name
    from crawler.config.settings import Config
    from crawler.search.folder import Folder

    return Folder(Config.load().data_dir, crawl_name(crawl))
