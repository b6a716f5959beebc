package auth

import (
	"net/http"
	"net/netip"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"golang.org/x/time/rate"

	"openbot/gateway/base/fault"
)

// A sign-in takes up to four steps, and a whole office may share an address.
const (
	stepsAtOnce    = 120
	stepsPerSecond = 2
)

// NewLimiter keeps a rate for each caller, and forgets those who have been idle.
func NewLimiter(perSecond float64, atOnce int) *middleware.RateLimiterMemoryStore {
	return middleware.NewRateLimiterMemoryStoreWithConfig(middleware.RateLimiterMemoryStoreConfig{
		Rate: rate.Limit(perSecond), Burst: atOnce,
	})
}

// Throttle counts a step of a sign-in against the caller's address, and refuses one too many.
// X-Forwarded-For is believed only as far back as proxies on private networks wrote it.
func (s *Sessions) Throttle(r *http.Request) error {
	caller := echo.ExtractIPFromXFFHeader()(r)
	if address, err := netip.ParseAddr(caller); err == nil && address.Is6() {
		caller = netip.PrefixFrom(address, 64).Masked().String()
	}
	if allowed, _ := s.steps.Allow(caller); !allowed {
		return fault.New(fault.TooMany,
			"There have been too many attempts to sign in from your address. Wait a minute, then try again.")
	}
	return nil
}
