"""Gives each kind of file to its reader. No reader runs a macro or follows a reference to the outside."""

from crawler.errors import PageError
from crawler.extraction.files import office, saved_text
from crawler.extraction.files.docx import parse_docx
from crawler.extraction.files.pdf import parse_pdf
from crawler.extraction.files.xml_documents import parse_open_document
from crawler.extraction.files.zips import parse_zip
from crawler.extraction.kinds import COMPOUND, UNTOLD
from crawler.html.page import Page
from crawler.model.document import Document


def read_file(page: Page, data: bytes, kind: str) -> Document:
    """Raises PageError, whatever the reader makes of a broken file."""
    name = "office" if kind == UNTOLD else kind.upper()
    try:
        return _read(page, data, kind)
    except (PageError, KeyboardInterrupt, SystemExit):
        raise
    except ImportError as error:
        raise PageError(
            f"reading {name} files needs the module {error.name}: install Siftnet again"
        ) from None
    except MemoryError:
        raise PageError(f"the {name} file cannot be read: it needs more memory than a parser has") from None
    except BaseException:  # Each library has its own errors, and a panic in Rust is no Exception.
        cause = (
            "needs a password"
            if "EncryptedPackage".encode("utf-16-le") in data
            else "is damaged or of another kind"
        )
        raise PageError(f"the {name} file cannot be read: it {cause}") from None


def _read(page: Page, data: bytes, kind: str) -> Document:
    match kind:
        case "pdf":
            return parse_pdf(data)
        case "zip":
            return parse_zip(data)
        case "rtf":
            return saved_text.parse_rtf(data)
        case "csv":
            return saved_text.parse_csv(page)
        case "odt" | "ods" | "odp":
            return parse_open_document(data, kind)
        case "doc" | "xls" if not data.startswith((COMPOUND, b"PK")):
            return saved_text.parse_saved_text(page, kind)
        case "docx":
            try:
                return parse_docx(data)
            except (KeyError, ValueError):
                pass  # python-docx takes no template, no file with macros and none in the strict format.
    return office.parse_office(data, kind)
