package teams

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"openbot/gateway/base/fault"
)

const (
	channelID = "msteams"
	// clockSkew and keysLast are as Microsoft prescribes.
	clockSkew = 5 * time.Minute
	keysLast  = 24 * time.Hour
	// refetchAfter keeps tokens with unknown keys from having the list fetched again and again.
	refetchAfter = time.Minute
)

// ErrUnsigned is for a request that does not prove that it is from the Bot Framework, for this bot.
var ErrUnsigned = fault.New(fault.Unauthorized, "The request has no valid token of the Bot Framework.")

// keySet is the Bot Framework's issuer and signing keys.
type keySet struct {
	client      *http.Client
	metadataURL string

	mu             sync.Mutex
	known          signingKeys
	fetched, tried time.Time
	failure        error
}

type signingKeys struct {
	Issuer  string `json:"issuer"`
	KeysURL string `json:"jwks_uri"`
	// byID has the keys that are endorsed for Teams.
	byID map[string]jose.JSONWebKey
}

// current returns the keys, fetched anew if they are old or lack the one with an id.
func (s *keySet) current(ctx context.Context, id string) (signingKeys, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, has := s.known.byID[id]
	stale := time.Since(s.fetched) > keysLast
	if (stale || !has && id != "") && time.Since(s.tried) > refetchAfter {
		s.tried = time.Now()
		var keys signingKeys
		if keys, s.failure = s.fetch(ctx); s.failure == nil {
			s.known, s.fetched, stale = keys, time.Now(), false
		}
	}
	if stale {
		return signingKeys{}, unreachable(s.failure)
	}
	return s.known, nil
}

func (s *keySet) fetch(ctx context.Context) (keys signingKeys, err error) {
	// A caller who hangs up must not leave everybody without keys until the next try.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := s.get(ctx, s.metadataURL, &keys); err != nil {
		return keys, err
	}
	if keys.Issuer == "" {
		return keys, errors.New("the OpenID metadata names no issuer")
	}
	var list struct{ Keys []json.RawMessage }
	if err := s.get(ctx, keys.KeysURL, &list); err != nil {
		return keys, err
	}
	keys.byID = map[string]jose.JSONWebKey{}
	for _, raw := range list.Keys {
		var about struct {
			Kty          string   `json:"kty"`
			Kid          string   `json:"kid"`
			N            string   `json:"n"`
			E            string   `json:"e"`
			Endorsements []string `json:"endorsements"`
		}
		if json.Unmarshal(raw, &about) != nil || !slices.Contains(about.Endorsements, channelID) {
			continue
		}
		// The key is read without its certificates, which the library would also check.
		bare, _ := json.Marshal(about) // plain data
		var key jose.JSONWebKey
		if key.UnmarshalJSON(bare) == nil {
			keys.byID[key.KeyID] = key
		}
	}
	return keys, nil
}

func (s *keySet) get(ctx context.Context, address string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(request.URL.Host + " answered " + response.Status)
	}
	return decode(response.Body, into)
}

// Verify checks a request's Authorization header, and returns the connector service that its token vouches for.
func (a *Adapter) Verify(ctx context.Context, authorization string) (serviceURL string, err error) {
	raw, isBearer := strings.CutPrefix(authorization, "Bearer ")
	token, err := jwt.ParseSigned(raw, []jose.SignatureAlgorithm{jose.RS256})
	if err != nil || !isBearer {
		return "", ErrUnsigned
	}
	keys, err := a.keys.current(ctx, token.Headers[0].KeyID)
	if err != nil {
		return "", err
	}
	var claims jwt.Claims
	var own struct {
		ServiceURL string `json:"serviceurl"`
	}
	key, known := keys.byID[token.Headers[0].KeyID]
	if !known || token.Claims(key, &claims, &own) != nil || claims.Expiry == nil || own.ServiceURL == "" {
		return "", ErrUnsigned
	}
	expected := jwt.Expected{Issuer: keys.Issuer, AnyAudience: jwt.Audience{a.appID}}
	if claims.ValidateWithLeeway(expected, clockSkew) != nil {
		return "", ErrUnsigned
	}
	return own.ServiceURL, nil
}
