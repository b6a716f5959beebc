package builtin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/agui"
)

// This file has what Azure, Bedrock and Vertex add to their models' own formats: addresses and credentials.
// Only a credential that an administrator gave is used, never one that the machine happens to have.

const azurePath = "/openai/v1"

// cleanCloudURL cuts an address that was copied from a cloud's console down to its base.
func cleanCloudURL(provider string, u *url.URL) {
	switch provider {
	case azure:
		// Azure's own hosts serve the v1 API, which needs no version. A gateway in front may need the older form.
		if u.Path == "" || strings.HasSuffix(u.Hostname(), ".azure.com") {
			u.Path = azurePath
			u.RawQuery = ""
		}
	case bedrock:
		u.Path = ""
	case vertex:
		u.Path, _, _ = strings.Cut(u.Path, "/publishers/")
	}
}

// vertexURL is where Vertex streams t's answers.
func (t target) vertexURL() string {
	model := url.PathEscape(t.model)
	if t.dialect == anthropicDialect {
		return t.root() + "/publishers/anthropic/models/" + model + ":streamRawPredict"
	}
	return t.root() + "/publishers/google/models/" + model + ":streamGenerateContent?alt=sse"
}

var (
	vertexHost = regexp.MustCompile(`^https://([a-z0-9-]+-)?aiplatform\.googleapis\.com/`)
	awsRegion  = regexp.MustCompile(`\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\.`)
	// awsKeyPair is an access key's id and secret, and perhaps a session token.
	awsKeyPair = regexp.MustCompile(`^(A[KS]IA[A-Z0-9]+):([^:]+)(?::(.+))?$`)
)

func (t target) hasAWSKeyPair() bool { return t.ID == bedrock && awsKeyPair.MatchString(t.key) }

// signForAWS adds a Signature Version 4, for the region that the address names.
func (t target) signForAWS(req *http.Request, body []byte) error {
	region := awsRegion.FindStringSubmatch(req.URL.Host)
	if region == nil {
		return fault.New(fault.Invalid, "An access key needs an address that names its region, such as %s.", t.Example)
	}
	pair := awsKeyPair.FindStringSubmatch(t.key)
	credentials := aws.Credentials{AccessKeyID: pair[1], SecretAccessKey: pair[2], SessionToken: pair[3]}
	sum := sha256.Sum256(body)
	return signer.NewSigner().SignHTTP(req.Context(), credentials, req,
		hex.EncodeToString(sum[:]), "bedrock", region[1], time.Now())
}

func (t target) hasServiceAccount() bool { return t.ID == vertex && strings.HasPrefix(t.key, "{") }

// serviceAccountToken exchanges a Google service account's JSON key for an access token, which it keeps.
func (m *Models) serviceAccountToken(ctx context.Context, key string) (string, error) {
	source, known := m.learned.tokens.Load(key)
	if !known {
		fresh, err := m.serviceAccount(key)
		if err != nil {
			return "", err
		}
		source, _ = m.learned.tokens.LoadOrStore(key, fresh)
	}
	granted, err := source.(oauth2.TokenSource).Token()
	if denied, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return "", fault.New(fault.Unavailable, "Google gave no token for the service account's key (status %d). "+
			"An administrator can replace it in the model set-up.", denied.Response.StatusCode)
	}
	if err != nil {
		return "", agui.Unreachable(ctx, "the service account's token server", err)
	}
	return granted.AccessToken, nil
}

func (m *Models) serviceAccount(key string) (oauth2.TokenSource, error) {
	var file struct {
		Email      string `json:"client_email"`
		PrivateKey string `json:"private_key"`
		KeyID      string `json:"private_key_id"`
		TokenURI   string `json:"token_uri"`
	}
	err := json.Unmarshal([]byte(key), &file)
	if err != nil || file.Email == "" || file.TokenURI == "" || !strings.Contains(file.PrivateKey, "PRIVATE KEY") {
		return nil, fault.New(fault.Invalid, "That is not a service account's key. Paste the whole of its JSON file.")
	}
	config := jwt.Config{
		Email: file.Email, PrivateKey: []byte(file.PrivateKey), PrivateKeyID: file.KeyID, TokenURL: file.TokenURI,
		Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"},
	}
	client := withoutRedirects(m.config.Client)
	client.Timeout = 30 * time.Second
	return config.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, client)), nil
}
