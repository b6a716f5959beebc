package audit

import (
	"bytes"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"errors"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"openbot/db"
)

// origin names the log in its checkpoints and its public key.
const origin = "openbot-audit"

// keys sign checkpoints and authenticate rows between their writing and their sealing.
type keys struct {
	signer   note.Signer
	verifier note.Verifier
	public   string
	rows     []byte
}

func deriveKeys(secret []byte) (keys, error) {
	if len(secret) < 32 {
		return keys{}, errors.New("audit: the secret must have at least 32 bytes")
	}
	derived, err := hkdf.Key(sha256.New, secret, nil, "openbot audit keys", 64)
	if err != nil {
		return keys{}, err
	}
	private, public, err := note.GenerateKey(bytes.NewReader(derived[:32]), origin)
	if err != nil {
		return keys{}, err
	}
	signer, err := note.NewSigner(private)
	if err != nil {
		return keys{}, err
	}
	verifier, err := note.NewVerifier(public)
	return keys{signer: signer, verifier: verifier, public: public, rows: derived[32:]}, err
}

func (k keys) mac(leaf tlog.Hash) []byte {
	mac := hmac.New(sha256.New, k.rows)
	mac.Write(leaf[:])
	return mac.Sum(nil)[:16]
}

// authentic reports whether the row is as a server with this key wrote it.
func (k keys) authentic(e *db.AuditEvent, leaf tlog.Hash) bool { return hmac.Equal(e.Mac, k.mac(leaf)) }
