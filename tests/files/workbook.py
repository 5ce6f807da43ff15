"""Workbooks for tests."""

from io import BytesIO

import xlsxwriter


def workbook(sheets, change=lambda sheet: None):
    """An xlsx file of these rows by sheet name. `change` may edit the first sheet."""
    stream = BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        change(book.worksheets()[0])
    return stream.getvalue()
