package handlers

import (
	"math"

	"github.com/labstack/echo/v4"
)

// offset reads where a list that is counted in rows goes on.
func offset(c echo.Context, parameter string) int32 {
	return int32(min(position(c.QueryParam(parameter)), math.MaxInt32/2))
}
