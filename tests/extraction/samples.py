"""Pages and files written for these tests."""

from io import BytesIO

import docx

ENGLISH = (
    "The harbour reopened on Monday after engineers finished repairing the lock gates. "
    "Fishing boats had waited outside the harbour for three weeks, and the lock keeper expects a queue. "
    "The council says that the new gates should last for fifty years."
)
CHINESE = (
    "港口的船闸经过三个星期的维修，本周重新开放。渔船陆续返回港口，船闸管理员预计未来几天会出现排队。"
    "市政部门表示，新的闸门可以使用五十年，港口的运输能力也将明显提高。"
)
TRADITIONAL = (
    "港口的船閘經過三個星期的維修，本週重新開放。漁船陸續返回港口，船閘管理員預計未來幾天會出現排隊。"
    "市政部門表示，新的閘門可以使用五十年，港口的運輸能力也將明顯提高。"
)


def article(head="", top="<h1>Harbour reopens</h1>", text=ENGLISH, bottom="", lang=""):
    return (
        f'<!doctype html><html lang="{lang}"><head>{head}</head>'
        f"<body><article>{top}<p>{text}</p></article>{bottom}</body></html>"
    )


def pdf(*pages, info=""):
    """A PDF with one list of lines for each page."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< {info} >>",
    ]
    for lines in pages:
        stream = "BT /F1 10 Tf 14 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /F1 3 0 R >> >> >>"
        )
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    file, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 4 0 R >>\nstartxref\n{len(file)}\n%%EOF"
    return f"{file}xref\n0 {size}\n{table}{trailer}".encode()


def word_file():
    word = docx.Document()
    word.core_properties.author = "Ada Byron"
    word.add_heading("Harbour report", 0)
    word.add_paragraph(ENGLISH)
    word.add_heading("Costs", 2)
    word.add_paragraph("Oak <planks>", style="List Bullet")
    word.add_paragraph("Drain the lock", style="List Number")
    table = word.add_table(2, 2)
    for cell, text in zip(table._cells, ("Item", "Price", "Gate", "900"), strict=True):
        cell.text = text
    file = BytesIO()
    word.save(file)
    return file.getvalue()
