package connectors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"openbot/computers/mask"
)

var errTooLarge = fmt.Errorf("its answer is over the limit of %d MiB", maxAnswer>>20)

// statusError is an answer other than 2xx. The SDK would end a session over some, and hides the status of all.
type statusError struct {
	status           int
	retryAfter, body string
}

// maxErrorBody is how much of a statusError's body is shown. More is read, to find a secret that lies across the cut.
const maxErrorBody = 2000

func (e *statusError) Error() string {
	text := fmt.Sprintf("it answered %d %s", e.status, http.StatusText(e.status))
	if e.retryAfter != "" {
		text += fmt.Sprintf(" (Retry-After: %.40s)", e.retryAfter)
	}
	return text
}

func statusOf(err error) int {
	if answered, ok := errors.AsType[*statusError](err); ok {
		return answered.status
	}
	return 0
}

// operation is what the HTTP requests of one tool call or listing share.
type operation struct {
	token string
	abort context.CancelCauseFunc
}

type operationKey struct{}

// newOperation returns the context for one tool call or listing. Its cause says why it was cut short.
func newOperation(ctx context.Context, token string, timeout time.Duration) (context.Context, func()) {
	ctx, abort := context.WithCancelCause(ctx)
	ctx, cancel := withTimeout(ctx, timeout)
	done := func() {
		cancel()
		abort(nil)
	}
	return context.WithValue(ctx, operationKey{}, operation{token, abort}), done
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("it did not answer within %.0f seconds", timeout.Seconds()))
}

// transport carries one session's requests: it adds the credential, and bounds each answer in size and time.
type transport struct {
	base http.RoundTripper
	life context.Context
	// token is called for each request outside an operation, so that an old secret is never sent.
	token func(context.Context) (string, error)
	// onStreamEnd is called when the stream of notifications ends, after which some may be missed.
	onStreamEnd func()
}

// client follows a redirect only where it keeps the method and the origin, and with them the credential.
func (t *transport) client() *http.Client {
	return &http.Client{
		Transport: t,
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0]
			if len(via) > 3 || next.Method != first.Method ||
				next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
				return fmt.Errorf("it redirects to %s://%s%s, which is not followed",
					next.URL.Scheme, next.URL.Host, next.URL.Path)
			}
			return nil
		},
	}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	caller := request.Context()
	operation, inOperation := caller.Value(operationKey{}).(operation)
	ctx, cancel := context.WithCancel(context.WithoutCancel(caller))
	request = request.Clone(ctx)
	token := operation.token
	if !inOperation {
		var err error
		if token, err = t.token(caller); err != nil {
			cancel()
			return nil, err
		}
	}
	if token != "" {
		request.Header.Set("Authorization", authorization(token))
	}

	listens := request.Method == http.MethodGet && !inOperation
	if listens {
		// The SDK waits without limit for this optional stream to open.
		defer time.AfterFunc(2*time.Second, cancel).Stop()
	}
	forgetLife := context.AfterFunc(t.life, cancel)
	forgetCaller := context.AfterFunc(caller, cancel)
	response, err := t.base.RoundTrip(request)
	forgetCaller()
	// A caller cancels as soon as it has its answer. The delay lets the connection be reused.
	forgetCaller = context.AfterFunc(caller, func() { time.AfterFunc(time.Second, cancel) })
	done := sync.OnceFunc(func() {
		forgetLife()
		forgetCaller()
		cancel()
	})
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		said, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody+mask.Margin))
		response.Body.Close()
		err = &statusError{response.StatusCode, response.Header.Get("Retry-After"), string(said)}
	}
	if err != nil {
		done()
		if listens {
			return &http.Response{
				StatusCode: http.StatusMethodNotAllowed, Header: http.Header{}, Body: http.NoBody,
			}, nil
		}
		return nil, err
	}
	body := &boundedBody{ReadCloser: response.Body, left: maxAnswer, abort: operation.abort, done: done}
	if listens {
		body.done = func() {
			done()
			t.onStreamEnd()
		}
	}
	response.Body = body
	return response, nil
}

// authorization takes a token with or without its scheme, since some vendors want Basic.
func authorization(token string) string {
	scheme, _, has := strings.Cut(token, " ")
	if has && (strings.EqualFold(scheme, "Basic") || strings.EqualFold(scheme, "Bearer")) {
		return token
	}
	return "Bearer " + token
}

type boundedBody struct {
	io.ReadCloser
	left  int
	abort context.CancelCauseFunc
	done  func()
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.left -= n
	if b.left >= 0 {
		return n, err
	}
	if b.abort != nil {
		b.abort(errTooLarge)
	}
	return 0, errTooLarge
}

func (b *boundedBody) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}
