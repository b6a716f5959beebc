package handlers

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/ops/idempotency"
)

const (
	// IdempotencyHeader makes a request to the API safe to send again.
	IdempotencyHeader = "Idempotency-Key"
	// MaxIdempotencyKey is the most bytes in a key.
	MaxIdempotencyKey = 255
	// readAhead is how much of a body is read before its key is claimed: all of any but a large file.
	readAhead = 16 << 20

	keyOwnerKey = "key owner"
	hungUpKey   = "hung up"
)

// KeyOwner says whose a request's Idempotency-Key is, and whose erasure takes the stored answer.
type KeyOwner struct{ Caller, Person string }

// SetKeyOwner is for the guard of a route whose callers are not people. Without it the route passes over keys.
// The handler may call it again to name the person, once it knows them.
func SetKeyOwner(c echo.Context, owner KeyOwner) { c.Set(keyOwnerKey, owner) }

func keyOwner(c echo.Context) KeyOwner {
	if id := person(c).ID; id != "" {
		return KeyOwner{Caller: "person " + id, Person: id}
	}
	owner, _ := c.Get(keyOwnerKey).(KeyOwner)
	return owner
}

// idempotent makes a guarded route act once for each Idempotency-Key. Keys are looked up behind the guard, so
// only a caller who may still use the route gets an answer again. The request is detached from its connection
// before the guard, so that it goes on when the client hangs up and still ends when its sign-in does.
func (r *Router) idempotent(guard echo.MiddlewareFunc, next echo.HandlerFunc) echo.HandlerFunc {
	plain := guard(next)
	keyed := guard(func(c echo.Context) error { return r.once(c, next) })
	return func(c echo.Context) error {
		request := c.Request()
		changesAPI := request.Method != http.MethodGet && strings.HasPrefix(c.Path(), "/api/")
		if !changesAPI || request.Header[IdempotencyHeader] == nil || r.config.Idempotency == nil {
			return plain(c)
		}
		detached, cancel := r.config.Idempotency.Detach(request.Context())
		defer cancel()
		c.Set(hungUpKey, request.Context().Done())
		c.SetRequest(request.WithContext(detached))
		defer c.SetRequest(request)
		return keyed(c)
	}
}

func (r *Router) once(c echo.Context, next echo.HandlerFunc) error {
	owner := keyOwner(c)
	keys := c.Request().Header[IdempotencyHeader]
	if owner.Caller == "" {
		return next(c)
	}
	if len(keys) != 1 || keys[0] == "" || len(keys[0]) > MaxIdempotencyKey {
		return fault.New(fault.Invalid, "Send one Idempotency-Key, of 1 to %d characters.", MaxIdempotencyKey)
	}
	body, err := hashBody(c.Request())
	if err != nil {
		return err
	}
	request := idempotency.Request{Caller: owner.Caller, Person: owner.Person, Key: keys[0], Hash: body.hash.Sum(nil)}
	claim, stored, err := r.config.Idempotency.Begin(ctx(c), request, c.Get(hungUpKey).(<-chan struct{}))
	switch {
	case errors.Is(err, idempotency.ErrUnknown):
		return c.JSON(http.StatusBadGateway, Failure{OutcomeUnknown: true, Message: "The first request with this " +
			"Idempotency-Key was cut off, and may or may not have acted. Check, and use a new key to try again."})
	case err != nil:
		return err
	case claim == nil:
		return answerAgain(c, body, stored)
	}
	return answerFirst(c, body, claim, next)
}

// hashedBody is a request's body with the hash of the request up to what has been read.
type hashedBody struct {
	io.Reader
	io.Closer
	hash hash.Hash
}

// hashBody reads ahead, so that a request that did not arrive whole claims no key.
func hashBody(request *http.Request) (*hashedBody, error) {
	sum := sha256.New()
	fmt.Fprintf(sum, "%s %q %q %q\n", request.Method, request.URL.Path, request.URL.Query().Encode(),
		request.Header.Get("If-Match"))
	rest := io.TeeReader(request.Body, sum)
	head, err := io.ReadAll(io.LimitReader(rest, readAhead))
	if err != nil {
		return nil, unreadable(err, "The body could not be read")
	}
	if len(head) < readAhead {
		rest = http.NoBody
	}
	body := &hashedBody{Reader: io.MultiReader(bytes.NewReader(head), rest), Closer: request.Body, hash: sum}
	request.Body = body
	return body, nil
}

// wholeHash reads what is left of the body.
func (b *hashedBody) wholeHash() ([]byte, error) {
	if _, err := io.Copy(io.Discard, b); err != nil {
		return nil, unreadable(err, "The body could not be read")
	}
	return b.hash.Sum(nil), nil
}

// storedAnswer is what a retry gets, if its whole hash is the same.
type storedAnswer struct {
	WholeHash []byte
	Status    int
	Header    http.Header
	Body      []byte
}

// heldWriter holds an answer back until it has been stored.
type heldWriter struct {
	http.ResponseWriter
	body bytes.Buffer
}

func (w *heldWriter) WriteHeader(int)             {}
func (w *heldWriter) Write(p []byte) (int, error) { return w.body.Write(p) }

func answerFirst(c echo.Context, body *hashedBody, claim *idempotency.Claim, next echo.HandlerFunc) error {
	response := c.Response()
	held := &heldWriter{ResponseWriter: response.Writer}
	response.Writer = held
	defer func() { response.Writer = held.ResponseWriter }()
	err := recovering(c, next)
	if err != nil && ctx(c).Err() != nil {
		claim.Finish(keyOwner(c).Person, nil)
		return err
	}
	if err != nil {
		fail(err, c)
	}
	whole, cutShort := body.wholeHash()
	if response.Status == http.StatusTooManyRequests || cutShort != nil && err != nil {
		claim.Release()
	} else {
		header := response.Header().Clone()
		header.Del("Set-Cookie")
		stored, _ := json.Marshal(storedAnswer{ // text and bytes always encode
			WholeHash: whole, Status: response.Status, Header: header, Body: held.body.Bytes(),
		})
		claim.Finish(keyOwner(c).Person, stored)
	}
	held.ResponseWriter.WriteHeader(response.Status)
	_, _ = held.body.WriteTo(held.ResponseWriter) // A client that has hung up asks again.
	return nil
}

func recovering(c echo.Context, next echo.HandlerFunc) (err error) {
	defer recoverAs(&err)
	return next(c)
}

func answerAgain(c echo.Context, body *hashedBody, stored []byte) error {
	var answer storedAnswer
	if err := json.Unmarshal(stored, &answer); err != nil {
		return err
	}
	whole, err := body.wholeHash()
	if err != nil {
		return err
	}
	if !bytes.Equal(whole, answer.WholeHash) {
		return idempotency.ErrReused
	}
	maps.Copy(c.Response().Header(), answer.Header)
	c.Response().Header().Set("Idempotent-Replayed", "true")
	if len(answer.Body) == 0 {
		return c.NoContent(answer.Status)
	}
	return c.Blob(answer.Status, answer.Header.Get("Content-Type"), answer.Body)
}
