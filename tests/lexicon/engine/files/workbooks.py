import io

import xlsxwriter


def workbook(**sheets):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"default_date_format": "d-mmm"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
    return output.getvalue()
