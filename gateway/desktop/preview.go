package desktop

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"openbot/computers/shell/reader"
	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
)

// MaxPreviewed is the size of the largest file that has a preview.
const MaxPreviewed = 50 << 20

const (
	previewRows       = 30
	previewCharacters = 8000
)

// drawn are the extensions of the files whose preview is a picture.
var drawn = strings.Fields(".pdf .png .jpg .jpeg .gif .webp .bmp .tif .tiff")

// Sheet is the first rows of a sheet.
type Sheet = reader.Sheet

// Preview is a look at a file, with nothing in it that a browser could run. It has a JPEG, Sheets or Text, or
// nothing if the file is of no kind that can be shown.
type Preview struct {
	JPEG        []byte
	Page, Pages int
	Sheets      []Sheet
	Text        string
	More        bool // the text goes on
}

// Preview reads a file as the kind that its name says. page counts from 1, and matters only to a picture.
func (d *Documents) Preview(ctx context.Context, name string, content io.Reader, page int) (p Preview, err error) {
	key := replicas.Key(previewer)
	switch extension := strings.ToLower(path.Ext(name)); {
	case slices.Contains(drawn, extension):
		var picture reader.Picture
		picture, err = d.Draw(ctx, content, page)
		p = Preview{JPEG: picture.JPEG, Page: page, Pages: picture.Pages}
	case slices.Contains([]string{".xlsx", ".xlsm", ".xls", ".ods"}, extension):
		p.Sheets, err = d.Sheets(ctx, content, previewRows)
	case extension == ".csv" || extension == ".tsv":
		p.Sheets, err = d.rows.One(ctx, key, previewRows, content)
		if fault.CodeOf(err) == fault.Invalid {
			return Preview{}, nil
		}
	default:
		start, failure := d.excerpt.One(ctx, key, 4*previewCharacters, content)
		if fault.CodeOf(failure) == fault.Invalid {
			return Preview{}, nil
		}
		p.Text = db.Text(start.Text, previewCharacters)
		p.More = p.Text != start.Text
		err = failure
	}
	if fault.CodeOf(err) == fault.Internal {
		err = forPeople(err)
	}
	return p, err
}
