"""Makes the files that the tests read, with the toolkit's libraries. The argument names the function to call."""

import email.message
import io
import sys


def documents():
    import docx
    import odfdo
    import openpyxl

    report = docx.Document()
    report.add_heading("Travel policy", 0)
    report.add_heading("Trains", 2)
    report.add_paragraph("Book second_class, ").add_run("früh").bold = True
    report.add_paragraph("Keep the receipt", "List Bullet")
    grid = report.add_table(3, 2)
    for cell, value in zip(grid._cells, ["Team", "Limit", "Sales", "80", "", "90"]):
        cell.text = value
    grid.cell(1, 0).merge(grid.cell(2, 0))
    report.sections[0].footer.paragraphs[0].text = "Confidential"
    report.save("policy.docx")

    book = openpyxl.Workbook()
    for number in range(1, 31):
        book.active.append([number, f"=A{number}*2"])
    book.save("formulas.xlsx")

    sheets = odfdo.Document("spreadsheet")
    sheets.body.clear()
    stock = odfdo.Table("Stock")
    stock.set_values([["Item", None, "Count"], ["Tea, green", None, 7]])
    stock.append_row(odfdo.Row(width=1, repeated=2))
    stock.append_row(odfdo.Row(width=1, repeated=1))
    stock.set_value("A5", "End")
    stock.append_row(odfdo.Row(width=1, repeated=1_000_000))
    sheets.body.append(stock)
    sheets.save("stock.ods")

    slides = odfdo.Document("presentation")
    slides.body.clear()
    slide = odfdo.DrawPage("first")
    slide.append(odfdo.Frame.text_frame("Sales rose"))
    slides.body.append(slide)
    slides.save("sales.odp")


def page(words):
    from PIL import Image, ImageDraw, ImageFont

    picture = Image.new("L", (1700, 800), "white")
    lines = f"{words}\nPlease pay the whole amount within thirty days.\nThank you for your order, and for your trust."
    ImageDraw.Draw(picture).multiline_text((100, 100), lines, font=ImageFont.load_default(48), spacing=40)
    return picture


def scans():
    from PIL import Image

    pages = [page("Invoice 4711"), page("Total 1250.00").rotate(180)]
    pages[0].save("scan.pdf", save_all=True, append_images=pages[1:], resolution=200)
    pages[0].save("scan.tif", save_all=True, append_images=[Image.new("L", (99, 99), "white")])
    # A phone stores the picture as its sensor saw it, and says how to turn it.
    turn = Image.Exif()
    turn[0x0112] = 6
    pages[0].rotate(90, expand=True).save("photo.jpg", exif=turn)
    Image.new("1", (8000, 8000)).save("huge.png")


def mail():
    import docx

    def saved(save):
        content = io.BytesIO()
        save(content)
        return content.getvalue()

    inner = email.message.EmailMessage()
    inner["Subject"] = "Earlier"
    inner.set_content("As agreed in May.")
    message = email.message.EmailMessage()
    message["From"] = "Jürgen <sales@example.com>"
    message["Subject"] = "Größere Bestellung"
    message.set_content("See the other part.")
    message.add_alternative("<style>p{}</style><p>Grüße<script>hidden()</script>", "html", charset="latin-1")
    terms = docx.Document()
    terms.add_heading("Terms")
    scan = saved(lambda content: page("Invoice 4711").save(content, "PDF", resolution=200))
    message.add_attachment(scan, "application", "pdf", filename="scan.pdf")
    message.add_attachment(saved(terms.save), "application", "octet-stream", filename="terms.docx")
    message.add_attachment("Мир;3", "csv", charset="koi8-r", filename="Übersicht.csv")
    message.add_attachment(b"\x7fELF\x00", "application", "octet-stream", filename="program")
    message.add_attachment(inner)
    with open("order.eml", "wb") as file:
        file.write(message.as_bytes())


globals()[sys.argv[1]]()
