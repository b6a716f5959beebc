// Package web reads the parts of HTTP that every caller of an outside service meets.
package web

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Parse reads an http or https address that has a host.
func Parse(address string) (*url.URL, bool) {
	u, err := url.Parse(address)
	return u, err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// Cause is why a request failed, without its address, which may hold a secret.
func Cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// RetryAfter reads that header, in seconds or as a date. It gives a day at most, and -1 if it says neither.
func RetryAfter(value string) time.Duration {
	const day = 24 * time.Hour
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, day.Seconds()) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		return min(max(0, time.Until(at)), day)
	}
	return -1
}
