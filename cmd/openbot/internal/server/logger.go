package server

import (
	"log/slog"
	"os"
	"sync/atomic"

	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// logSecrets is the vault, once it is open.
var logSecrets atomic.Pointer[vault.Vault]

// NewLogger returns a logger that takes from each line the vault's secrets, whatever looks like one, and addresses'
// users and queries.
func NewLogger(format string) *slog.Logger {
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
			return attr
		}
		text := attr.Value.String()
		if secrets := logSecrets.Load(); secrets != nil {
			text = secrets.Scrub(text)
		}
		return slog.String(attr.Key, policy.RedactText(text))
	}}
	info, err := os.Stderr.Stat()
	terminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	if format == "text" || format == "auto" && terminal {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}
