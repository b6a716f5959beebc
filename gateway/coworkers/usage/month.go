package usage

import (
	"cmp"
	"time"

	"openbot/gateway/base/fault"
)

// MonthFormat is how a month is written in an address and in the API.
const MonthFormat = "2006-01"

// ParseMonth reads a month. No text is this month.
func ParseMonth(text string) (time.Time, error) {
	month, err := time.Parse(MonthFormat, cmp.Or(text, time.Now().UTC().Format(MonthFormat)))
	if err != nil {
		return month, fault.New(fault.Invalid, "A month is written like 2027-01.")
	}
	return month, nil
}
