package replicas

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/wait"
)

// protocol names the shape of every Work's In and Out. gob skips a field that it does not know by name, so raise
// this when one is renamed or changes its meaning. It begins each path, so that another release finds no such work,
// and every answer carries it in protocolHeader.
const (
	protocol       = "v2"
	protocolHeader = "Openbot-Protocol"
)

const (
	// forwardTimeout outlasts both a dead member's lease and a stopping one's drain.
	forwardTimeout = 35 * time.Second
	retryDelay     = 100 * time.Millisecond
)

var (
	// ErrInterrupted means that another member began the work, and did not say how it ended.
	ErrInterrupted = fault.New(fault.Unavailable,
		"The server that runs this computer stopped answering in the middle of this. "+
			"It may or may not have taken effect.")

	errUnreachable = fault.New(fault.Unavailable,
		"The server that runs this computer cannot be reached, so nothing was done. "+
			"An administrator should check OPENBOT_PEER_ADDRESS.")
	errOtherRelease = fault.New(fault.Unavailable,
		"The server that runs this computer is of another release, so nothing was done. "+
			"An administrator should stop the older servers.")
	errNotBegun = errors.New("the other replica did not take the work")
)

// Work is something to do on a computer. It may read content, and give any number of results.
// In and Out cross the network as gob, so their fields are exported.
type Work[In, Out any] func(ctx context.Context, key Key, in In, content io.Reader, yield func(Out) bool) error

// One does work that gives one result.
func (w Work[In, Out]) One(ctx context.Context, key Key, in In, content io.Reader) (result Out, err error) {
	err = w(ctx, key, in, content, func(out Out) bool {
		result = out
		return true
	})
	return result, err
}

// Once makes a Work of a function that gives one result.
func Once[In, Out any](f func(context.Context, In, io.Reader) (Out, error)) Work[In, Out] {
	return func(ctx context.Context, _ Key, in In, content io.Reader, yield func(Out) bool) error {
		out, err := f(ctx, in, content)
		if err == nil {
			yield(out)
		}
		return err
	}
}

// Share returns work that is done by whichever member holds the computer, and never begun twice.
// On that member it is a plain call. It waits while a lease changes hands.
func Share[In, Out any](m *Member, name string, here Work[In, Out]) Work[In, Out] {
	m.works[name] = answerer{leased: true, answer: here.answer}
	return func(ctx context.Context, key Key, in In, content io.Reader, yield func(Out) bool) error {
		began := time.Now()
		for {
			h, address, err := m.locate(ctx, key)
			switch {
			case err != nil:
				return err
			case h != nil:
				return m.runUnderLease(ctx, h, func(ctx context.Context) error {
					return here(ctx, key, in, content, yield)
				})
			case address != "":
				if err = ask(ctx, m.peers, address, name, key, in, content, yield); !errors.Is(err, errNotBegun) {
					return err
				}
			}
			if time.Since(began) > forwardTimeout {
				slog.Error("cannot reach the replica that holds a computer", "address", address, "error", err)
				if errors.Is(err, errOtherRelease) {
					return errOtherRelease
				}
				return errUnreachable
			}
			if err := wait.For(ctx, retryDelay); err != nil {
				return err
			}
		}
	}
}

// Poll returns a function that asks each of the other members, and leaves out those that do not answer soon.
func Poll[Out any](m *Member, name string, here func(context.Context) Out) func(context.Context) []Out {
	m.works[name] = answerer{answer: Once(func(ctx context.Context, _ struct{}, _ io.Reader) (Out, error) {
		return here(ctx), nil
	}).answer}
	return func(ctx context.Context) (answers []Out) {
		ctx, cancel := context.WithTimeout(ctx, lease/2)
		defer cancel()
		var asking sync.WaitGroup
		var mu sync.Mutex
		for _, other := range m.others() {
			asking.Go(func() {
				_ = ask(ctx, m.peers, other.Address, name, Key{}, struct{}{}, nil, func(out Out) bool {
					mu.Lock()
					defer mu.Unlock()
					answers = append(answers, out)
					return true
				})
			})
		}
		asking.Wait()
		return answers
	}
}

