package handlers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/views"
	"openbot/views/refill"
)

// A browser never stays on the answer to a form, which a reload would send again. A page that answers one is kept
// for a moment, and the browser is sent back to the form's own address, which shows that page once. When a handler
// returns an error, the page is the form's own, drawn again with the input and the message.

const (
	answerCookie = "openbot_answer"
	formKey      = "form"
	refusalKey   = "refusal"
)

// answer is a whole page, and the address at which it is to be shown.
type answer struct {
	Address string
	Status  int
	Header  http.Header
	Body    []byte
}

// formPage returns the address of the page of ours whose form a browser has posted, if that is what the request is.
func formPage(c echo.Context) string {
	request := c.Request()
	from, err := url.Parse(request.Referer())
	if err != nil || request.Method != http.MethodPost || !wantsPage(c) {
		return ""
	}
	ours := from.Host == request.Host || from.Scheme+"://"+from.Host == request.Header.Get("Origin")
	if !ours || strings.HasPrefix(from.RequestURI(), "//") {
		return ""
	}
	return from.RequestURI()
}

func wantsPage(c echo.Context) bool {
	header := c.Request().Header
	destination := header.Get("Sec-Fetch-Dest")
	return strings.HasPrefix(header.Get("Accept"), "text/html") && !IsHTMX(c) &&
		(destination == "" || destination == "document")
}

// noteRefusal remembers what a form is refused for, for the page that answers it.
func noteRefusal(c echo.Context, err error, message string) refill.Refusal {
	values, _ := c.Get(formKey).(url.Values)
	refusal := refill.Refusal{Action: c.Request().URL.Path, Values: values, Field: fault.FieldOf(err), Message: message}
	c.Set(refusalKey, refusal)
	return refusal
}

// sendPage answers with a whole page.
func sendPage(c echo.Context, status int, page []byte) (err error) {
	if refusal, ok := c.Get(refusalKey).(refill.Refusal); ok && c.Request().Method == http.MethodPost {
		if page, err = refill.Point(page, refusal); err != nil {
			return err
		}
	}
	return sendAnswer(c, status, page)
}

func sendAnswer(c echo.Context, status int, page []byte) error {
	address, keys := formPage(c), routerOf(c).config.Idempotency
	if address == "" || keys == nil || person(c).ID == "" {
		return c.HTMLBlob(status, page)
	}
	header := c.Response().Header().Clone()
	header.Del("Set-Cookie")
	kept, _ := json.Marshal(answer{address, status, header, page}) // text and bytes always encode
	id, err := keys.Keep(ctx(c), person(c).ID, kept)
	if err != nil {
		slog.Warn("the answer to a form could not be kept", "error", err)
		return c.HTMLBlob(status, page)
	}
	c.SetCookie(answerCookieFor(address, id, 60))
	return c.Redirect(http.StatusSeeOther, address)
}

func answerCookieFor(address, id string, seconds int) *http.Cookie {
	path, _, _ := strings.Cut(address, "?")
	return &http.Cookie{
		Name: answerCookie, Value: id, Path: path, MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

// showAnswer sends the page that was kept for this request, if one was.
func showAnswer(c echo.Context) (shown bool, err error) {
	cookie, err := c.Cookie(answerCookie)
	keys := routerOf(c).config.Idempotency
	if errors.Is(err, http.ErrNoCookie) || keys == nil || c.Request().Method != http.MethodGet || !wantsPage(c) {
		return false, nil
	}
	address := c.Request().URL.RequestURI()
	c.SetCookie(answerCookieFor(address, "", -1))
	kept, err := keys.Take(ctx(c), person(c).ID, cookie.Value)
	var a answer
	if err != nil || json.Unmarshal(kept, &a) != nil || a.Address != address {
		return false, err
	}
	for name, values := range a.Header {
		c.Response().Header()[name] = values
	}
	return true, c.HTMLBlob(a.Status, a.Body)
}

// returnForm answers a refused form with its own page. It reports false if that page is no longer there.
func returnForm(c echo.Context, status int, refusal refill.Refusal, allowHost string) (bool, error) {
	page, ok := redraw(c)
	if !ok {
		return false, nil
	}
	var notice bytes.Buffer
	if err := views.Refused(refusal.Message, allowHost).Render(ctx(c), &notice); err != nil {
		return true, err
	}
	filled, err := refill.Page(page.body.Bytes(), notice.Bytes(), refusal)
	if err != nil {
		return true, err
	}
	for _, name := range []string{"Content-Security-Policy", "Cross-Origin-Opener-Policy"} {
		c.Response().Header().Set(name, page.header.Get(name))
	}
	return true, sendAnswer(c, status, filled)
}

// redraw gets the form's page as its sender would, through the route's own access rule.
func redraw(c echo.Context) (*pageWriter, bool) {
	address := formPage(c)
	if address == "" || person(c).ID == "" {
		return nil, false
	}
	drawing, stop := context.WithCancel(ctx(c))
	defer stop()
	request, err := http.NewRequestWithContext(drawing, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, false
	}
	request.Host, request.RemoteAddr, request.TLS = c.Request().Host, c.Request().RemoteAddr, c.Request().TLS
	request.Header = c.Request().Header.Clone()
	page := &pageWriter{header: http.Header{}, stop: stop}
	routerOf(c).ServeHTTP(page, request)
	return page, page.isPage && bytes.Contains(page.body.Bytes(), []byte("<main"))
}

// pageWriter takes a page, and ends a request that is answered with anything else, such as a stream.
type pageWriter struct {
	header http.Header
	body   bytes.Buffer
	isPage bool
	stop   func()
}

func (w *pageWriter) Header() http.Header { return w.header }

func (w *pageWriter) Flush() {}

func (w *pageWriter) WriteHeader(status int) {
	w.isPage = status == http.StatusOK && w.header.Get("Content-Type") == echo.MIMETextHTMLCharsetUTF8 &&
		w.header.Get("Content-Disposition") == ""
	if !w.isPage {
		w.stop()
	}
}

func (w *pageWriter) Write(p []byte) (int, error) {
	if !w.isPage {
		return 0, errors.New("the answer is not a page")
	}
	return w.body.Write(p)
}
