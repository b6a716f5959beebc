package charset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// DecodeAll is Decode for a file in memory. In UTF-8, damaged bytes stay as they are.
func (c Charset) DecodeAll(content []byte) (string, error) {
	text, err := io.ReadAll(c.Decode(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))))
	return string(text), err
}

// Replace puts other text in place of text[from:to], where text is what DecodeAll gives for content.
// Every other byte of the file stays.
func (c Charset) Replace(content []byte, text string, from, to int, with string) ([]byte, error) {
	encoded, err := c.Encode(with)
	if err != nil {
		return nil, fmt.Errorf("its encoding %w", err)
	}
	changed := slices.Concat(content[:c.offset(content, from)], []byte(encoded), content[c.offset(content, to):])
	// An encoding that shifts between sets, such as ISO 2022, may read the bytes after the change in another set.
	if now, err := c.DecodeAll(changed); err != nil || now != text[:from]+with+text[to:] {
		return nil, errors.New("in its encoding this would also change the text around it; replace whole lines")
	}
	return changed, nil
}

// offset is how many bytes of a file decode to the first length bytes of its text.
func (c Charset) offset(content []byte, length int) int {
	// The decoder stops, with an error that says so, when it has filled the space that it is given.
	_, used, _ := c.encoding.NewDecoder().Transform(make([]byte, length), content[len(c.mark):], true)
	return len(c.mark) + used
}
