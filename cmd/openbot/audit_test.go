package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/storage"
	"openbot/db"
	"openbot/gateway/audit"
)

func TestAuditCommands(t *testing.T) {
	// Not t.TempDir: as root the cluster runs as another user, and its socket needs a short path.
	dir, err := os.MkdirTemp("", "openbot-audit-")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	settings := config.Storage{DataDir: dir}
	st, err := storage.Open(t.Context(), settings, storage.Mode{Exclusive: true})
	require.NoError(t, err)
	defer st.Close()
	auditLog, err := st.OpenAuditLog(audit.Config{})
	require.NoError(t, err)
	defer auditLog.Close()
	_, err = auditLog.Record(t.Context(), audit.Entry{Type: audit.ActionAllowed, Actor: db.LocalAdmin, Payload: audit.Payload{Says: "Paid 10"}})
	require.NoError(t, err)

	bundle := filepath.Join(dir, "bundle")
	export := auditExportCommand{Storage: settings, File: bundle}
	require.NoError(t, export.Run(t.Context()))
	require.ErrorIs(t, export.Run(t.Context()), os.ErrExist)

	proof, err := auditLog.Proof(t.Context())
	require.NoError(t, err)
	save := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	offline := func(args ...string) error {
		return run(append([]string{"audit", "verify", "--data-dir", filepath.Join(dir, "none")}, args...))
	}
	checkpoint := save("checkpoint", proof.Checkpoint)
	utf16Key := save("key.txt", "\xff\xfe"+strings.Join(strings.Split(proof.PublicKey+"\r\n", ""), "\x00")+"\x00")
	require.NoError(t, offline(bundle, "--key", utf16Key, "--checkpoint", checkpoint))
	require.ErrorContains(t, offline(bundle), "needs --key")
	require.ErrorContains(t, offline(bundle, "--key", utf16Key, "--checkpoint", save("empty", "")), "is empty")
	text, err := os.ReadFile(bundle)
	require.NoError(t, err)
	edited := save("edited", strings.Replace(string(text), "Paid 10", "Paid 99", 1))
	require.ErrorContains(t, offline(edited, "--key", proof.PublicKey), "failed its verification")

	require.NoError(t, (&auditEraseCommand{Storage: settings, Person: "Dev@openbot.local", Yes: true}).Run(t.Context()))
	report, err := (&auditVerifyCommand{Storage: settings, Checkpoint: checkpoint}).verify(t.Context())
	require.NoError(t, err)
	require.Empty(t, report.Findings)
	require.EqualValues(t, 1, report.Erased)
}
