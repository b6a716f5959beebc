package shell

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"openbot/computers/link"
	"openbot/computers/mask"
	"openbot/computers/shell/charset"
	"openbot/computers/shell/reader"
)

// MaxEdited is the size of the largest file that can be edited, and MaxMatches how many places Find reports.
const (
	MaxEdited  = 20 << 20
	MaxMatches = 20
)

// An edit takes two calls, so that the server can choose among the places: it alone knows which lie in a secret.
const (
	Find link.Method[Search, Found] = "shell.find"
	// Edit replaces the file in one step. It fails as link.Stale if the file has changed since Find.
	Edit link.Method[Editing, Saved] = "shell.edit"
)

// Search asks where a text file has some text. A line end in it stands for the file's own.
type Search struct {
	Place
	Text     string
	Encoding string // of a file that does not show its own
}

// Found is the first places that have the text, which may overlap.
type Found struct {
	Matches []Match
	Digest  string // of the file
}

// Match is a place in a file's text.
type Match struct {
	Offset, Line        int
	Before, Text, After string
}

// Editing replaces the text of one Match.
type Editing struct {
	Search
	Digest string
	Offset int
	New    string
}

// textFile is a whole file, with its text.
type textFile struct {
	content []byte
	charset charset.Charset
	text    string
}

func (f textFile) digest() string { return fmt.Sprintf("%x", sha256.Sum256(f.content)) }

// lineEnd is the line end in which a change is written, or "" if it is taken as given.
func (f textFile) lineEnd(old string) string {
	feeds := strings.Count(f.text, "\n")
	pairs := strings.Count(f.text, "\r\n")
	switch {
	case pairs > 0 && (pairs == feeds || !strings.Contains(f.text, old)):
		return "\r\n"
	case feeds == 0 && strings.Contains(f.text, "\r"):
		return "\r"
	}
	return ""
}

func withLineEnd(text, end string) string {
	if end == "" {
		return text
	}
	return strings.NewReplacer("\r\n", end, "\n", end).Replace(text)
}

func (w *workspace) loadText(asked Search) (f textFile, err error) {
	named, err := namedCharset(asked.Encoding)
	if err != nil {
		return f, err
	}
	file, _, err := w.open(asked.Place, os.O_RDONLY)
	if err != nil {
		return f, err
	}
	defer file.Close()
	if f.content, err = io.ReadAll(io.LimitReader(file, MaxEdited+1)); err != nil {
		return f, explain(asked.Place, err)
	}
	size := int64(len(f.content))
	if size > MaxEdited {
		return f, link.Errorf(link.Invalid, "%q is over the limit of %d MB for an edit; change it with a command",
			asked.Path, MaxEdited>>20)
	}
	f.charset, err = charsetToRead(io.NewSectionReader(bytes.NewReader(f.content), 0, size), named, size)
	switch {
	case errors.Is(err, charset.ErrBinary) || reader.IsDocument(f.content) && !reader.IsMail(f.content):
		return f, link.Errorf(link.Invalid, "%q is not a text file, and an edit would damage it; use a command",
			asked.Path)
	case errors.Is(err, charset.ErrUnknown):
		return f, askForEncoding(asked.Place, "was not changed")
	case err != nil:
		return f, err
	}
	f.text, err = f.charset.DecodeAll(f.content)
	return f, err
}

func (w *workspace) find(_ context.Context, asked Search) (Found, error) {
	f, err := w.loadText(asked)
	if err != nil {
		return Found{}, err
	}
	found := Found{Digest: f.digest()}
	wanted := withLineEnd(asked.Text, f.lineEnd(asked.Text))
	for at := 0; wanted != "" && len(found.Matches) < MaxMatches; at++ {
		skipped := strings.Index(f.text[at:], wanted)
		if skipped < 0 {
			break
		}
		at += skipped
		end := at + len(wanted)
		match := Match{
			Offset: at, Line: 1 + max(strings.Count(f.text[:at], "\n"), strings.Count(f.text[:at], "\r")),
			Before: printable([]byte(f.text[max(0, at-mask.Margin):at])),
			Text:   ends(wanted),
			After:  printable([]byte(f.text[end:min(len(f.text), end+mask.Margin)])),
		}
		found.Matches = append(found.Matches, match)
	}
	return found, nil
}

// ends leaves out the middle of a long text, since a secret that reaches into it does so from a side.
func ends(text string) string {
	if len(text) <= 2*mask.Margin {
		return text
	}
	return printable([]byte(text[:mask.Margin] + "\n" + text[len(text)-mask.Margin:]))
}

func (w *workspace) edit(ctx context.Context, asked Editing) (Saved, error) {
	w.editing.Lock()
	defer w.editing.Unlock()
	f, err := w.loadText(asked.Search)
	if err != nil {
		return Saved{}, err
	}
	end := f.lineEnd(asked.Text)
	old := withLineEnd(asked.Text, end)
	at := min(max(asked.Offset, 0), len(f.text))
	if f.digest() != asked.Digest || !strings.HasPrefix(f.text[at:], old) {
		return Saved{}, link.Errorf(link.Stale, "%q changed meanwhile, so it was not edited; try again", asked.Path)
	}
	changed, err := f.charset.Replace(f.content, f.text, at, at+len(old), withLineEnd(asked.New, end))
	if err != nil {
		return Saved{}, link.Errorf(link.Invalid, "%q was not changed: %v", asked.Path, err)
	}
	return w.store(ctx, Upload{Place: asked.Place}, bytes.NewReader(changed))
}
