package shell

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"
)

const (
	wordBody = "word/document.xml"
	maxDepth = 1000 // of a document's elements; each open one costs memory
)

var wordMargin = regexp.MustCompile(`^word/(header|footer)\d*\.xml$`)

// wordText gives the body of a DOCX file, and then its notes, headers and footers.
func wordText(parts map[string]*zip.File, out io.Writer) error {
	names := []string{wordBody, "word/footnotes.xml", "word/endnotes.xml"}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		if wordMargin.MatchString(name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if parts[name] == nil {
			continue
		}
		part, err := parts[name].Open()
		if err == nil {
			err = wordPartText(part, out)
			_ = part.Close()
		}
		if err != nil {
			return fmt.Errorf("the DOCX file is damaged: %w", err)
		}
	}
	return nil
}

// wordPartText writes a line for each paragraph, and for each table row with tabs between its cells.
func wordPartText(part io.Reader, out io.Writer) error {
	var (
		decoder = xml.NewDecoder(part)
		open    = map[string]int{}
		depth   int
		gap     string // goes before the next text of the same row
	)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var text string
		switch token := token.(type) {
		case xml.CharData:
			if open["t"] > 0 {
				text = gap + string(token)
				gap = ""
			}
		case xml.StartElement:
			depth++
			if depth > maxDepth {
				return errors.New("its elements are nested too deeply")
			}
			open[token.Name.Local]++
		case xml.EndElement:
			name := token.Name.Local
			depth--
			open[name]--
			if open[name] == 0 {
				delete(open, name)
			}
			switch newLine := name == "p" || name == "br" || name == "cr"; {
			case newLine && open["tc"] > 0:
				gap = cmp.Or(gap, " ")
			case newLine || name == "tr":
				text = "\n"
				gap = ""
			case name == "tc" && gap == "\t": // the cell was empty
				text = gap
			case name == "tc":
				gap = "\t"
			case name == "tab" && open["tabs"] == 0:
				text = "\t"
			case name == "noBreakHyphen":
				text = "-"
			}
		}
		if open["Fallback"]+open["moveFrom"] > 0 { // these repeat text that is also elsewhere
			text = ""
		}
		if _, err := io.WriteString(out, text); err != nil {
			return err
		}
	}
}

// workbookText writes each sheet of an XLSX file as CSV, with values as the sheet shows them.
func workbookText(ctx context.Context, file io.Reader, out io.Writer) error {
	book, err := excelize.OpenReader(file, excelize.Options{
		UnzipSizeLimit:   maxUnpacked,
		ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return fmt.Errorf("the XLSX file is damaged: %w", err)
	}
	defer book.Close()
	for _, sheet := range book.GetSheetList() {
		if err := sheetText(ctx, book, sheet, out); err != nil {
			return fmt.Errorf("the XLSX file is damaged in sheet %q: %w", sheet, err)
		}
	}
	return nil
}

func sheetText(ctx context.Context, book *excelize.File, sheet string, out io.Writer) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	if _, err := fmt.Fprintf(out, "# Sheet: %s\n", sheet); err != nil {
		return err
	}
	table := csv.NewWriter(out)
	defer table.Flush()
	for empty := 0; rows.Next(); {
		cells, err := rows.Columns()
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		// Empty rows are kept so that lines match row numbers, but not those after the last value.
		if len(cells) == 0 {
			empty++
			continue
		}
		if err := table.WriteAll(append(make([][]string, empty), cells)); err != nil {
			return err
		}
		empty = 0
	}
	return rows.Error()
}
