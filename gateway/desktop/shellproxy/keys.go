package shellproxy

import (
	"encoding/base64"
	"net/http"
	"strings"
)

// Key is an API key, and the text that stands for it in a command.
type Key struct{ Placeholder, Value string }

// In reports whether a request's headers have the key's placeholder.
func (k Key) In(header http.Header) bool {
	for _, values := range header {
		for _, value := range values {
			if k.swapIn(value) != value {
				return true
			}
		}
	}
	return false
}

// swapIn replaces the placeholder in a header's value, also inside the base64 of Basic authentication.
func (k Key) swapIn(value string) string {
	scheme, encoded, _ := strings.Cut(value, " ")
	if strings.EqualFold(scheme, "Basic") {
		login, err := base64.StdEncoding.DecodeString(encoded)
		if err == nil && strings.Contains(string(login), k.Placeholder) {
			swapped := strings.ReplaceAll(string(login), k.Placeholder, k.Value)
			return scheme + " " + base64.StdEncoding.EncodeToString([]byte(swapped))
		}
	}
	return strings.ReplaceAll(value, k.Placeholder, k.Value)
}

type keyring []Key

func (keys keyring) swap(header http.Header) {
	for _, key := range keys {
		for _, values := range header {
			for i := range values {
				values[i] = key.swapIn(values[i])
			}
		}
	}
}
