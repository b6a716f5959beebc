package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
)

const (
	// A scan may bear a stamp, a page number or a header as real text, but no more letters than this.
	stampLetters = 200
	// scanArea is the square inches that pictures cover on a page that is a scan. An A4 page has 97.
	scanArea = 30
	// maxBlankChecks bounds the pages that are drawn to see whether they are blank.
	maxBlankChecks = 40
	maxPagesNamed  = 30
)

// pdfText writes a PDF's text, with a form feed after each page.
func (w *workspace) pdfText(ctx context.Context, file *os.File, out *textCollector) error {
	ctx, out.stop = context.WithCancel(ctx)
	defer out.stop()
	return w.poppler(ctx, file, out, "pdftotext", "-layout", "-enc", "UTF-8", "-", "-")
}

// poppler runs one of that package's programs with a PDF as its stdin.
func (w *workspace) poppler(ctx context.Context, file *os.File, out io.Writer, args ...string) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	var complaints tail
	status, err := w.processes.run(ctx, job{
		args: args, dir: "/", env: environment(w.config, w.trust, Command{}),
		stdin: file, stdout: out, stderr: &complaints, memory: parseMemory, largestFile: leeway,
	})
	switch {
	case err != nil || status == 0:
		return err
	case status.ExitStatus() == 127:
		return errors.New("PDF files need pdftotext, which an administrator can install with the poppler-utils package")
	case strings.Contains(complaints.String(), "password"):
		return errors.New("the PDF is protected by a password")
	}
	return errors.New("the PDF is damaged")
}

// markUnread puts a line in the place of each page that shows more than its text, and names those pages in a note.
func (w *workspace) markUnread(ctx context.Context, file *os.File, text string) (_, note string) {
	pages := strings.Split(text, "\f")
	var unread []int
	var pictures map[int]float64
	blankChecks := 0
	for i, page := range pages[:len(pages)-1] {
		number := i + 1
		letters := countLetters(page)
		if letters > stampLetters {
			continue
		}
		if pictures == nil {
			pictures = w.pictureAreas(ctx, file)
		}
		if letters > 0 && pictures[number] < scanArea {
			continue
		}
		if letters == 0 && pictures[number] == 0 && blankChecks < maxBlankChecks {
			blankChecks++
			if w.isBlank(ctx, file, number) {
				continue
			}
		}
		unread = append(unread, number)
		pages[i] += fmt.Sprintf("\n[Page %d was not read: it is a scan or a picture.]\n", number)
	}
	switch len(unread) {
	case 0:
		return text, ""
	case 1:
		note = "Page %s was not read: it is a scan or a picture, which needs text recognition."
	default:
		note = "Pages %s were not read: they are scans or pictures, which need text recognition."
	}
	return strings.Join(pages, "\f"), fmt.Sprintf(note, pageList(unread))
}

func countLetters(page string) (count int) {
	for _, character := range page {
		if unicode.IsLetter(character) || unicode.IsDigit(character) {
			count++
		}
	}
	return count
}

// pictureAreas has the square inches that pictures cover, by page.
func (w *workspace) pictureAreas(ctx context.Context, file *os.File) map[int]float64 {
	out := &textCollector{ctx: ctx}
	_ = w.poppler(ctx, file, out, "pdfimages", "-list", "-") // a page with no text is named even so
	areas := map[int]float64{}
	for line := range strings.Lines(out.text.String()) {
		// page num type width height … x-ppi y-ppi size ratio
		fields := strings.Fields(line)
		if len(fields) < 9 || fields[2] == "smask" || fields[2] == "mask" {
			continue
		}
		field := func(i int) float64 {
			value, _ := strconv.ParseFloat(fields[i], 64)
			return value
		}
		last := len(fields) - 1
		areas[int(field(0))] += field(3) / max(field(last-3), 0.5) * field(4) / max(field(last-2), 0.5)
	}
	return areas
}

// isBlank draws a page, since letters that were turned into outlines are neither text nor a picture.
func (w *workspace) isBlank(ctx context.Context, file *os.File, page int) bool {
	var picture bytes.Buffer
	number := strconv.Itoa(page)
	err := w.poppler(ctx, file, &picture, "pdftoppm", "-gray", "-scale-to", "200", "-f", number, "-l", number, "-")
	// Three lines of header come before the pixels.
	parts := bytes.SplitN(picture.Bytes(), []byte("\n"), 4)
	return err == nil && len(parts) == 4 && bytes.Count(parts[3], []byte{0xff}) == len(parts[3])
}

// pageList words rising numbers as "2, 5-7, 9".
func pageList(pages []int) string {
	var runs []string
	for len(pages) > 0 && len(runs) < maxPagesNamed {
		length := 1
		for length < len(pages) && pages[length] == pages[0]+length {
			length++
		}
		run := strconv.Itoa(pages[0])
		if length > 1 {
			run += "-" + strconv.Itoa(pages[length-1])
		}
		runs = append(runs, run)
		pages = pages[length:]
	}
	if len(pages) > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(runs, ", "), len(pages))
	}
	return strings.Join(runs, ", ")
}
