package drives

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/wait"
	"openbot/gateway/base/web"
	"openbot/gateway/people/accounts"
)

const (
	attempts       = 4
	firstBackoff   = 250 * time.Millisecond
	longestWait    = 10 * time.Second
	requestTimeout = 3 * time.Minute // for one request, a download included
	maxAnswer      = 32 << 20
)

// API is one person's access to a vendor.
type API struct {
	Provider accounts.Provider
	Person   string
	Accounts *accounts.Service
	Client   *http.Client
	// Base is the API's address, with no slash at its end.
	Base string
}

// Refusal is an answer other than success.
type Refusal struct {
	Vendor          string
	Status          int
	Reason, Message string
	// RetryAfter is how long the vendor asks to be left alone, if it says.
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	if r.Throttled() {
		return r.Vendor + " is limiting requests. The sync goes on later"
	}
	return fmt.Sprintf("%s answered %d: %.300s", r.Vendor, r.Status,
		strings.TrimSuffix(cmp.Or(r.Message, http.StatusText(r.Status)), "."))
}

// Throttled reports whether this is a rate limit, which Google may send as a 403 and Microsoft as a 503 or a 509.
func (r *Refusal) Throttled() bool {
	return r.Status == http.StatusTooManyRequests || r.Status == 509 || r.RetryAfter > 0 ||
		strings.HasSuffix(strings.ToLower(r.Reason), "ratelimitexceeded") || r.Reason == "dailyLimitExceeded"
}

func hasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	for _, status := range statuses {
		if ok && refusal.Status == status && !refusal.Throttled() {
			return true
		}
	}
	return false
}

// JSON is Get for an answer in JSON.
func (a API) JSON(ctx context.Context, address string, into any) error {
	body, err := a.Get(ctx, address, maxAnswer)
	if err == nil && json.Unmarshal(body, into) != nil {
		return fault.New(fault.Unavailable, "%s gave an answer that cannot be read.", a.Provider.Title)
	}
	return err
}

// Get renews a rejected token once, and tries again after a rate limit or a failure of the vendor's.
func (a API) Get(ctx context.Context, address string, limit int64) ([]byte, error) {
	if !strings.HasPrefix(address, a.Base+"/") {
		return nil, fault.New(fault.Unavailable, "%s linked to another address, which gets no token.", a.Provider.Title)
	}
	for attempt, renewed := 1, false; ; attempt++ {
		body, err := a.once(ctx, address, limit)
		refusal, ok := errors.AsType[*Refusal](err)
		switch {
		case !ok || attempt >= attempts || refusal.RetryAfter > longestWait:
			return body, err
		case refusal.Status == http.StatusUnauthorized && !renewed:
			renewed = true
			if err := a.Accounts.Expire(ctx, a.Person, a.Provider.Key); err != nil {
				return nil, err
			}
		case refusal.Throttled() || refusal.Status >= http.StatusInternalServerError:
			if err := wait.For(ctx, cmp.Or(refusal.RetryAfter, firstBackoff<<(attempt-1))); err != nil {
				return nil, err
			}
		default:
			return nil, err
		}
	}
}

func (a API) once(ctx context.Context, address string, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	token, err := a.Accounts.Token(ctx, a.Person, a.Provider.Key)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := a.Client.Do(request)
	if err != nil {
		// Without the address, which after a redirect is itself a credential.
		return nil, fault.New(fault.Unavailable, "%s could not be reached: %v.", a.Provider.Title, web.Cause(err))
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return io.ReadAll(io.LimitReader(response.Body, limit))
	}

	var answer struct {
		Error struct {
			Message string
			Errors  []struct{ Reason string }
		}
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&answer) // a proxy's error is not JSON
	refusal := &Refusal{
		Vendor: a.Provider.Title, Status: response.StatusCode, Message: answer.Error.Message,
		RetryAfter: max(0, web.RetryAfter(response.Header.Get("Retry-After"))),
	}
	if len(answer.Error.Errors) > 0 {
		refusal.Reason = answer.Error.Errors[0].Reason
	}
	return nil, refusal
}
