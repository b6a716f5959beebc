package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/xuri/excelize/v2"
)

// maxSearched is the size of the largest workbook, unpacked, that is loaded whole to look for formulas with no value.
const maxSearched = 2 << 20

const notCalculated = "Some formulas have no value, because no spreadsheet program has calculated them yet."

func damagedWorkbook(err error) error { return fmt.Errorf("the XLSX file is damaged: %w", err) }

// workbookParts gives the rows of an XLSX file, with values as its sheets show them.
func workbookParts(ctx context.Context, file *os.File, unpacked uint64, rows int, take func(part) error) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	options := excelize.Options{UnzipSizeLimit: maxUnpacked, ShortDatePattern: "yyyy-mm-dd"}
	book, err := excelize.OpenReader(file, options)
	if err != nil {
		return damagedWorkbook(err)
	}
	defer book.Close()
	// A library that writes formulas and cannot calculate them asks for that to be done on opening.
	settings, _ := book.GetCalcProps()
	w := workbook{File: book, take: take, rows: rows, small: unpacked <= maxSearched}
	w.uncalculated = settings.FullCalcOnLoad != nil && *settings.FullCalcOnLoad
	if len(book.GetSheetList()) == 0 {
		return damagedWorkbook(errors.New("it has no sheet"))
	}
	for _, sheet := range book.GetSheetList() {
		if err := w.sheetParts(ctx, sheet); err != nil {
			return err
		}
	}
	return nil
}

type workbook struct {
	*excelize.File
	take                func(part) error
	rows                int
	small, uncalculated bool
}

func (w workbook) sheetParts(ctx context.Context, sheet string) error {
	rows, err := w.Rows(sheet)
	if err != nil {
		return damagedWorkbook(err)
	}
	defer rows.Close()
	if err := w.take(part{Sheet: sheet}); err != nil {
		return err
	}
	for number := 1; rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return damagedWorkbook(err)
		}
		if w.uncalculated && w.showFormulas(sheet, number, cells) {
			err = w.take(part{Unread: notCalculated})
		}
		if err := cmp.Or(err, ctx.Err(), w.take(part{Row: append([]string{}, cells...)})); err != nil {
			return err
		}
		if w.rows > 0 && number > w.rows && len(cells) > 0 {
			return nil
		}
	}
	if err := rows.Error(); err != nil {
		return damagedWorkbook(err)
	}
	return nil
}

// showFormulas puts its formula in each cell of a row that has one and no value, and reports whether there is any.
func (w workbook) showFormulas(sheet string, row int, cells []string) (found bool) {
	if !w.small {
		return len(cells) > 0 && cells[len(cells)-1] == "" // only a formula makes an empty cell the last
	}
	for i, value := range cells {
		if value != "" {
			continue
		}
		name, _ := excelize.CoordinatesToCellName(i+1, row)
		if formula, _ := w.GetCellFormula(sheet, name); formula != "" {
			cells[i] = "=" + formula
			found = true
		}
	}
	return found
}
