"""Prints the values, a formula and the charts of the workbook on stdin, with a library that did not write it."""

import io
import sys

import openpyxl

file = io.BytesIO(sys.stdin.buffer.read())
for row in openpyxl.load_workbook(file, data_only=True).active.values:
    print(*row, sep="|")
sheet = openpyxl.load_workbook(file).active
print("D3 is", sheet["D3"].value)
for chart in sheet._charts:
    print(type(chart).__name__, "of", chart.series[0].val.numRef.f)
