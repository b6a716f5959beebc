package reader

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
)

// The limits of previews.
const (
	MaxSheets  = 20
	MaxRows    = 200
	MaxColumns = 50
	maxCell    = 200 // characters
	maxSide    = 1568
)

var (
	pageCount      = regexp.MustCompile(`(?m)^Pages: +(\d+)$`)
	errNoWorkbook  = errors.New("it is not an XLSX, XLS or ODS workbook")
	errEnoughParts = errors.New("no more parts are wanted")
)

// Picture is one page of a PDF, or one frame of a picture.
type Picture struct {
	JPEG  []byte
	Pages int
}

// Draw makes a picture of a page, which counts from 1.
func (r Reader) Draw(ctx context.Context, file *os.File, page int) (drawn Picture, err error) {
	switch kind, err := kindOfFile(file); {
	case err != nil:
		return drawn, err
	case page < 1:
		return drawn, errors.New("pages count from 1")
	case kind == pdf:
		return r.drawPDF(ctx, file, page)
	case kind != picture:
		return drawn, errors.New("it is damaged, or is neither a picture nor a PDF")
	}
	err = r.convert(ctx, file, pictures("draw"), page, func(next part) error {
		if next.Picture != nil {
			drawn = *next.Picture
		}
		return nil
	})
	return drawn, err
}

func (r Reader) drawPDF(ctx context.Context, file *os.File, page int) (drawn Picture, err error) {
	facts, err := r.poppler(ctx, file, "pdfinfo", "-")
	if err != nil {
		return drawn, err
	}
	// The last counts, since the title comes earlier and may hold anything.
	for _, match := range pageCount.FindAllSubmatch(facts, -1) {
		drawn.Pages, _ = strconv.Atoi(string(match[1]))
	}
	if page > drawn.Pages {
		return Picture{}, fmt.Errorf("its last page is page %d", drawn.Pages)
	}
	number := strconv.Itoa(page)
	drawn.JPEG, err = r.poppler(ctx, file, "pdftoppm", "-jpeg", "-jpegopt", "quality=95", "-cropbox",
		"-scale-to", strconv.Itoa(maxSide), "-f", number, "-l", number, "-")
	return drawn, err
}

// Sheet is the first rows of a sheet.
type Sheet struct {
	Name string
	Rows [][]string
	More bool // rows or columns are left out
}

// Sheets returns the first rows of a workbook's first sheets.
func (r Reader) Sheets(ctx context.Context, file *os.File, rows int) (sheets []Sheet, err error) {
	if kind, _ := kindOfFile(file); kind != zipped && kind != compound {
		return nil, errNoWorkbook
	}
	rows = min(max(rows, 1), MaxRows)
	err = r.parts(ctx, file, rows, func(next part) error {
		switch {
		case next.Sheet != "" && len(sheets) == MaxSheets:
			return errEnoughParts
		case next.Sheet != "":
			sheets = append(sheets, Sheet{Name: shorten(next.Sheet)})
		case next.Row != nil && len(sheets) > 0:
			sheets[len(sheets)-1].add(next.Row, rows)
		}
		return nil
	})
	switch {
	case err != nil && !errors.Is(err, errEnoughParts):
		return nil, err
	case len(sheets) == 0:
		return nil, errNoWorkbook
	}
	for i := range sheets {
		sheet := &sheets[i]
		for len(sheet.Rows) > 0 && len(sheet.Rows[len(sheet.Rows)-1]) == 0 {
			sheet.Rows = slices.Delete(sheet.Rows, len(sheet.Rows)-1, len(sheet.Rows))
		}
	}
	return sheets, nil
}

func (s *Sheet) add(cells []string, rows int) {
	if len(s.Rows) == rows {
		s.More = s.More || len(cells) > 0
		return
	}
	s.More = s.More || len(cells) > MaxColumns
	row := make([]string, min(len(cells), MaxColumns))
	for i := range row {
		row[i] = shorten(cells[i])
	}
	s.Rows = append(s.Rows, row)
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", maxCell, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
