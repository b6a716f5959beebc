package writes

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

// Patterns are the kinds of request that Chromium pauses: documents, and all others that can have any method.
var Patterns = []*fetch.RequestPattern{
	{ResourceType: network.ResourceTypeDocument},
	{ResourceType: network.ResourceTypeXHR},
	{ResourceType: network.ResourceTypeFetch},
	{ResourceType: network.ResourceTypePing},
	{ResourceType: network.ResourceTypeOther},
}

var (
	overrideHeaders = []string{"x-http-method-override", "x-http-method", "x-method-override"}
	bodyHeaders     = []string{"content-type", "content-encoding", "x-amz-target"}
)

// OnlyReads reports whether a request can go on without the server: its method changes nothing, and is not overridden.
func OnlyReads(request *network.Request) bool {
	for name := range request.Headers {
		if slices.Contains(overrideHeaders, strings.ToLower(name)) {
			return false
		}
	}
	reads := slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method)
	return reads && !strings.Contains(request.URL, "_method=")
}

// Describe returns what Chromium tells of a paused request, and its body.
func Describe(e *fetch.EventRequestPaused) (request Request, body []byte) {
	request = Request{
		Method:   e.Request.Method,
		URL:      e.Request.URL,
		Header:   map[string]string{},
		Opaque:   e.Request.HasPostData && len(e.Request.PostDataEntries) == 0,
		Beacon:   e.ResourceType == network.ResourceTypePing,
		Document: e.ResourceType == network.ResourceTypeDocument,
	}
	for name, value := range e.Request.Headers {
		name = strings.ToLower(name)
		if slices.Contains(overrideHeaders, name) || slices.Contains(bodyHeaders, name) {
			request.Header[name] = fmt.Sprintf("%.1000v", value)
		}
	}
	for _, entry := range e.Request.PostDataEntries {
		request.Opaque = request.Opaque || len(entry.Bytes) == 0
		body = append(body, entry.Bytes...)
	}
	return request, body
}

// Referrer is the address of the worker or page that sends a request, or its origin, as far as the headers tell.
func Referrer(request *network.Request) string {
	for _, name := range []string{"Origin", "Referer"} {
		if address, _ := request.Headers[name].(string); strings.HasPrefix(address, "http") {
			return address
		}
	}
	return request.URL
}
