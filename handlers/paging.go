package handlers

import (
	"math"
	"strconv"

	"github.com/labstack/echo/v4"
)

// QueryOffset reads where a list that is counted in rows goes on.
func QueryOffset(c echo.Context, parameter string) int32 {
	return int32(min(ParsePosition(c.QueryParam(parameter)), math.MaxInt32/2))
}

// ParsePosition reads a place in a channel. Anything but a positive number is zero.
func ParsePosition(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return max(n, 0)
}
