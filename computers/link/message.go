package link

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A message is its length in four bytes, a label, a newline and JSON. The label
// of a request is the method; that of an answer is empty, or an error's code.
const (
	maxRequest            = 8 << 20   // from the server
	maxCompartmentRequest = 256 << 10 // a request from a compartment, which may have maxOpen of them
	maxAnswer             = 32 << 20
	maxReason             = 8 << 10 // an error's message
)

// Code is the kind of an Error.
type Code string

// The kinds of Error. All but Failed and Unknown promise that nothing was done.
const (
	Failed  Code = "failed"  // tried, without success
	Unknown Code = "unknown" // sent, and never answered
	Invalid Code = "invalid" // cannot be done as asked
	Stale   Code = "stale"   // the element is gone, or no longer the one that was judged
	Refused Code = "refused" // the gateway or the workspace's bounds said no
	// Overtaken is for an action that was judged on an address, or on cached facts, that no longer hold.
	// It may be judged again.
	Overtaken Code = "overtaken"
)

// Error is a failure that crosses the link. Its message is written for the model to read.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the kind of the Error in err's chain, or Failed.
func CodeOf(err error) Code {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	return Failed
}

// WriteAnswer sends a further answer, out or err, on the stream of a method that was called with Open.
func WriteAnswer(w io.Writer, out any, err error) error { return reply(w, out, err) }

// ReadAnswer receives what WriteAnswer sent.
func ReadAnswer(r io.Reader, out any) error {
	code, body, err := readMessage(r, maxAnswer)
	if err != nil {
		return err
	}
	var message string
	if code != "" {
		out = &message
	}
	if err := json.Unmarshal(body, out); err != nil {
		return Errorf(Failed, "the answer over the link was malformed")
	}
	if code == "" {
		return nil
	}
	if !slices.Contains([]Code{Unknown, Invalid, Stale, Refused, Overtaken}, Code(code)) {
		code = string(Failed)
	}
	message = strings.ToValidUTF8(message[:min(len(message), maxReason)], "")
	return &Error{Code: Code(code), Message: strings.ReplaceAll(message, "\x00", "")}
}

func reply(w io.Writer, out any, err error) error {
	if err == nil {
		return writeMessage(w, "", out)
	}
	return writeMessage(w, string(CodeOf(err)), err.Error())
}

func writeMessage(w io.Writer, label string, value any) error {
	message := bytes.NewBufferString("0000" + label + "\n")
	encoder := json.NewEncoder(message)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	binary.BigEndian.PutUint32(message.Bytes(), uint32(message.Len()-4))
	if _, err := w.Write(message.Bytes()); err != nil {
		return ErrBroken
	}
	return nil
}

func readMessage(r io.Reader, limit uint32) (label string, body []byte, err error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return "", nil, ErrBroken
	}
	if size > limit {
		return "", nil, Errorf(Failed, "a message of %d bytes is over the link's limit of %d", size, limit)
	}
	// The buffer grows with what arrives, not with what was announced.
	message := bytes.NewBuffer(make([]byte, 0, min(size, 64<<10)+bytes.MinRead))
	if _, err := io.CopyN(message, r, int64(size)); err != nil {
		return "", nil, ErrBroken
	}
	head, body, _ := bytes.Cut(message.Bytes(), []byte("\n"))
	return string(head), body, nil
}
