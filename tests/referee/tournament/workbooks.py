"""The smallest .xlsx and .ods files that hold given rows, by sheet."""

import io
import zipfile
from xml.sax.saxutils import escape

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/package/2006/relationships"
OASIS = "urn:oasis:names:tc:opendocument:xmlns"


def _zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def xlsx(book, stray=None):
    def cell(place, value):
        if isinstance(value, int):
            return f'<c r="{place}"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""

    def relations(*targets):
        each = (
            f'<Relationship Id="r{n}" Type="{OFFICE}/{k}" Target="{t}"/>' for n, (k, t) in enumerate(targets)
        )
        return f'<Relationships xmlns="{RELATIONS}">{"".join(each)}</Relationships>'

    names = "".join(f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"/>' for n, name in enumerate(book))
    parts = {
        "_rels/.rels": relations(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{SHEETS}" xmlns:r="{OFFICE}">'
        f"<sheets>{names}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": relations(
            *(("worksheet", f"worksheets/{n}.xml") for n in range(len(book)))
        ),
    }
    for n, rows in enumerate(book.values()):
        cells = [
            "".join(cell(f"{'ABCDEF'[x]}{y}", v) for x, v in enumerate(row)) for y, row in enumerate(rows, 1)
        ]
        data = "".join(f"<row>{row}</row>" for row in (*cells, cell(stray, 1) if stray else ""))
        parts[f"xl/worksheets/{n}.xml"] = (
            f'<worksheet xmlns="{SHEETS}"><sheetData>{data}</sheetData></worksheet>'
        )
    return _zipped(parts)


def ods(book):
    def cell(value):
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    def sheet(name, rows):
        lines = "".join(
            f"<table:table-row>{''.join(map(cell, row or ['']))}</table:table-row>" for row in rows
        )
        return f'<table:table table:name="{name}">{lines}</table:table>'

    spaces = " ".join(f'xmlns:{name}="{OASIS}:{name}:1.0"' for name in ("office", "table", "text"))
    body = f"<office:spreadsheet>{''.join(sheet(*each) for each in book.items())}</office:spreadsheet>"
    return _zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{OASIS}:manifest:1.0"/>',
            "content.xml": f"<office:document-content {spaces}><office:body>{body}</office:body>"
            "</office:document-content>",
        }
    )
