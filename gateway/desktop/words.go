package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
)

// NameOf names an element in a sentence.
func NameOf(element browser.Facts) string {
	if element.Name != "" {
		return "“" + db.Text(element.Name, 80) + "”"
	}
	if element.Role != "" {
		return "the " + element.Role
	}
	return "an element"
}

// OnHost is " on shop.example", or "" for an address with no host.
func OnHost(url string) string {
	if host := policy.PageAt(url).Host; host != "" {
		return " on " + host
	}
	return ""
}

// Counted is "1 file" or "2 files".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var faultCodes = map[link.Code]fault.Code{
	link.Invalid: fault.Invalid,
	link.Refused: fault.Forbidden,
	link.Stale:   fault.Conflict,
}

// forPeople marks a computer's error as fit for a person to read, which they all are.
func forPeople(err error) error {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	if err == nil || tooLarge || errors.Is(err, context.Canceled) {
		return err
	}
	var code fault.Code
	if failure, ok := errors.AsType[*link.Error](err); ok {
		code = faultCodes[failure.Code]
	}
	return fault.New(cmp.Or(code, fault.Unavailable), "%.2000v", err)
}
