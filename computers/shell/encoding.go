package shell

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"openbot/computers/link"
	"openbot/computers/shell/charset"
)

func namedCharset(name string) (charset.Charset, error) {
	named, err := charset.Named(name)
	if err != nil {
		return named, link.Errorf(link.Invalid, "%v", err)
	}
	return named, nil
}

// charsetToRead takes the named encoding for a file that has no byte order mark and is not UTF-8.
func charsetToRead(file *io.SectionReader, named charset.Charset, within int64) (charset.Charset, error) {
	found, err := charset.Detect(file, within)
	switch {
	case found.Marked() || found.Is(charset.UTF8):
		return found, nil
	case err == nil && found.None():
		return charset.UTF8, nil
	case errors.Is(err, charset.ErrBinary) && (named.None() || !named.Wide()):
		return found, err
	case !named.None():
		return named, nil
	}
	return found, err
}

func askForEncoding(place Place, refusal string) error {
	return link.Errorf(link.Invalid, "%q %s: %v. Call again with \"encoding\", such as %s",
		place.Path, refusal, charset.ErrUnknown, charset.Examples)
}

// encode returns the bytes to write. A new file is in the named encoding, or else in the one that
// it declares, or else in UTF-8. What is appended is in the encoding that the file already has.
func (w *workspace) encode(asked Writing) (string, error) {
	target, err := namedCharset(asked.Encoding)
	if err != nil {
		return "", err
	}
	fresh := true
	if asked.Append {
		target, fresh, err = w.charsetToAppend(asked.Place, target)
		if err != nil {
			return "", err
		}
	}
	text := asked.Contents
	if target.None() && fresh {
		target = charset.Declared([]byte(text))
	}
	if target.None() {
		return text, nil
	}
	if fresh && target.Wide() {
		text = "\ufeff" + text
	}
	encoded, err := target.Encode(text)
	if err != nil {
		return "", link.Errorf(link.Invalid, "nothing was written to %q: its encoding %v", asked.Path, err)
	}
	return encoded, nil
}

func (w *workspace) charsetToAppend(place Place, named charset.Charset) (_ charset.Charset, fresh bool, err error) {
	info, err := w.root.Lstat(place.Real)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && info.Mode().IsRegular() && info.Size() == 0) {
		return named, true, nil
	}
	file, info, err := w.open(place, os.O_RDONLY)
	if err != nil {
		return named, false, err
	}
	defer file.Close()
	found, err := charset.Detect(io.NewSectionReader(file, 0, info.Size()), info.Size())
	wide := !named.None() && named.Wide()
	switch {
	case errors.Is(err, charset.ErrBinary) && wide:
		return named, false, nil
	case errors.Is(err, charset.ErrBinary):
		return named, false, link.Errorf(link.Invalid, "%q is not text, and appending to it would damage it",
			place.Path)
	case errors.Is(err, charset.ErrUnknown) && (named.None() || wide || named.Is(charset.UTF8)):
		return named, false, askForEncoding(place, "was not changed")
	case errors.Is(err, charset.ErrUnknown):
		return named, false, nil
	case err != nil:
		return named, false, explain(place, err)
	case found.None() && !wide:
		return named, false, nil
	case found.None():
		found = charset.UTF8
	}
	if !named.None() && !named.Is(found) && !found.Marked() {
		return named, false, link.Errorf(link.Invalid, "%q is in %s, so nothing was appended in %s",
			place.Path, found.Name, named.Name)
	}
	return found, false, nil
}
