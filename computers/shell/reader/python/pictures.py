"""Draws pictures with Pillow, and recognises text with Tesseract. main.py says how a function here is called."""

import base64
import io
import os
import re
import subprocess
import sys

FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "ICO", "AVIF", "HEIF"]
MAX_PIXELS = 50_000_000
MAX_FRAMES = 10_000
MAX_SIDE = 1568
SCAN_SIDE = 3200  # about 300 dots an inch on a page
MAX_LANGUAGES = 4  # each makes recognition slower
# Tesseract's confidence, of 100: below the first a page may lie on its side, and below the second it is no text.
SURE = 75
NOISE = 45


def open_picture(file):
    import pi_heif
    from PIL import Image, ImageFile

    pi_heif.register_heif_opener()
    Image.init()
    Image.MAX_IMAGE_PIXELS = None  # frame has our own limit
    ImageFile.LOAD_TRUNCATED_IMAGES = True  # which passes over a damaged colour profile, as browsers do
    picture = Image.open(file, formats=[name for name in FORMATS if name in Image.OPEN])
    ImageFile.LOAD_TRUNCATED_IMAGES = False
    check_size(picture)
    return picture


def check_size(picture):
    if picture.width * picture.height > MAX_PIXELS:
        sys.exit(f"it is over the limit of {MAX_PIXELS // 1_000_000} megapixels")


def page_count(picture):
    """Only a TIFF's frames are pages."""
    return min(picture.n_frames, MAX_FRAMES) if picture.format == "TIFF" else 1


def frame(picture, page):
    """A page as a viewer shows it: upright, in square pixels, on white."""
    from PIL import Image, ImageOps

    picture.seek(page - 1)
    check_size(picture)
    across, down = picture.info.get("dpi", (1, 1))
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda value: value / 256).convert("L")
    if picture.format == "TIFF" and 1.5 * down < across < 2.5 * down:  # a fax
        picture = picture.resize((picture.width, 2 * picture.height))
    picture = ImageOps.exif_transpose(picture)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("RGB")


def frames(file, _):
    count = page_count(open_picture(file))
    for page in range(1, count + 1):
        if count > 1:
            yield {"Scan": page, "Paged": True}
            yield {"Text": "\f"}
        else:
            yield {"Scan": page}


def draw(file, page):
    picture = open_picture(file)
    count = page_count(picture)
    if page > count:
        sys.exit(f"its last page is page {count}")
    picture = frame(picture, page)
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=95)
    yield {"Picture": {"JPEG": base64.b64encode(encoded.getvalue()).decode(), "Pages": count}}


def recognise(file, page):
    picture = scanned_page(file, page)
    if picture.getextrema()[0] == picture.getextrema()[1]:
        return
    installed = [name for name in tesseract(None, "--list-langs").splitlines()[1:] if name.islower() and name != "osd"]
    languages = "+".join(sorted(installed, key=lambda name: name != "eng")[:MAX_LANGUAGES])
    confidence, text = words(picture, languages)
    if confidence < SURE and text:
        turn = re.search(r"Rotate: ([1-9]\d+)", tesseract(picture, "--psm", "0", "-c", "min_characters_to_try=15"))
        if turn:
            confidence, text = max((confidence, text), words(picture.rotate(-int(turn[1]), expand=True), languages))
    if confidence >= NOISE:
        yield {"Text": text, "Unsure": confidence < SURE}


def scanned_page(file, page):
    from PIL import Image

    if os.pread(file.fileno(), 512, 0).lstrip(b"\xef\xbb\xbf\r\n\t ").startswith(b"%PDF-"):
        command = ["pdftoppm", "-gray", "-cropbox", "-scale-to", str(SCAN_SIDE), "-f", str(page), "-l", str(page), "-"]
        return Image.open(io.BytesIO(subprocess.run(command, stdin=file, capture_output=True, check=True).stdout))
    picture = frame(open_picture(file), page).convert("L")
    if max(picture.size) <= SCAN_SIDE // 2:  # A screenshot's letters are too small as they are.
        return picture.resize((2 * picture.width, 2 * picture.height), Image.Resampling.LANCZOS)
    picture.thumbnail((2 * SCAN_SIDE, 2 * SCAN_SIDE))
    return picture


def words(picture, languages):
    """Recognises a page as one block, which keeps each row of a table on its line. A wide gap becomes two spaces."""
    lines, confidences, end = {}, [], 0
    for row in tesseract(picture, "-l", languages, "--psm", "6", "-c", "tessedit_create_tsv=1").splitlines()[1:]:
        _, _, block, paragraph, line, _, left, _, width, height, confidence, word = row.split("\t", 11)
        if word.strip():
            gap = "  " if int(left) - end > 1.5 * int(height) else " "
            lines[block, paragraph, line] = lines.get((block, paragraph, line), "") + gap + word
            confidences += [float(confidence)] * len(word)
            end = int(left) + int(width)
    return sum(confidences) / max(len(confidences), 1), "\n".join(line.strip() for line in lines.values())


def tesseract(picture, *options):
    encoded = io.BytesIO()
    if picture:
        picture.save(encoded, "PPM")
        options = ("-", "-", "--dpi", "300", *options)
    # Its threads spin against each other when cores are few.
    environment = dict(os.environ, OMP_THREAD_LIMIT="1")
    command = ["tesseract", *options]
    done = subprocess.run(command, input=encoded.getvalue(), capture_output=True, env=environment, check=False)
    return done.stdout.decode(errors="replace")
