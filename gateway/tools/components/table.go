package components

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/gateway/audit"
)

// Table is rows under named columns.
type Table struct {
	Heading
	Columns []string `json:"columns"`
	Rows    [][]Cell `json:"rows"`
}

func (t Table) check() error {
	err := cmp.Or(t.Heading.check(), checkCount("columns", t.Columns, 1, 20), checkCount("rows", t.Rows, 0, 500))
	for i, row := range t.Rows {
		if err == nil && len(row) != len(t.Columns) {
			return fmt.Errorf("row %d has %d cells for %d columns", i+1, len(row), len(t.Columns))
		}
	}
	return err
}

// Cell is text, or a number with the digits that the coworker wrote.
type Cell struct {
	Text   string
	Number bool
}

// Describe says that a cell is text or a number.
func (Cell) Describe(schema *jsonschema.Schema) {
	*schema = jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "number"}}}
}

// UnmarshalJSON reads either.
func (c *Cell) UnmarshalJSON(data []byte) error {
	c.Number = data[0] != '"'
	if !c.Number {
		return json.Unmarshal(data, &c.Text)
	}
	return json.Unmarshal(data, (*json.Number)(&c.Text))
}

// WriteCSV writes the table for a spreadsheet, with cells escaped so that none is read as a formula.
func (t Table) WriteCSV(w io.Writer) error {
	// Without a byte order mark Excel misreads UTF-8.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	records := make([][]string, 1+len(t.Rows))
	for _, column := range t.Columns {
		records[0] = append(records[0], audit.EscapeFormula(column))
	}
	for i, row := range t.Rows {
		for _, cell := range row {
			if !cell.Number {
				cell.Text = audit.EscapeFormula(cell.Text)
			}
			records[i+1] = append(records[i+1], cell.Text)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}
