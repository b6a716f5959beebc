package vault

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/audit/audittest"
	"openbot/gateway/base/fault"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const admin = db.LocalAdmin

func open(t *testing.T, store *db.Store, configured ...string) *Vault {
	v, err := New(t.Context(), store, audittest.New(t, store), Key{1}, configured...)
	require.NoError(t, err)
	return v
}

func modelKey(secret string) Draft {
	return Draft{Kind: "model", Provider: "openai", KeyID: "main", Values: One(secret)}
}

func TestACredentialsLife(t *testing.T) {
	ctx, store := t.Context(), dbtest.New(t)
	v := open(t, store)
	replica := open(t, dbtest.Replica(t, store))
	secret := func() string {
		secret, _ := replica.Secret(ctx, "model", "openai", "main")
		return secret
	}

	created, err := v.Create(ctx, admin, modelKey("first-secret"))
	require.NoError(t, err)
	assert.Equal(t, "first-secret", secret())
	assert.True(t, v.For("").Holds("my first-secret"))
	_, err = v.Create(ctx, admin, modelKey("another"))
	assert.Equal(t, fault.Conflict, fault.CodeOf(err))

	rotated, err := v.Put(ctx, admin, modelKey("second-secret"))
	require.NoError(t, err)
	assert.Equal(t, created.ID, rotated.ID)
	assert.Equal(t, "second-secret", secret())
	require.Eventually(t, func() bool {
		return replica.For("").Holds("second-secret")
	}, time.Minute, 10*time.Millisecond)

	var stored string
	require.NoError(t, store.Pool.QueryRow(ctx,
		`SELECT concat((SELECT string_agg(encode(sealed, 'escape'), '') FROM credential_secrets),
		(SELECT json_agg(c) FROM credentials c), (SELECT json_agg(a) FROM audit_contents a))`).Scan(&stored))
	assert.Equal(t, stored, v.Scrub(stored))

	require.NoError(t, v.Revoke(ctx, admin, "", created.ID))
	_, err = replica.Reveal(ctx, created.ID)
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	_, err = v.Rotate(ctx, admin, "", created.ID, One("revived"))
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	_, err = v.Put(ctx, admin, modelKey("third-secret"))
	require.NoError(t, err)

	var events []string
	require.NoError(t,
		store.Pool.QueryRow(ctx, `SELECT array_agg(event_type ORDER BY id) FROM audit_events`).Scan(&events))
	assert.Equal(t, []string{
		"credential.created", "credential.rotated", "credential.revoked", "credential.created",
	}, events)
}

func TestNothingChangesWithoutItsAuditRow(t *testing.T) {
	ctx, store := t.Context(), dbtest.New(t)
	v := open(t, store)
	created, err := v.Create(ctx, admin, modelKey("first-secret"))
	require.NoError(t, err)
	_, err = store.Pool.Exec(ctx, `ALTER TABLE audit_events ADD CHECK (false) NOT VALID`)
	require.NoError(t, err)

	_, err = v.Rotate(ctx, admin, "", created.ID, One("second-secret"))
	assert.Error(t, err)
	assert.Error(t, v.Revoke(ctx, admin, "", created.ID))
	values, err := v.Reveal(ctx, created.ID)
	require.NoError(t, err)
	assert.Equal(t, One("first-secret"), values)
}

func TestALoginIsItsOwnersAlone(t *testing.T) {
	ctx := t.Context()
	v := open(t, dbtest.New(t))
	login, err := v.Create(ctx, "ann", Draft{
		Kind: "login", Provider: "https://shop.example", KeyID: "ann", Owner: "ann",
		Metadata: map[string]any{"username": "ann"},
		Values:   Values{"password": "correct horse", "totp": "JBSWY3DPEHPK3PXP"},
	})
	require.NoError(t, err)
	assert.Equal(t, "[REDACTED], [REDACTED]", v.Scrub("correct+horse, JBSWY3DPEHPK3PXP"))
	assert.Equal(t, "a [REDACTED]", v.For("ann").Scrub("a correct horse"))
	assert.Equal(t, "a correct horse", v.For("bo").Scrub("a correct horse"), "a colleague cannot try words against it")

	for _, other := range []string{"", "bo"} {
		listed, err := v.List(ctx, other)
		require.NoError(t, err)
		assert.Empty(t, listed)
		_, err = v.Rotate(ctx, admin, other, login.ID, One("stolen"))
		assert.Equal(t, fault.NotFound, fault.CodeOf(err))
		assert.Equal(t, fault.NotFound, fault.CodeOf(v.Revoke(ctx, admin, other, login.ID)))
	}
	rotated, err := v.Rotate(ctx, "ann", "ann", login.ID, Values{"password": "battery staple"})
	require.NoError(t, err)
	assert.JSONEq(t, `{"username": "ann"}`, string(rotated.Metadata))
}

