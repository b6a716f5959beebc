package api

import (
	"encoding/json"
	"math"
	"net/url"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"openbot/handlers"
)

type created struct {
	ID string `json:"id"`
}

type started struct {
	Turn string `json:"runId"`
}

// flag is a parameter that is on if it is "true".
type flag string

func (f flag) on() bool { return f == "true" }

func (flag) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeBoolean} }

// number is a parameter that is a whole number, as it was sent.
type number string

func (n number) value(name string, otherwise, least int64) (int64, error) {
	return handlers.WholeNumber(url.Values{name: {string(n)}}, name, otherwise, least)
}

func (number) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeInteger} }

// Part is the parameter that asks for a part of a long list.
type Part struct {
	Cursor string `query:"cursor" doc:"The previous answer's nextCursor."`
}

// place is where the list goes on, or zero for its start.
func (p Part) place() (int64, error) { return number(p.Cursor).value("cursor", 0, 0) }

// offset is place for a list that is counted in rows.
func (p Part) offset() (int32, error) {
	rows, err := p.place()
	return int32(min(rows, math.MaxInt32/2)), err
}

// More is in an answer that is a part of a long list.
type More struct {
	NextCursor string `json:"nextCursor,omitempty" doc:"Send it as cursor for the next part. The last part has none."`
}

// moreAt names the place of the next part, unless that is zero.
func moreAt(place int64) More {
	if place == 0 {
		return More{}
	}
	return More{strconv.FormatInt(place, 10)}
}

// cut ends a part that was read from an offset after so many rows.
func cut[T any](rows []T, offset int32, most int) ([]T, More) {
	if len(rows) <= most {
		return rows, More{}
	}
	return rows[:most], moreAt(int64(offset) + int64(most))
}

// raw is JSON that is passed on as it is, and has the shape of T.
type raw[T any] struct{ json.RawMessage }

func (raw[T]) Schema(r huma.Registry) *huma.Schema { return r.Schema(reflect.TypeFor[T](), true, "") }

type object = raw[map[string]any]

// listed returns a copy of a list that is never nil.
func listed[T any](list []T) []T { return append([]T{}, list...) }
