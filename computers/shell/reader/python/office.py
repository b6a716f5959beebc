"""Reads documents and mail with the library for each format. main.py says how a function here is called."""

import base64
import io
import itertools
import re
import sys
import zipfile

MAX_MAIL = 64 << 20
HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")


def text(content):
    return {"Text": content + "\n"}


def table(rows):
    rows = list(rows)
    if rows:  # Markdown cuts a row that is longer than the first.
        width = max(map(len, rows))
        rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
    lines = ["| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |" for row in rows]
    return text("\n".join(lines) + "\n")


def trimmed(cells):
    while cells and not cells[-1]:
        cells.pop()
    return cells


def markdown(html):
    import bs4
    import markdownify

    page = bs4.BeautifulSoup(html, "lxml")
    for picture in page.find_all("img"):
        picture.replace_with(f"[Picture: {picture['alt']}]" if picture.get("alt") else "[Picture]")
    for grid in page.find_all("table"):
        fill_merged_cells(page, grid)
    converter = markdownify.MarkdownConverter(
        strip=["b", "strong", "i", "em"],
        heading_style="ATX",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return text(converter.convert_soup(page).strip())


def fill_merged_cells(page, grid):
    """Markdown has no cell that spans rows, and without a filler those beside it would slip into its column."""
    covered = {}  # the last row that a column is covered to
    for number, row in enumerate(row for row in grid.find_all("tr") if row.find_parent("table") is grid):
        column = 0
        for cell in row.find_all(["td", "th"], recursive=False):
            while covered.get(column, -1) >= number:
                cell.insert_before(page.new_tag("td"))
                column += 1
            for _ in range(span(cell, "colspan")):
                covered[column] = number + span(cell, "rowspan") - 1
                column += 1


def span(cell, name):
    value = cell.get(name, "")
    return min(int(value), 1000) if value.isdecimal() else 1


def unread_objects(file, kinds):
    names = zipfile.ZipFile(file).namelist()
    for pattern, what in kinds.items():
        if any(re.match(pattern, name) for name in names):
            yield {"Unread": f"Its {what} were not read."}


def docx(file, _):
    import docx
    import mammoth

    styles = "p[style-name='Title'] => h1:fresh\ncomment-reference => sup"
    no_data = mammoth.images.img_element(lambda _: {})
    result = mammoth.convert_to_html(file, style_map=styles, convert_image=no_data, include_embedded_style_map=False)
    body = markdown(result.value)
    yield body
    if "[Picture" in body["Text"] and not re.sub(r"\[Picture.*?\]", "", body["Text"]).strip():
        yield {"Unread": "It holds only pictures, which were not read."}
    if any("oMath" in message.message for message in result.messages):
        yield {"Unread": "Its equations were not read."}
    yield from unread_objects(
        file, {"word/charts/": "charts", "word/diagrams/": "diagrams", "word/embeddings/": "embedded files"}
    )
    try:
        related = [link.target_part for link in docx.Document(file).part.rels.values() if not link.is_external]
    except (KeyError, ValueError):  # It opens no template, and no document with macros.
        yield from unread_objects(file, {"word/(header|footer)": "headers and footers"})
        return
    margins = {}
    for part in related:
        if part.content_type.endswith(("header+xml", "footer+xml")):
            margins[" ".join("".join(p.xpath(".//w:t/text()")) for p in part.element.xpath(".//w:p")).strip()] = True
    if any(margins):
        yield text("\n# Headers and footers\n" + "\n".join(filter(None, margins)))


def pptx(file, _):
    import pptx

    for number, slide in enumerate(pptx.Presentation(file).slides, 1):
        title = slide.shapes.title
        hidden = " (hidden)" if slide.element.get("show") in ("0", "false") else ""
        name = " ".join(title.text.split()) if title is not None and title.has_text_frame else ""
        yield text(f"# Slide {number}{hidden}: {name}".rstrip(": "))
        yield from shapes([shape for shape in slide.shapes if not name or shape != title], number)
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            yield text("Notes: " + notes.text)
        yield text("")
    yield from unread_objects(file, {"ppt/comments/": "comments"})


def shapes(group, slide):
    from pptx.shapes.graphfrm import GraphicFrame
    from pptx.shapes.group import GroupShape
    from pptx.shapes.picture import Picture

    for shape in sorted(group, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from shapes(shape.shapes, slide)
        elif shape.has_text_frame:
            for paragraph in shape.text_frame.paragraphs:
                if paragraph.text.strip():
                    yield text("  " * paragraph.level + paragraph.text.replace("\v", "\n"))
        elif isinstance(shape, Picture):
            yield text("[Picture]")
        elif isinstance(shape, GraphicFrame) and shape.has_table:
            yield table([cell.text for cell in row.cells] for row in shape.table.rows)
        elif isinstance(shape, GraphicFrame):
            try:
                rows = [row for plot in shape.chart.plots for row in chart_rows(plot)]
            except (ValueError, NotImplementedError):
                yield {"Unread": f"A diagram, chart or embedded file on slide {slide} was not read."}
            else:
                yield table(rows)


def chart_rows(plot):
    yield ["Chart", *map(str, plot.categories)]
    for series in plot.series:
        yield [series.name, *("" if value is None else f"{value:.15g}" for value in series.values)]


def opendocument(file, rows):
    import odfdo

    if b"encryption-data" in zipfile.ZipFile(file).read("META-INF/manifest.xml"):
        sys.exit("it is protected by a password")
    file.seek(0)
    document = odfdo.Document(io.BytesIO(file.read()))
    if "spreadsheet" in document.mimetype:
        for sheet in document.body.get_elements("table:table"):
            yield {"Sheet": sheet.name or "Sheet"}
            yield from first_rows(open_rows(sheet), rows)
        return
    yield from open_blocks(document.body)
    margins = document.get_part("styles").get_elements("//style:header//text:p | //style:footer//text:p")
    if ".text" in document.mimetype and any(map(open_text, margins)):
        yield text("# Headers and footers\n" + "\n".join(dict.fromkeys(filter(None, map(open_text, margins)))))
    yield from unread_objects(file, {r"Object \d": "charts, equations or embedded files"})


def open_text(element):
    """A paragraph's text, with its notes and comments in brackets."""
    pieces = [element.text or ""]
    for child in element.children:
        if child.tag in ("text:s", "text:tab", "text:line-break"):
            pieces.append({"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}[child.tag])
        elif child.tag in ("text:note", "office:annotation", "draw:frame"):
            inner = " ".join(open_text(p) for p in child.get_elements(".//text:p[not(ancestor::text:p[2])]"))
            pieces.append(f" [{inner.strip() or 'Picture'}]")
        else:
            pieces.append(open_text(child))
        pieces.append(child.tail or "")
    return "".join(pieces)


def open_blocks(parent):
    slides = itertools.count(1)
    for block in parent.children:
        if block.tag == "text:h":
            level = int(block.get_attribute_string("text:outline-level") or 1)
            yield text("#" * min(level, 6) + " " + open_text(block) + "\n")
        elif block.tag == "text:p":
            yield text(("- " if parent.tag == "text:list-item" else "") + open_text(block) + "\n")
        elif block.tag == "table:table":
            yield table(open_rows(block))
        elif block.tag == "draw:page":
            yield text(f"# Slide {next(slides)}")
            yield from open_blocks(block)
        elif block.tag == "draw:image":
            yield text("[Picture]")
        elif block.tag != "text:tracked-changes":
            yield from open_blocks(block)


def open_rows(sheet):
    """A sheet's rows as it shows them. A file repeats empty cells and rows to the sheet's far edges."""
    empty = 0
    for row in sheet.get_elements("table:table-row | *[not(self::table:table-row)]//table:table-row"):
        cells = []
        for cell in row.children:
            value = "\n".join(open_text(p) for p in cell.get_elements("text:p | text:h | */*//text:p"))
            value = value or cell.get_attribute_string("office:value") or ""
            repeats = int(cell.get_attribute_string("table:number-columns-repeated") or 1)
            cells += [value] * min(repeats, 16384 - len(cells))
        repeats = int(row.get_attribute_string("table:number-rows-repeated") or 1)
        if trimmed(cells):
            yield from itertools.chain(itertools.repeat([], empty), itertools.repeat(cells, repeats))
            empty = 0
        else:
            empty += repeats


def first_rows(all_rows, wanted):
    """All rows if wanted is 0, and else those and the next that has a value, which shows that there are more."""
    for number, cells in enumerate(all_rows, 1):
        yield {"Row": cells}
        if cells and 0 < wanted < number:
            return


def compound(file, rows):
    import olefile

    streams = olefile.OleFileIO(file)
    if streams.exists("EncryptedPackage"):
        sys.exit("it is protected by a password")
    file.seek(0)
    if streams.exists("__properties_version1.0"):
        return outlook_mail(file)
    if streams.exists("Workbook") or streams.exists("Book"):
        return xls(file, rows)
    sys.exit("it is in an old format such as DOC or PPT; save it as DOCX, PPTX or PDF")


def xls(file, rows):
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=file.read(), formatting_info=True, ragged_rows=True, logfile=sys.stderr)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            sys.exit("it is protected by a password")
        raise

    def shown(cell):
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_958_466:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode).isoformat(" ", "seconds")
            return moment[11:] if cell.value < 1 else moment.removesuffix(" 00:00:00")
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            pattern = (style and style.format_str) or ""
            if re.fullmatch("00+", pattern):  # a code with leading zeros
                return f"{cell.value:0{len(pattern)}.0f}"
            return f"{cell.value * 100:.13g}%" if pattern.endswith("0%") else f"{cell.value:.15g}"
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if cell.value else "FALSE"
        return xlrd.error_text_from_code[cell.value] if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    for sheet in book.sheets():
        yield {"Sheet": sheet.name or "Sheet"}
        yield from first_rows((trimmed([shown(cell) for cell in row]) for row in sheet.get_rows()), rows)


def attachment(name, content):
    return {"Attachment": {"Name": " ".join(name.split())[:200], "Content": base64.b64encode(content).decode()}}


def mail(file, _):
    import email.policy

    content = file.read(MAX_MAIL + 1).removeprefix(b"\xef\xbb\xbf")
    if len(content) > MAX_MAIL:
        sys.exit(f"the mail is larger than {MAX_MAIL >> 20} MiB")
    message = email.message_from_bytes(content, policy=email.policy.default)
    yield text("".join(f"{name}: {value}\n" for name in HEADERS for value in message.get_all(name, [])))
    yield from mail_parts(message)


def mail_parts(part):
    kind = part.get_content_type()
    if part.defects and kind.startswith("multipart/"):
        yield {"Unread": "The mail is damaged or cut short, so a part of it may be missing."}
    if kind == "multipart/alternative" and part.is_multipart():
        # The last is the fullest: a plain one may only say to look at the other.
        parts = list(part.iter_parts())
        bodies = [p for p in parts if p.is_multipart() or p.get_content_type() in ("text/plain", "text/html")]
        for inner in bodies[-1:] + [p for p in parts if p not in bodies]:
            yield from mail_parts(inner)
    elif kind == "message/rfc822" and part.is_multipart():
        yield attachment(part.get_filename() or "mail", part.get_payload(0).as_bytes())
    elif part.is_multipart():
        for inner in part.get_payload():
            yield from mail_parts(inner)
    elif kind in ("text/plain", "text/html") and not part.get_filename() and not part.is_attachment():
        body = decoded(part).decode(errors="replace").replace("\r\n", "\n")
        yield markdown(body) if kind == "text/html" else text(body)
    else:
        yield attachment(part.get_filename() or kind, decoded(part))


def decoded(part):
    """A part's bytes, in UTF-8 if they are text in an encoding that the mail names."""
    content = part.get_payload(decode=True) or b""
    try:
        return content.decode(part.get_content_charset() or "utf-8").encode()
    except (LookupError, UnicodeError):
        return content


def outlook_mail(file):
    import oxmsg

    content = file.read(MAX_MAIL + 1)
    if len(content) > MAX_MAIL:
        sys.exit(f"the mail is larger than {MAX_MAIL >> 20} MiB")
    message = oxmsg.Message.load(content)
    recipients = ", ".join(f"{person.name} <{person.email_address}>" for person in message.recipients)
    headers = {"From": message.sender, "Recipients": recipients, "Date": message.sent_date, "Subject": message.subject}
    yield text("".join(f"{name}: {value}\n" for name, value in headers.items() if value))
    if message.body:
        yield text(message.body.replace("\r\n", "\n"))
    elif message.html_body:
        yield markdown(message.html_body)
    else:
        yield {"Unread": "The mail's body is empty, or is only in RTF, which was not read."}
    for attached in message.attachments:
        if attached.attached_by_value:
            yield attachment(attached.file_name or "unnamed", attached.file_bytes or b"")
        else:
            yield {"Unread": "An Outlook item or a link that is attached to it was not read."}
