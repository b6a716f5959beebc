package builtin

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// PlainResult is a tool's result as a model reads it. A text of several lines from outside follows the other fields
// as it is, since JSON's escapes cost tokens. No field comes after it that it could pass for.
func PlainResult(content string) string {
	if !gjson.Valid(content) || !gjson.Get(content, "untrusted").Exists() {
		return content
	}
	text := gjson.Get(content, "text").Str
	fields, err := sjson.Delete(content, "text")
	if err != nil || !strings.Contains(text, "\n") {
		return content
	}
	return fields + "\ntext:\n" + text
}
