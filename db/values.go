package db

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Text makes outside text fit for a column, which takes neither NUL nor invalid
// UTF-8, and cuts it to limit characters with an ellipsis.
func Text(text string, limit int) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	for at := range text {
		limit--
		if limit < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// JSON is json.Marshal that leaves <, > and & as they are, for people and models to read.
func JSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// AuditType says what an audit row records. The audit package has the values.
type AuditType string
