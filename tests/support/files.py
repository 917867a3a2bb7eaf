"""Office files and zips, made for tests."""

import tempfile
import zipfile
from io import BytesIO
from pathlib import Path

import docx
import office_oxide


def word(*paragraphs):
    document, file = docx.Document(), BytesIO()
    for text in paragraphs:
        document.add_paragraph(text)
    document.save(file)
    return file.getvalue()


def excel(rows, name="清单"):
    writer = office_oxide.XlsxWriter()
    sheet = writer.add_sheet(name)
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            writer.set_cell(sheet, number, column, value)
    return writer.to_bytes()


def slides(markdown):
    with tempfile.TemporaryDirectory() as folder:
        office_oxide.create_from_markdown(markdown, "pptx", path := Path(folder, "slides.pptx"))
        return path.read_bytes()


class _Member(zipfile.ZipInfo):
    """Its name is written as Windows in China writes it."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("gbk"), self.flag_bits


def zipped(members, method=zipfile.ZIP_STORED):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(_Member(name), content, method)
    return file.getvalue()
