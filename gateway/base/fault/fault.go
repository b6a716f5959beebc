// Package fault marks the errors whose message is fit for a person to read.
// Any other error is internal: it is logged, and shown only as "something went wrong".
package fault

import (
	"errors"
	"fmt"
)

// Code is the kind of a fault. The handlers turn it into a status.
type Code string

// The kinds of fault.
const (
	Internal     Code = ""
	Invalid      Code = "invalid"
	Unauthorized Code = "unauthorized"
	Forbidden    Code = "forbidden"
	NotFound     Code = "not_found"
	Conflict     Code = "conflict"
	TooLarge     Code = "too_large"
	TooMany      Code = "too_many"
	Unavailable  Code = "unavailable"
)

// Error says what happened and what to try.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// New makes a fault with a formatted message.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the kind of the fault in err's chain, or Internal.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Internal
}

// fieldError is an error about one field of a form.
type fieldError struct {
	error
	field string
}

func (e fieldError) Unwrap() error { return e.error }

// In says which field an error is about, by the name or the label of its control. A nil error stays nil.
func In(field string, err error) error {
	if err == nil {
		return nil
	}
	return fieldError{err, field}
}

// Field makes a fault for input that is wrong in one field.
func Field(field, format string, args ...any) error { return In(field, New(Invalid, format, args...)) }

// FieldOf returns the field that err is about, if it says.
func FieldOf(err error) string {
	e, _ := errors.AsType[fieldError](err)
	return e.field
}
