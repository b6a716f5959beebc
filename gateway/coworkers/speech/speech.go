// Package speech turns dictation and voice notes into text, through an endpoint that speaks OpenAI's
// transcription API. Audio is passed on and never stored.
package speech

import (
	"context"
	"io"
	"net/http"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/vault"
)

// The name of the endpoint's key in the vault.
const (
	keyKind     = "model"
	keyProvider = "transcription"
	keyID       = "key"
)

var errNotSetUp = fault.New(fault.Conflict,
	"Speech cannot be turned into text here. An administrator can set that up under Administration, Speech.")

// Config is what the service needs.
type Config struct {
	Store *db.Store
	Audit *audit.Log
	Vault *vault.Vault
	// Client must dial through the address guard.
	Client *http.Client
}

// Service transcribes, and keeps the administrator's choice of endpoint.
type Service struct {
	config Config
	chosen *db.Mirror[db.Transcription]
}

// Endpoint is where audio is sent.
type Endpoint struct{ BaseURL, Model, Key string }

// New returns the service.
func New(ctx context.Context, config Config) (*Service, error) {
	load := func(ctx context.Context) (db.Transcription, error) {
		row, err := config.Store.TranscriptionGet(ctx)
		if db.Missing(err) {
			err = nil
		}
		return row, err
	}
	chosen, err := db.NewMirror(ctx, config.Store, "transcription", load)
	return &Service{config: config, chosen: chosen}, err
}

// IsAudio reports whether a file of this media type is worth transcribing.
func IsAudio(mediaType string) bool { return strings.HasPrefix(strings.ToLower(mediaType), "audio/") }

// Ready reports whether an endpoint is set up.
func (s *Service) Ready() bool { return s.chosen.Get().BaseURL != "" }

// Current returns the endpoint in use, without its key.
func (s *Service) Current() Endpoint {
	row := s.chosen.Get()
	return Endpoint{BaseURL: row.BaseURL, Model: row.Model}
}

// Transcribe returns what is said in a recording. The extension of its name tells the endpoint its format.
func (s *Service) Transcribe(ctx context.Context, name string, audio io.Reader) (text string, err error) {
	endpoint := s.Current()
	if endpoint.BaseURL == "" {
		return "", errNotSetUp
	}
	if endpoint.Key, err = s.storedKey(ctx); err != nil {
		return "", err
	}
	return endpoint.transcribe(ctx, s.config.Client, name, audio)
}

func (s *Service) storedKey(ctx context.Context) (string, error) {
	key, err := s.config.Vault.Secret(ctx, keyKind, keyProvider, keyID)
	if fault.CodeOf(err) == fault.NotFound {
		return "", nil
	}
	return key, err
}

// Choose has the endpoint transcribe a second of silence, and then puts it in use. With no key it takes the
// stored one, but only for the address that it was given for.
func (s *Service) Choose(ctx context.Context, actor string, endpoint Endpoint) (err error) {
	endpoint.BaseURL = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(endpoint.BaseURL), "/"), route)
	endpoint.Model = strings.TrimSpace(endpoint.Model)
	endpoint.Key = strings.TrimSpace(endpoint.Key)
	address, ok := web.Parse(endpoint.BaseURL)
	if !ok || address.User != nil || address.RawQuery != "" || len(endpoint.BaseURL) > 500 {
		return fault.Field("baseUrl", "Give an address such as https://api.openai.com/v1, with no key in it.")
	}
	if endpoint.Model == "" || len(endpoint.Model) > 200 {
		return fault.Field("model", "Give the model's name, such as whisper-1.")
	}
	if endpoint.Key == "" && endpoint.BaseURL == s.Current().BaseURL {
		if endpoint.Key, err = s.storedKey(ctx); err != nil {
			return err
		}
	}
	if _, err := endpoint.transcribe(ctx, s.config.Client, "silence.wav", silence()); err != nil {
		return err
	}
	// The old key goes first and the new one comes last, so that neither is ever sent to the other's address.
	if err := s.config.Vault.RevokeByName(ctx, actor, keyKind, keyProvider, keyID); err != nil {
		return err
	}
	says := "Chose " + endpoint.Model + " at " + address.Host + " for speech"
	err = s.change(ctx, actor, "transcription_set", says, func(q *db.Queries) error {
		return q.TranscriptionSet(ctx, db.TranscriptionSetParams{BaseURL: endpoint.BaseURL, Model: endpoint.Model})
	})
	if err != nil || endpoint.Key == "" {
		return err
	}
	draft := vault.Draft{Kind: keyKind, Provider: keyProvider, KeyID: keyID, Values: vault.One(endpoint.Key)}
	_, err = s.config.Vault.Put(ctx, actor, draft)
	return err
}

// Clear switches transcription off, and erases the key.
func (s *Service) Clear(ctx context.Context, actor string) error {
	if err := s.config.Vault.RevokeByName(ctx, actor, keyKind, keyProvider, keyID); err != nil {
		return err
	}
	return s.change(ctx, actor, "transcription_removed", "Switched speech off", func(q *db.Queries) error {
		return q.TranscriptionClear(ctx)
	})
}

func (s *Service) change(ctx context.Context, actor, change, says string, write func(*db.Queries) error) error {
	entry := audit.Entry{
		Type: audit.ConfigurationChanged, Actor: actor, TargetType: "model", TargetID: keyProvider,
		Payload: audit.Payload{Change: change, Says: says},
	}
	if err := s.config.Audit.Change(ctx, entry, write); err != nil {
		return err
	}
	return s.chosen.Refresh(ctx)
}
