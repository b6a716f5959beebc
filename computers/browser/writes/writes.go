// Package writes is the exchange by which a browser has the server judge a request that can change something.
// The request stays paused in Chromium throughout.
//
// It is one stream. The browser sends a Request and its body. The server may answer that it is held, and then
// answers with its verdict. If that permits it, the browser says whether the request left: the page may have
// given it up meanwhile.
package writes

import (
	"context"
	"io"
	"net"
	"time"

	"openbot/computers/link"
)

const admit link.Method[Request, struct{}] = "browser.admit"

// patience is how long the server waits for the browser's part of the exchange.
const patience = 30 * time.Second

// Request is a paused request, but for its body.
type Request struct {
	// Thread is empty if the request is a worker's, and no tab shows the worker's site.
	Thread string
	// Page is the address of the frame that sends it, if that is known.
	Page        string
	Method, URL string
	// Masked, if set, is what rules and the audit log get in place of a URL that holds a secret.
	Masked string `json:",omitempty"`
	// Header has only the headers that say what the body is, or what is to be done.
	Header    map[string]string `json:",omitempty"`
	BodyBytes int64
	// Opaque is set if Chromium does not give all of the body, as with a stream or a file on disk.
	Opaque   bool `json:",omitempty"`
	Beacon   bool `json:",omitempty"`
	Document bool `json:",omitempty"` // it sends a form, and its answer is the frame's next page
	// Gesture is the number of the gesture that may have caused it, or 0.
	// During is set if the browser is still waiting for that gesture's consequences.
	Gesture int64 `json:",omitempty"`
	During  bool  `json:",omitempty"`
	// Secrets are those values in it that were entered as secrets, and that nobody may be shown.
	Secrets []string `json:",omitempty"`
}

// Verdict is the server's answer.
type Verdict struct {
	Held    bool `json:",omitempty"` // another verdict follows
	Allowed bool `json:",omitempty"`
	Reason  string
}

// Ask is the browser's side. It calls held if the request has to wait for a person, and send if it is permitted.
// send reports whether the request left. With no answer from the server, the verdict is a refusal.
func Ask(ctx context.Context, server *link.Conn, request Request, body []byte, held func(), send func() bool) Verdict {
	unanswered := Verdict{Reason: "The request could not be checked against the rules."}
	request.BodyBytes = int64(len(body))
	_, stream, err := admit.Open(ctx, server, request)
	if err != nil {
		return unanswered
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	if _, err := stream.Write(body); err != nil {
		return unanswered
	}
	for {
		var verdict Verdict
		switch err := link.ReadAnswer(stream, &verdict); {
		case err != nil:
			return unanswered
		case verdict.Held:
			held()
		case verdict.Allowed:
			_ = link.WriteAnswer(stream, send(), nil) // the server then counts the outcome as unknown
			return verdict
		default:
			return verdict
		}
	}
}

// Paused is a request as the server gets it. It is refused unless Send is called.
type Paused struct {
	Request
	Body io.Reader

	stream net.Conn
}

// Handle answers a browser's requests with judge, whose context ends with the link.
func Handle(conn *link.Conn, judge func(context.Context, *Paused)) {
	admit.HandleStream(conn, func(ctx context.Context, request Request) (struct{}, func(net.Conn), error) {
		return struct{}{}, func(stream net.Conn) {
			_ = stream.SetReadDeadline(time.Now().Add(patience))
			judge(ctx, &Paused{Request: request, Body: io.LimitReader(stream, request.BodyBytes), stream: stream})
		}, nil
	})
}

func (p *Paused) answer(verdict Verdict) error {
	_, _ = io.Copy(io.Discard, p.Body) // the browser reads nothing until it has written it all
	return link.WriteAnswer(p.stream, verdict, nil)
}

// Hold tells the browser that the request waits for a person.
func (p *Paused) Hold() { _ = p.answer(Verdict{Held: true}) }

// Refuse fails the request.
func (p *Paused) Refuse(reason string) { _ = p.answer(Verdict{Reason: reason}) }

// Send lets the request go, and reports whether it left. After an error that is not known.
func (p *Paused) Send() (sent bool, err error) {
	if err := p.answer(Verdict{Allowed: true}); err != nil {
		return false, err
	}
	_ = p.stream.SetReadDeadline(time.Now().Add(patience))
	err = link.ReadAnswer(p.stream, &sent)
	return sent, err
}
