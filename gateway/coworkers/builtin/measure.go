package builtin

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"openbot/db"
	"openbot/gateway/base/toolname"
)

// token is the weight of one token. Text is weighed in quarters of a token, since providers share no tokenizer.
// Prose takes about four letters a token. Many models take a token for each digit, and split ids at each capital.
const token = 4

var weights = func() (w [256]uint8) {
	for b := range w {
		switch {
		case b == ' ' || 'a' <= b && b <= 'z':
			w[b] = 1
		case '0' <= b && b <= '9' || 'A' <= b && b <= 'Z':
			w[b] = token
		default:
			w[b] = 2
		}
	}
	return w
}()

func weigh(text string) (weight int) {
	for i := range len(text) {
		weight += int(weights[text[i]])
	}
	return weight
}

// head and tail return as much of that end of text as weighs at most limit.
func head(text string, limit int) string {
	end := 0
	for ; end < len(text) && limit >= int(weights[text[end]]); end++ {
		limit -= int(weights[text[end]])
	}
	return strings.ToValidUTF8(text[:end], "")
}

func tail(text string, limit int) string {
	start := len(text)
	for ; start > 0 && limit >= int(weights[text[start-1]]); start-- {
		limit -= int(weights[text[start-1]])
	}
	return strings.ToValidUTF8(text[start:], "")
}

// The marks that replace removed text.
const (
	cutMark    = "\n[… too long for you to read whole …]\n"
	foldedMark = " [… old, so folded away …] "
	foldedArgs = `{"_":"left out"}`
)

// clip replaces the middle of text with mark, so that it weighs at most limit.
func clip(text string, limit int, mark string) string {
	if len(head(text, limit)) == len(text) {
		return text
	}
	rest := max(0, limit-weigh(mark))
	return head(text, rest-rest/3) + head(mark, limit) + tail(text, rest/3)
}

// offsetCounter returns how a tool that reads in parts counts its offsets, or nil for any other tool.
func offsetCounter(tool toolname.Name) func(string) int {
	switch tool {
	case toolname.Navigate, toolname.Read:
		return utf8.RuneCountInString
	case toolname.ReadFile:
		return func(text string) int { return len(text) }
	}
	return nil
}

// firstPart shortens a page or a file to a first part whose nextOffset leads to the rest. It clips other results.
func firstPart(tool, args, result string, limit int) string {
	if toolname.Name(tool) == toolname.Steps && gjson.Get(result, "ok").Bool() {
		last := gjson.Get(args, "steps|@reverse|0")
		tool = "computer_" + strings.TrimPrefix(last.Get("do").Str, "computer_")
		args = last.Raw
	}
	var asked struct {
		Offset int
		Query  string
	}
	var fields map[string]any
	count := offsetCounter(toolname.Name(tool))
	if count == nil || json.Unmarshal([]byte(args), &asked) != nil ||
		asked.Query != "" || json.Unmarshal([]byte(result), &fields) != nil {
		return clip(result, limit, cutMark)
	}
	text, _ := fields["text"].(string)
	for room := limit; text != "" && room > 0; room -= max(limit/16, 1) {
		part := head(text, room)
		if end := strings.LastIndexByte(part, '\n'); end > len(part)/4 {
			part = part[:end+1]
		}
		fields["text"], fields["truncated"], fields["nextOffset"] = part, true, asked.Offset+count(part)
		if short, err := db.JSON(fields); err == nil && weigh(string(short)) <= limit {
			return string(short)
		}
	}
	return clip(result, limit, cutMark)
}
