"""Read made-up files the way the importer does."""

import io
import json
import re
import zipfile
from xml.sax.saxutils import escape

from corpus.readers import Columns, Row, open_parts


def knowing(*labels):
    def fold(spelling):
        return re.sub(r"[\s_+]|(?<=\w)-|\.0$", "", spelling.casefold())

    return lambda spelling: fold(spelling) in set(map(fold, labels))


def parts(content, name="comments.csv", labels=("hope", "hate", "none"), **columns):
    content = content.encode() if isinstance(content, str) else content
    return list(open_parts(io.BytesIO(content), name, Columns(**columns), knowing(*labels)))


def part(*args, **options):
    (only,) = parts(*args, **options)
    return only


def read(*args, **options):
    return list(part(*args, **options).rows())


def pick(results, *fields):
    """Some fields of each row, and anything that is not a row as it is."""

    def of(row):
        values = tuple(getattr(row, field) for field in fields)
        return values if len(fields) > 1 else values[0]

    return [of(each) if isinstance(each, Row) else each for each in results]


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(**sheets):
    """The least that is an XLSX file. A sheet is a list of rows, or its cells as XML."""

    def cell(value, place):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'

    def row(values, line):
        cells = "".join(cell(value, f"{chr(65 + index)}{line}") for index, value in enumerate(values))
        return f'<row r="{line}">{cells}</row>'

    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    links = "".join(
        f'<Relationship Id="{name}" Type="{schema}/worksheet" Target="worksheets/{name}.xml"/>' for name in sheets
    )
    members = {
        "_rels/.rels": f'<Relationships><Relationship Id="a" Type="{schema}/officeDocument" Target="xl/workbook.xml"/>'
        "</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{schema}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for name, rows in sheets.items():
        data = rows if isinstance(rows, str) else "".join(row(values, line) for line, values in enumerate(rows, 1))
        members[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
    return zipped(members)
