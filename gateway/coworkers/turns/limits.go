package turns

import (
	"encoding/json"
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/policy"
)

const (
	maxCalls   = 200
	maxRepeats = 5
	// maxResult is the most characters of a result that the agent gets, and maxShown that the page does.
	maxResult = 20_000
	maxShown  = 200_000
)

// budget counts the calls that a turn has finished.
type budget struct {
	calls int64
	// others is what the other turns of a split job have spent.
	others policy.Spent
	// repeats is how many times in a row the last call has failed.
	repeats int
	last    [2]string
}

func (b *budget) count(item db.Item) {
	if item.Interrupt || strings.HasPrefix(item.Reason, pageFailedReason) {
		return
	}
	b.calls++
	if call := [2]string{item.Tool, item.Args}; call != b.last || item.Status == channels.Done {
		b.last = call
		b.repeats = 0
	}
	if item.Status != channels.Done {
		b.repeats++
	}
}

func (b *budget) exhausted() *ending {
	end := &ending{status: Stopped, notice: channels.Limited}
	switch {
	case b.repeats >= maxRepeats:
		end.reason = fmt.Sprintf("The turn paused because the same call failed %d times in a row.", maxRepeats)
	case b.calls+b.others.Actions >= maxCalls:
		end.reason = fmt.Sprintf("The turn paused at its limit of %d tool calls.", maxCalls)
	default:
		return nil
	}
	return end
}

const cutNote = "This result was cut to %d characters. " +
	"For the rest, ask for less at a time: use an offset, a query or a narrower command."

// cut fits a result into limit characters and marks it. A JSON object stays one, with all its
// fields: its longest texts lose their middle and its longest lists their end.
func cut(result string, limit int) string {
	fits := func(text string) bool { return utf8.RuneCountInString(text) <= limit }
	if fits(result) {
		return result
	}
	note := fmt.Sprintf(cutNote, limit)
	var object map[string]any
	decoder := json.NewDecoder(strings.NewReader(result))
	decoder.UseNumber()
	if decoder.Decode(&object) == nil && object != nil {
		encode := func(most int) string {
			short := shorten(object, most).(map[string]any)
			short["truncated"], short["cut"] = true, note
			text, _ := db.JSON(short) // it was decoded from JSON
			return string(text)
		}
		if over := sort.Search(limit*utf8.UTFMax, func(most int) bool { return !fits(encode(most)) }); over > 0 {
			return encode(over - 1)
		}
	}
	return db.Text(result, limit-len(note)-2) + "\n" + note
}

// shorten copies a JSON value with no text over most bytes, but for the mark, and no list over most items.
func shorten(value any, most int) any {
	switch value := value.(type) {
	case string:
		const mark = "\n[… cut …]\n"
		if len(value) <= most+len(mark) {
			return value
		}
		return strings.ToValidUTF8(value[:most-most/4]+mark+value[len(value)-most/4:], "")
	case []any:
		short := make([]any, min(len(value), most))
		for i := range short {
			short[i] = shorten(value[i], most)
		}
		return short
	case map[string]any:
		short := make(map[string]any, len(value))
		for name, field := range value {
			short[name] = shorten(field, most)
		}
		return short
	}
	return value
}