// An exchange is one HTTP/2 request. The asker sends nothing until the status says that the other
// holds the computer, so whatever fails before that has not begun. Then come a question and
// the content one way, and any number of replies the other.
type (
	question[In any] struct {
		In      In
		Content bool
	}
	reply[Out any] struct {
		Out  Out
		Last bool
		Err  *fault.Error
	}
)

func ask[In, Out any](
	ctx context.Context, p *peers, address, name string, key Key, in In, content io.Reader, yield func(Out) bool,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	body, send := io.Pipe()
	context.AfterFunc(ctx, func() { _ = send.CloseWithError(ctx.Err()) })
	to := url.URL{
		Scheme:   "https",
		Host:     address,
		Path:     "/" + protocol + "/" + name,
		RawQuery: url.Values{"bot": {key.Coworker}, "person": {key.Person}}.Encode(),
	}
	response, err := p.post(ctx, to.String(), body)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotBegun, err)
	}
	defer response.Body.Close()
	if response.Header.Get(protocolHeader) != protocol {
		return fmt.Errorf("%w: %w", errNotBegun, errOtherRelease)
	}
	if response.StatusCode != http.StatusOK {
		return errNotBegun
	}
	if err := MayAct(ctx); err != nil {
		return err
	}

	// If a write fails, the other side has stopped reading, and its reply says why.
	if gob.NewEncoder(send).Encode(question[In]{in, content != nil}) == nil && content != nil {
		if _, err := io.Copy(send, content); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			return err
		}
	}
	_ = send.Close()
	replies := gob.NewDecoder(response.Body)
	for {
		var r reply[Out]
		switch err := replies.Decode(&r); {
		case err != nil:
			return errors.Join(ErrInterrupted, ctx.Err())
		case r.Err != nil && r.Err.Code == fault.Internal:
			return errors.New(r.Err.Message)
		case r.Err != nil:
			return r.Err
		case r.Last || !yield(r.Out):
			return nil
		}
	}
}

// answerer is the side of an exchange that does the work.
type answerer struct {
	leased bool
	answer func(context.Context, Key, http.ResponseWriter, io.Reader) error
}

func (m *Member) answer(w http.ResponseWriter, request *http.Request) {
	ctx := request.Context()
	query := request.URL.Query()
	key := Key{query.Get("bot"), query.Get("person")}
	w.Header().Set(protocolHeader, protocol)
	name, sameProtocol := strings.CutPrefix(request.URL.Path, "/"+protocol+"/")
	work, known := m.works[name]
	known = known && sameProtocol
	answer := func(ctx context.Context) error { return work.answer(ctx, key, w, request.Body) }
	if known && !work.leased {
		_ = answer(ctx)
		return
	}
	if known {
		if h, _, _ := m.locate(ctx, key); h != nil {
			_ = m.runUnderLease(ctx, h, answer)
			return
		}
	}
	w.WriteHeader(http.StatusMisdirectedRequest)
}

func (w Work[In, Out]) answer(ctx context.Context, key Key, response http.ResponseWriter, request io.Reader) error {
	flush := http.NewResponseController(response).Flush
	replies := gob.NewEncoder(response)
	if err := flush(); err != nil {
		return err
	}
	var asked question[In]
	buffered := bufio.NewReader(request) // which gob does not read beyond
	if err := gob.NewDecoder(buffered).Decode(&asked); err != nil {
		return err
	}
	var content io.Reader
	if asked.Content {
		content = buffered
	}
	last := reply[Out]{Last: true}
	err := w(ctx, key, asked.In, content, func(out Out) bool {
		return replies.Encode(reply[Out]{Out: out}) == nil && flush() == nil
	})
	if known, ok := errors.AsType[*fault.Error](err); ok {
		last.Err = known
	} else if err != nil && ctx.Err() != nil {
		return err
	} else if err != nil {
		last.Err = &fault.Error{Message: "on another replica: " + err.Error()}
	}
	return replies.Encode(last)
}
