"""Prints a PDF that holds only a picture of an invoice, grey and a little askew, as a scanner makes it."""

import io
import sys

from PIL import Image, ImageDraw, ImageFilter, ImageFont

ROWS = [
    ("Hill Farm, collective invoice", "", ""),
    ("Reference", "Goods", "Amount"),
    ("INV-014", "Apples", "198.00"),
    ("INV-089", "Barley", "732.00"),
    ("INV-164", "Cheese", "1248.00"),
    ("INV-199", "Honey", "1439.00"),
]

page = Image.new("L", (2480, 3508), 240)
pen = ImageDraw.Draw(page)
for number, row in enumerate(ROWS):
    for left, cell in zip((250, 900, 1800), row):
        pen.text((left, 400 + 120 * number), cell, fill=30, font=ImageFont.load_default(48))
scan = io.BytesIO()
page.rotate(0.4, Image.Resampling.BICUBIC, fillcolor=240).filter(ImageFilter.GaussianBlur(0.7)).save(
    scan, "PDF", resolution=300
)
sys.stdout.buffer.write(scan.getvalue())
