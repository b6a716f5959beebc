package handlers

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
)

var errNotText = fault.New(fault.Invalid, "The request holds a NUL character or text that is not UTF-8.")

// checkInput bounds the body, and refuses paths, queries and forms that PostgreSQL could not hold.
// It parses forms here because FormValue hides the errors.
func checkInput(c echo.Context, limit int64) error {
	request := c.Request()
	// A route that streams files takes no more than others do of what is held in memory.
	if limit >= desktop.MaxFile && !isAPI(c) &&
		strings.HasPrefix(request.Header.Get("Content-Type"), echo.MIMEApplicationForm) {
		limit = defaultBodyLimit
	}
	if request.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	request.Body = http.MaxBytesReader(c.Response(), request.Body, limit)
	if !isAPI(c) {
		if err := request.ParseForm(); err != nil {
			return unreadable(err, "The form could not be read")
		}
		c.Set(formKey, request.PostForm)
	}
	if !isText(request.URL.Path) || !allText(c.QueryParams()) || !allText(request.PostForm) {
		return errNotText
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

func allText(values url.Values) bool {
	for _, list := range values {
		if !isText(strings.Join(list, "")) {
			return false
		}
	}
	return true
}

// ReadJSON decodes the request's body, whatever its Content-Type. An empty body is an empty object.
func ReadJSON(c echo.Context, into any) error { return decodeBody(c, into, json.Unmarshal) }

// ReadExactJSON is for a body in which leaving a field out lifts a limit. A misspelt field must not pass for that.
func ReadExactJSON(c echo.Context, into any) error {
	return decodeBody(c, into, func(text []byte, into any) error {
		if err := json.Unmarshal(text, into); err != nil {
			return err
		}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		return decoder.Decode(into)
	})
}

// ReadBody returns the request's whole body.
func ReadBody(c echo.Context) ([]byte, error) {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return nil, unreadable(err, "The body could not be read")
	}
	return body, nil
}

func decodeBody(c echo.Context, into any, decode func([]byte, any) error) error {
	body, err := ReadBody(c)
	if err != nil {
		return err
	}
	text := strings.TrimSpace(strings.TrimPrefix(string(body), "\ufeff"))
	if text == "" || text == "null" {
		text = "{}"
	}
	if !utf8.ValidString(text) {
		return errNotText
	}
	err = decode([]byte(text), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fault.New(fault.Invalid, "The body cannot be a JSON %s.", wrong.Value)
		}
		return fault.New(fault.Invalid, "%q cannot be a JSON %s.", wrong.Field, wrong.Value)
	}
	if err != nil {
		return unreadable(err, "The body is not valid JSON for this route")
	}
	return nil
}

// ReadUploads streams each file of a form to save. The fields that came before it are in the request's PostForm by
// then.
func ReadUploads(c echo.Context, save func(*multipart.Part) error) error {
	parts, err := c.Request().MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		return nil
	}
	for room := int64(defaultBodyLimit); err == nil; {
		var part *multipart.Part
		if part, err = parts.NextPart(); err != nil {
			break
		}
		// Browsers write a quotation mark in a file's name as %22.
		disposition := part.Header.Get("Content-Disposition")
		if !strings.Contains(disposition, "filename*=") {
			part.Header.Set("Content-Disposition", strings.ReplaceAll(disposition, "%22", `\"`))
		}
		if part.FileName() != "" {
			if err := save(part); err != nil {
				return err
			}
			continue
		}
		var value []byte
		value, err = io.ReadAll(io.LimitReader(part, room+1))
		room -= int64(len(part.FormName())+len(value)) + 1
		if room < 0 {
			return &http.MaxBytesError{Limit: defaultBodyLimit}
		}
		if !isText(string(value)) {
			return errNotText
		}
		c.Request().PostForm.Set(part.FormName(), string(value))
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
		return nil
	}
	return unreadable(err, "The form could not be read")
}

func unreadable(err error, what string) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return err
	}
	return fault.New(fault.Invalid, "%s: %v.", what, err)
}

func isAPI(c echo.Context) bool {
	return strings.HasPrefix(c.Request().URL.Path, "/api/") || strings.HasPrefix(c.Request().URL.Path, "/mcp/")
}

// IsHTMX reports whether htmx sent the request.
func IsHTMX(c echo.Context) bool { return c.Request().Header.Get("HX-Request") == "true" }

// UploadLimit is for a form with several files; each has its own limit too.
const UploadLimit = 1_000_000_000

// FormText is a text area's value with plain line ends.
func FormText(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
