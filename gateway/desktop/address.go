package desktop

import (
	"net"
	"net/url"
	"strings"

	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

const maxURL = 32 << 10

// ErrNotWeb refuses an address that is not a web page's.
var ErrNotWeb = calls.Stopf(calls.Refused, "Only http and https addresses can be opened.")

// WebAddress writes an address as the browser will request it, so that the rules
// judge that. Where the two still differ, the browser has its own form judged too.
func WebAddress(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if len(typed) > maxURL {
		return "", calls.Stopf(calls.Invalid, "The address is longer than the limit of %d bytes.", maxURL)
	}
	scheme, rest, found := strings.Cut(typed, ":")
	if !found || strings.Contains(scheme, "/") || strings.IndexAny(rest, "0123456789") == 0 {
		typed = "https://" + typed
	}
	address, err := url.Parse(typed)
	switch {
	case err != nil && HostPort(typed) != "":
		return typed, nil
	case err != nil || (strings.HasPrefix(address.Scheme, "http") && address.Hostname() == ""):
		return "", calls.Stopf(calls.Invalid, "That is not a web address. Give one like https://example.com/page.")
	case HostPort(typed) == "":
		return typed, nil
	}
	address = address.ResolveReference(address)
	address.Host = policy.PageAt(typed).Host
	if address.Path == "" {
		address.Path = "/"
	}
	return address.String(), nil
}

// HostPort is the address that a web URL is fetched from, or "" for any other URL.
func HostPort(address string) string {
	page, err := url.Parse(address)
	if err != nil {
		// Browsers take paths that Go does not, such as one with a stray percent sign.
		page, err = url.Parse(strings.ReplaceAll(address, "%", "%25"))
	}
	if err != nil || page.Hostname() == "" {
		return ""
	}
	port, web := defaultPorts[page.Scheme]
	if !web {
		return ""
	}
	if page.Port() != "" {
		port = page.Port()
	}
	return net.JoinHostPort(strings.ToLower(page.Hostname()), port)
}

// OriginOf is the scheme, host and port of a web address, or "" for any other.
func OriginOf(address string) string {
	page, err := url.Parse(address)
	if err != nil || HostPort(address) == "" {
		return ""
	}
	return page.Scheme + "://" + policy.PageAt(address).Host
}
