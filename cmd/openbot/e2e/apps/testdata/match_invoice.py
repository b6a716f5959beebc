"""What the coworker runs in its shell: it compares billed.csv with ledger.csv, and makes match.xlsx."""

import pandas
import xlsxwriter

ledger = pandas.read_csv("ledger.csv", usecols=[0, 2], names=["Number", "Ledger"], header=0)
match = ledger.merge(pandas.read_csv("billed.csv"), how="right")
with xlsxwriter.Workbook("match.xlsx") as book:
    sheet = book.add_worksheet("Match")
    sheet.write_row(0, 0, [*match.columns, "Difference"])
    for number, row in enumerate(match.itertuples(index=False), 2):
        sheet.write_row(f"A{number}", row)
        sheet.write_formula(f"D{number}", f"=C{number}-B{number}", None, row.Billed - row.Ledger)
    chart = book.add_chart({"type": "column"})
    chart.add_series({"categories": ["Match", 1, 0, len(match), 0], "values": ["Match", 1, 3, len(match), 3]})
    sheet.insert_chart("F2", chart)
