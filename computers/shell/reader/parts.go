package reader

import (
	"archive/zip"
	"bytes"
	"context"
	_ "embed" // for the scripts
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"

	"openbot/computers/shell/toolkit"
)

const (
	maxUnpacked   = 256 << 20
	maxLoadedPart = 16 << 20 // a part of a zipped document that is parsed whole, and not as a stream
)

var loadedWhole = regexp.MustCompile(
	`(?i)(workbook|styles|theme\d*|\[content_types\]|calcchain)\.xml$|\.rels$|^(word|ppt)/.*\.xml$`)

var (
	//go:embed python/main.py
	mainScript string
	//go:embed python/office.py
	officeScript string
	//go:embed python/pictures.py
	picturesScript string
)

// function is one of a script's.
type function struct{ script, name string }

func office(name string) function   { return function{officeScript, name} }
func pictures(name string) function { return function{picturesScript, name} }

// part is the next thing in a document. One of its fields is set.
type part struct {
	Text       string
	Sheet      string   // the name of a sheet that begins here
	Row        []string // of that sheet; not nil even if it has no cells
	Scan       int      // a page or a frame that needs text recognition
	Paged      bool     // with Scan: the file has pages, and is not one picture
	Unread     string   // a sentence about something that is left out
	Attachment *attachment
	// These come only from Python.
	Picture *Picture
	Unsure  bool // with Text: recognition doubts much of it
	Error   string
	Missing string
}

type attachment struct {
	Name    string
	Content []byte
}

// parts hands each part of a document to take, until that returns an error. rows limits the rows that are wanted of
// each sheet, unless it is 0.
func (r Reader) parts(ctx context.Context, file *os.File, rows int, take func(part) error) error {
	kind, err := kindOfFile(file)
	if err != nil {
		return err
	}
	switch kind {
	case pdf:
		return r.pdfParts(ctx, file, take)
	case zipped:
		return r.zipParts(ctx, file, rows, take)
	case archive:
		return r.listArchive(ctx, file, take)
	case compound:
		return r.convert(ctx, file, office("compound"), rows, take)
	case message:
		return r.convert(ctx, file, office("mail"), 0, take)
	case picture:
		return r.convert(ctx, file, pictures("frames"), 0, take)
	}
	return errors.New("it is of no kind that can be read")
}

// zipParts tells the kinds of zipped documents apart by what they hold.
func (r Reader) zipParts(ctx context.Context, file *os.File, rows int, take func(part) error) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	zipFile, err := zip.NewReader(file, info.Size())
	if err != nil {
		return errors.New("it is a damaged zip archive")
	}
	has := func(name string) bool {
		return slices.ContainsFunc(zipFile.File, func(entry *zip.File) bool { return entry.Name == name })
	}
	var format string
	switch {
	case has("xl/workbook.xml"):
		format = "xlsx"
	case has("word/document.xml"), has("word/document2.xml"):
		format = "docx"
	case has("ppt/presentation.xml"):
		format = "pptx"
	case has("content.xml") && has("mimetype"):
		format = "opendocument"
	default:
		return listZip(zipFile, take)
	}
	var unpacked uint64
	for _, entry := range zipFile.File {
		unpacked += min(entry.UncompressedSize64, maxUnpacked+1)
		if entry.UncompressedSize64 > maxLoadedPart && loadedWhole.MatchString(entry.Name) {
			return fmt.Errorf("its part %.100q unpacks to more than %d MiB", entry.Name, maxLoadedPart>>20)
		}
		if entry.UncompressedSize64 > 4*maxLoadedPart && entry.Name == "content.xml" {
			return fmt.Errorf("its content unpacks to more than %d MiB", 4*maxLoadedPart>>20)
		}
	}
	switch {
	case unpacked > maxUnpacked:
		return fmt.Errorf("it unpacks to more than %d MiB", maxUnpacked>>20)
	case format == "xlsx":
		return workbookParts(ctx, file, unpacked, rows, take)
	}
	return r.convert(ctx, file, office(format), rows, take)
}

// convert calls a function in Python, which is isolated, so that no file of the workspace is run as a module.
func (r Reader) convert(ctx context.Context, file *os.File, f function, number int, take func(part) error) error {
	output, err := r.run(ctx, file, maxOutput, "python3", "-I", "-c", mainScript,
		toolkit.Folder, f.script, f.name, strconv.Itoa(number), strconv.Itoa(maxText))
	if err != nil {
		return err
	}
	for line := range bytes.Lines(output) {
		var next part
		switch err := json.Unmarshal(line, &next); {
		case err != nil:
			return err
		case next.Missing != "":
			return missingError(next.Missing)
		case next.Error != "":
			return errors.New(next.Error)
		}
		if err := take(next); err != nil {
			return err
		}
	}
	return nil
}
