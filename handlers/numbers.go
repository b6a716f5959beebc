package handlers

import (
	"math"
	"net/url"
	"strconv"
	_ "time/tzdata" // The image has no zone files.

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
)

// QueryOffset reads where a list that is counted in rows goes on.
func QueryOffset(c echo.Context, parameter string) int32 {
	return int32(min(ParsePosition(c.QueryParam(parameter)), math.MaxInt32/2))
}

// ParsePosition reads a place in a list. Anything but a positive number is zero.
func ParsePosition(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return max(n, 0)
}

// WholeNumber reads a parameter that may be left out.
func WholeNumber(form url.Values, name string, otherwise, least int64) (int64, error) {
	if form.Get(name) == "" {
		return otherwise, nil
	}
	number, err := strconv.ParseInt(form.Get(name), 10, 62)
	if err != nil || number < least {
		return 0, fault.New(fault.Invalid, "%q must be a whole number, at least %d.", name, least)
	}
	return number, nil
}
