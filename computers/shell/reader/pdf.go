package reader

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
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

// poppler runs one of that package's programs.
func (r Reader) poppler(ctx context.Context, file *os.File, args ...string) ([]byte, error) {
	output, err := r.run(ctx, file, maxText, args...)
	complaints, failed := errors.AsType[failure](err)
	switch {
	case !failed:
		return output, err
	case strings.Contains(string(complaints), "password"):
		return nil, errors.New("the PDF is protected by a password")
	}
	return nil, errors.New("the PDF is damaged")
}

// pdfParts gives a PDF's text, with a form feed after each page, and a scan for each page that shows more than its
// text.
func (r Reader) pdfParts(ctx context.Context, file *os.File, take func(part) error) error {
	text, err := r.poppler(ctx, file, "pdftotext", "-layout", "-enc", "UTF-8", "-", "-")
	if err != nil && !errors.Is(err, errTooMuch) {
		return err
	}
	pictures := sync.OnceValue(func() map[int]float64 { return r.pictureAreas(ctx, file) })
	blankChecks := 0
	isScan := func(number int, page string) bool {
		switch letters := countLetters(page); {
		case letters > stampLetters:
			return false
		case letters > 0:
			return pictures()[number] >= scanArea
		case pictures()[number] > 0 || blankChecks == maxBlankChecks:
			return true
		}
		blankChecks++
		return !r.isBlank(ctx, file, number)
	}
	pages := strings.Split(string(text), "\f")
	for i, page := range pages[:len(pages)-1] {
		parts := []part{{Text: page}, {Text: "\f"}}
		if isScan(i+1, page) {
			parts = slices.Insert(parts, 1, part{Scan: i + 1, Paged: true})
		}
		for _, next := range parts {
			if err := cmp.Or(context.Cause(ctx), take(next)); err != nil {
				return err
			}
		}
	}
	return cmp.Or(take(part{Text: pages[len(pages)-1]}), err)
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
func (r Reader) pictureAreas(ctx context.Context, file *os.File) map[int]float64 {
	list, _ := r.poppler(ctx, file, "pdfimages", "-list", "-") // a page with no text is recognised even so
	areas := map[int]float64{}
	for line := range strings.Lines(string(list)) {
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
func (r Reader) isBlank(ctx context.Context, file *os.File, page int) bool {
	number := strconv.Itoa(page)
	picture, err := r.poppler(ctx, file, "pdftoppm", "-gray", "-scale-to", "200", "-f", number, "-l", number, "-")
	// Three lines of header come before the pixels.
	parts := bytes.SplitN(picture, []byte("\n"), 4)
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
