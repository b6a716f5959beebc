package chromium

import (
	"bytes"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// preferences have the full browser download PDFs, keep no passwords and look nothing up.
const preferences = `{
	"plugins": {"always_open_pdf_externally": true},
	"credentials_enable_service": false,
	"autofill": {"profile_enabled": false, "credit_card_enabled": false},
	"printing": {"enabled": false},
	"safebrowsing": {"enabled": false},
	"search": {"suggest_enabled": false},
	"signin": {"allowed": false, "allowed_on_next_startup": false},
	"alternate_error_pages": {"enabled": false},
	"browser": {"enable_spellchecking": false},
	"spellcheck": {"dictionaries": [], "dictionary": ""},
	"net": {"network_prediction_options": 2},
	"profile": {"default_content_setting_values": {"automatic_downloads": 1}}
}`

func (o Options) home() string { return filepath.Join(o.Profile, "Home") }

// HasServiceWorkers reports whether a profile may hold a site's service worker.
func HasServiceWorkers(profile string) bool {
	_, err := os.Stat(filepath.Join(profile, "Default", "Service Worker"))
	return !errors.Is(err, os.ErrNotExist)
}

// prepareProfile makes the profile fit to start from, however its last browser ended.
func (o Options) prepareProfile(ctx context.Context) error {
	for _, lock := range []string{"SingletonLock", "SingletonSocket", "SingletonCookie"} {
		_ = os.Remove(filepath.Join(o.Profile, lock))
	}
	settings := filepath.Join(o.Profile, "Default")
	return errors.Join(
		os.MkdirAll(settings, 0o700),
		os.MkdirAll(o.home(), 0o700),
		os.WriteFile(filepath.Join(settings, "Preferences"), []byte(preferences), 0o600),
		o.trust(ctx),
	)
}

// trust makes the NSS database, where Chromium looks for private authorities, hold exactly o.CA.
func (o Options) trust(ctx context.Context) error {
	database := filepath.Join(o.home(), ".pki", "nssdb")
	trusted := filepath.Join(database, "trusted.pem")
	if before, _ := os.ReadFile(trusted); bytes.Equal(before, o.CA) {
		return nil
	}
	if err := errors.Join(os.RemoveAll(database), os.MkdirAll(database, 0o700)); err != nil {
		return err
	}
	for block, rest := pem.Decode(o.CA); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		add := exec.CommandContext(ctx, "certutil", "-A", "-d", "sql:"+database, "-t", "C,,", "-n",
			fmt.Sprint("authority ", len(rest)))
		add.Stdin = bytes.NewReader(block.Bytes)
		if output, err := add.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
			return errors.New("the browser needs certutil to trust OPENBOT_CA_FILE: install libnss3-tools")
		} else if err != nil {
			return fmt.Errorf("the browser cannot trust OPENBOT_CA_FILE: %s", bytes.TrimSpace(output))
		}
	}
	return os.WriteFile(trusted, o.CA, 0o600)
}
