package playbooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"openbot/computers/shell/charset"
	"openbot/computers/shell/reader"
	"openbot/gateway/base/fault"
)

// The limits of a batch's file.
const (
	MaxFile = 10 << 20
	maxRows = 10_000
	// maxTitleLines is how many lines may come before the header.
	maxTitleLines = 20
)

// sheetMark begins the line that opens each sheet in a workbook's text.
const sheetMark = "# Sheet: "

var errLargeFile = fault.New(fault.TooLarge, "The file is over the limit of %d MB.", MaxFile>>20)

// row is the values of one line, by parameter.
type row struct {
	line   int
	values map[string]string
}

// readRows reads a CSV file or a workbook. A workbook is converted to CSV inside a computer.
func (s *Service) readRows(ctx context.Context, file io.Reader, r Recipe) ([]row, error) {
	data, err := io.ReadAll(io.LimitReader(file, MaxFile+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxFile:
		return nil, errLargeFile
	case len(r.Parameters) == 0:
		return nil, fault.New(fault.Invalid, "The playbook has no parameters for a row to fill in.")
	case reader.IsDocument(data):
		text, err := s.Documents.Extract(ctx, bytes.NewReader(data), MaxFile)
		if err != nil {
			return nil, err
		}
		if text.Note != "" {
			return nil, fault.New(fault.Invalid, "Not all of the file can be read. %s", text.Note)
		}
		return workbookRows(text.Text, r)
	}
	decoded, err := charset.Text(data, charset.Charset{})
	if errors.Is(err, charset.ErrUnknown) {
		return nil, fault.New(fault.Invalid, "The file's encoding cannot be known. Save it as “CSV UTF-8” or XLSX.")
	} else if err != nil {
		return nil, fault.New(fault.Invalid, "The file is neither text nor an XLSX workbook. Save it as CSV or XLSX.")
	}
	if data, err = io.ReadAll(decoded); err != nil {
		return nil, err
	}
	return textRows(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), r)
}

func noHeader(r Recipe) error {
	return fault.New(fault.Invalid, "The file needs a header with a column for each parameter: %s.", r.names())
}

// textRows reads CSV with the first separator that yields a header.
func textRows(text string, r Recipe) ([]row, error) {
	for _, separator := range ",;\t|" {
		if t := findHeader(text, separator, r); t != nil {
			return t.rows(false)
		}
	}
	return nil, noHeader(r)
}

func workbookRows(text string, r Recipe) ([]row, error) {
	if len(text) > MaxFile {
		return nil, errLargeFile
	}
	var found []*table
	for _, sheet := range strings.Split("\n"+text, "\n"+sheetMark)[1:] {
		_, cells, _ := strings.Cut(sheet, "\n")
		if t := findHeader(cells, ',', r); t != nil {
			found = append(found, t)
		}
	}
	switch len(found) {
	case 0:
		return nil, noHeader(r)
	case 1:
		return found[0].rows(true)
	}
	return nil, fault.New(fault.Invalid,
		"%d sheets have the playbook's columns. Save the one that you mean as a file of its own.", len(found))
}

// table is a reader that has just read the header.
type table struct {
	*csv.Reader
	// header has the columns' names as parameters are written.
	header []string
	recipe Recipe
}

func findHeader(text string, separator rune, r Recipe) *table {
	t := &table{Reader: csv.NewReader(strings.NewReader(text)), recipe: r}
	t.Comma = separator
	t.FieldsPerRecord = -1
	t.TrimLeadingSpace = separator != '\t'
	for range maxTitleLines {
		cells, _ := t.Read() // a line that is not CSV is not the header
		t.header = columnNames(cells)
		matches := func(p Parameter) bool { return !slices.Contains(t.header, slugify(p.Name, "_")) }
		if !slices.ContainsFunc(r.Parameters, matches) {
			return t
		}
	}
	return nil
}

func columnNames(cells []string) (names []string) {
	for _, cell := range cells {
		names = append(names, slugify(cell, "_"))
	}
	return names
}

// rows passes over empty lines and repeats of the header. ragged is set where a line ends at its last value.
func (t *table) rows(ragged bool) (rows []row, err error) {
	columns := map[string]int{}
	for _, p := range t.recipe.Parameters {
		name := slugify(p.Name, "_")
		columns[p.Name] = slices.Index(t.header, name)
		if slices.Contains(t.header[columns[p.Name]+1:], name) {
			return nil, fault.New(fault.Invalid, "The file has two columns called “%s”.", p.Name)
		}
	}
	for {
		cells, err := t.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fault.New(fault.Invalid, "The file is not valid CSV: %v.", err)
		}
		if blank(cells) || slices.Equal(columnNames(cells), t.header) {
			continue
		}
		line, _ := t.FieldPos(0)
		r := row{line, map[string]string{}}
		given := ""
		for name, column := range columns {
			r.values[name] = ""
			if column < len(cells) {
				r.values[name] = strings.TrimSpace(cells[column])
			} else if !ragged {
				return nil, fault.New(fault.Invalid,
					"Line %d has fewer cells than the header. Complete or remove it.", line)
			}
			given = cmp.Or(given, r.values[name])
		}
		switch {
		case !ragged && !blank(cells[min(len(cells), len(t.header)):]):
			return nil, fault.New(fault.Invalid,
				"Line %d has more cells than the header. Put a value that holds %q in double quotes.", line, t.Comma)
		case given == "":
			return nil, fault.New(fault.Invalid, "Line %d has no value for any parameter. Complete or remove it.", line)
		case len(rows) == maxRows:
			return nil, fault.New(fault.TooLarge, "A batch can have at most 10,000 rows.")
		}
		rows = append(rows, r)
	}
	if rows == nil {
		return nil, fault.New(fault.Invalid, "The file has no rows below its header.")
	}
	return rows, cmp.Or(checkEdgeRow(rows[0], rows[1:]), checkEdgeRow(rows[len(rows)-1], rows[:len(rows)-1]))
}

// checkEdgeRow refuses a first or last row that may be a line of units or totals.
func checkEdgeRow(edge row, others []row) error {
	gaps, total := 0, false
	for name, value := range edge.values {
		total = total || slices.Contains([]string{"total", "totals", "grand_total", "sum"}, slugify(value, "_"))
		if value == "" && !slices.ContainsFunc(others, func(other row) bool { return other.values[name] == "" }) {
			gaps++
		}
	}
	if len(others) > 0 && (total || gaps > 0 && 2*gaps >= len(edge.values)) {
		return fault.New(fault.Invalid, "Line %d looks like a line of units or totals. "+
			"Remove it or, if it is a row to run, move it between two others.", edge.line)
	}
	return nil
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
