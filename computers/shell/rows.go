package shell

import (
	"context"

	"openbot/computers/link"
	"openbot/computers/shell/reader"
)

// Rows is Sheets for a CSV file.
const Rows link.Method[Preview, []reader.Sheet] = "shell.rows"

func (w *workspace) rows(ctx context.Context, asked Preview) ([]reader.Sheet, error) {
	text, err := w.read(ctx, Reading{Place: asked.Place})
	if err != nil {
		return nil, err
	}
	sheet, err := reader.Separated(text.Text, text.NextOffset == 0, asked.Number)
	if err != nil {
		return nil, link.Errorf(link.Invalid, "%q cannot be shown: %v", asked.Path, err)
	}
	return []reader.Sheet{sheet}, nil
}