func TestABadDraftIsRefused(t *testing.T) {
	v := open(t, dbtest.New(t))
	for name, spoil := range map[string]func(*Draft){
		"kind":     func(d *Draft) { d.Kind = "other" },
		"provider": func(d *Draft) { d.Provider = " " },
		"key id":   func(d *Draft) { d.KeyID = "a\x00" },
		"NUL":      func(d *Draft) { d.Metadata = map[string]any{"note": "\x00"} },
		"empty":    func(d *Draft) { d.Values = One("\n") },
		"UTF-8":    func(d *Draft) { d.Values = One("\xff") },
		"64 KiB":   func(d *Draft) { d.Values = One(strings.Repeat("x", maxValues)) },
	} {
		draft := modelKey("a secret")
		spoil(&draft)
		_, err := v.Create(t.Context(), admin, draft)
		assert.ErrorContains(t, err, name)
		assert.NotEqual(t, fault.Internal, fault.CodeOf(err), name)
	}
}

func TestASealedValueOpensOnlyWithItsKeyAndPurpose(t *testing.T) {
	store := dbtest.New(t)
	v := open(t, store)
	sealed := v.Seal([]byte("plain"), "state")
	plain, err := open(t, store).Open(sealed, "state")
	require.NoError(t, err)
	assert.Equal(t, "plain", string(plain))
	assert.NotEqual(t, sealed, v.Seal(plain, "state"))

	_, err = v.Open(sealed, "other")
	assert.ErrorIs(t, err, ErrUnreadable)
	_, err = v.Open(sealed[:5], "state")
	assert.ErrorIs(t, err, ErrUnreadable)
	_, err = New(t.Context(), store, nil, Key{2})
	assert.ErrorContains(t, err, "KEY_ENCRYPTION_KEY")
}

func TestLoadKey(t *testing.T) {
	encode := base64.StdEncoding.EncodeToString
	file := filepath.Join(t.TempDir(), "data", "key")
	want := Key{1, 2, 3}
	got, err := LoadKey("\ufeff"+encode(want[:])+"\r\n", file)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.NoFileExists(t, file)
	for setting, cause := range map[string]string{
		"no key!": "not base64", encode(want[:16]): "16 bytes", encode(make([]byte, 32)): "zeros",
	} {
		_, err := LoadKey(setting, file)
		assert.ErrorContains(t, err, cause)
	}

	var starts sync.WaitGroup
	keys := make([]Key, 4)
	for i := range keys {
		starts.Go(func() { keys[i], _ = LoadKey("", file) })
	}
	starts.Wait()
	assert.NotZero(t, keys[0])
	assert.Equal(t, []Key{keys[0], keys[0], keys[0], keys[0]}, keys)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestScrub(t *testing.T) {
	v := open(t, dbtest.New(t), "Bearer tok/12345", "12345678", "short", "")
	for text, want := range map[string]string{
		"a short note, 100% sure%": "a short note, 100% sure%",
		"x%20=tok%2f12345&y=%41":   "x%20=[REDACTED]&y=%41",
		"tok/12345678 overlaps":    "[REDACTED] overlaps",
		"Auth: Bearer tok/12345":   "Auth: [REDACTED]",
	} {
		assert.Equal(t, want, v.Scrub(text))
	}
}

func TestALineOfAKeyIsASecretByItself(t *testing.T) {
	first := strings.Repeat("Ab1/", 16)
	second := strings.Repeat("Cd2+", 16)
	v := open(t, dbtest.New(t), "-----BEGIN KEY-----\n"+first+"\r\n"+second+"\n-----END KEY-----\n")
	assert.Equal(t,
		"key: |\n  -----BEGIN KEY-----\n  [REDACTED]\n", v.Scrub("key: |\n  -----BEGIN KEY-----\n  "+first+"\n"))
}

func TestWhoseSecretCountsWhere(t *testing.T) {
	v := open(t, dbtest.New(t), "ollama")
	login := Draft{Kind: "login", Provider: "https://shop.example", KeyID: "shop", Owner: "ann", Values: One("4711")}
	_, err := v.Create(t.Context(), "ann", login)
	require.NoError(t, err)
	v.MaskSupplied("ann", "from the box")

	const text = "ollama, 4711, 147110, from the box"
	assert.Equal(t, "ollama, [REDACTED], 147110, [REDACTED]", v.For("ann").Scrub(text))
	assert.Equal(t, text, v.For("bo").Scrub(text))
	assert.Equal(t, text, v.Deployment().Scrub(text))
}
