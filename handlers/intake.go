package handlers

import (
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"openbot/gateway/base/fault"
	"openbot/gateway/ops/disk"
	"openbot/handlers/auth"
)

// Intake refuses new work from a person who sends too fast, and from everybody while the disk is nearly full.
type Intake struct {
	disk      disk.Reserve
	perMinute int
	senders   *middleware.RateLimiterMemoryStore
}

// NewIntake lets each person send so many messages a minute, also all at once. Zero is any number.
func NewIntake(reserve disk.Reserve, perMinute int) Intake {
	return Intake{reserve, perMinute, auth.NewLimiter(float64(perMinute)/60, perMinute)}
}

// Admit counts a message of the person's, or refuses it.
func (i Intake) Admit(person string) error {
	if err := i.disk.Check(); err != nil || i.perMinute == 0 {
		return err
	}
	if allowed, _ := i.senders.Allow(person); !allowed {
		return fault.New(fault.TooMany,
			"You can send %d messages a minute. Wait a moment, then send this one again.", i.perMinute)
	}
	return nil
}

// Before puts Admit in front of a handler.
func (i Intake) Before(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := i.Admit(person(c).ID); err != nil {
			return err
		}
		return next(c)
	}
}
