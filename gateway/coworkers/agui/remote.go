package agui

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"strings"
	"time"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
)

// linger is how long a response may stay open after its run has ended, in case another run follows.
const linger = 2 * time.Second

// Remote is an agent behind an HTTP endpoint.
type Remote struct {
	Client *http.Client
	URL    string
	// Header holds the agent's credentials. It is sent to the origin of URL and no other.
	Header http.Header
	// Stall is the longest silence allowed. Zero is no limit.
	Stall time.Duration
}

// Run posts in and yields the agent's events. It ends without an error only after RUN_FINISHED or RUN_ERROR.
func (r Remote) Run(ctx context.Context, in Input) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		streaming, hangUp := context.WithCancel(ctx)
		defer hangUp()
		resp, err := r.post(streaming, in)
		if err != nil {
			yield(Event{}, Unreachable(ctx, "the agent", err))
			return
		}
		defer resp.Body.Close()

		var closing *time.Timer
		finished, empty := false, true
		for event, err := range Read(resp.Body) {
			if err != nil {
				if !finished {
					yield(Event{}, readError(ctx, err))
				}
				return
			}
			empty = false
			if finished && event.Type == RunStarted {
				finished = false
				closing.Stop()
			}
			if !yield(event, nil) {
				return
			}
			if !finished && (event.Type == RunFinished || event.Type == RunError) {
				finished = true
				closing = time.AfterFunc(linger, hangUp)
			}
		}
		if kind := resp.Header.Get("Content-Type"); empty && !strings.HasPrefix(kind, "text/event-stream") {
			yield(Event{}, fault.New(fault.Unavailable, "The agent's address answered with %q and no AG-UI events. "+
				"Check that it is the AG-UI endpoint.", Excerpt(kind)))
		} else if !finished {
			yield(Event{}, ErrTruncated)
		}
	}
}

func (r Remote) post(ctx context.Context, in Input) (*http.Response, error) {
	body, err := in.MarshalJSON()
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, r.Header)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "text/event-stream")
	client := WithStallLimit(r.Client, r.Stall)
	client.CheckRedirect = r.redirect
	resp, err := client.Do(req)
	if err != nil || resp.StatusCode/100 == 2 {
		return resp, err
	}
	defer resp.Body.Close()
	return nil, r.refusal(resp)
}

// redirect follows only redirects that keep the POST, and keeps credentials on their origin.
func (r Remote) redirect(req *http.Request, via []*http.Request) error {
	if req.Method != http.MethodPost || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	if first := via[0].URL; req.URL.Scheme != first.Scheme || req.URL.Host != first.Host {
		req.Header = http.Header{"Content-Type": req.Header["Content-Type"], "Accept": req.Header["Accept"]}
	}
	return nil
}

func (r Remote) refusal(resp *http.Response) error {
	advice := "Look at the agent's log."
	switch code := resp.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		advice = "Check the key that is stored for this coworker."
	case code == http.StatusNotFound || code == http.StatusMethodNotAllowed:
		advice = "Check that the address is the AG-UI endpoint."
	case code == http.StatusTooManyRequests:
		advice = "Try again in a moment."
	case code/100 == 3:
		advice = "Set the coworker's endpoint to the address that it redirects to."
	}
	message := fmt.Sprintf("The agent answered %d %s. %s", resp.StatusCode, http.StatusText(resp.StatusCode), advice)
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 8<<10))
	said := strings.TrimSpace(string(body))
	for _, values := range r.Header {
		for _, word := range strings.Fields(strings.Join(values, " ")) {
			said = strings.ReplaceAll(said, word, "…")
		}
	}
	if said != "" && said[0] != '<' {
		message += " It said: " + Excerpt(said)
	}
	return fault.New(fault.Unavailable, "%s", message)
}

// Unreachable returns the error for a request that got no answer from whom. It wraps the cause, such as
// the address guard's refusal, and leaves out the URL, whose query may hold a key.
func Unreachable(ctx context.Context, whom string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err = web.Cause(err); fault.CodeOf(err) != fault.Internal {
		return err
	}
	message := "Could not reach %s (%s). Check that it is running and that its address is right."
	// %.0w wraps err without printing it.
	return fmt.Errorf("%w%.0w", fault.New(fault.Unavailable, message, whom, Excerpt(err.Error())), err)
}

func readError(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case fault.CodeOf(err) != fault.Internal:
		return err
	}
	return ErrTruncated
}
