//go:build reach

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	mailbox      = "coworkers@office.test"
	mailPassword = "the-mailbox-password"
	// passedDMARC is what the receiving server would put on top of a mail from office.test.
	passedDMARC = "Authentication-Results: mx.office.test; dmarc=pass (p=REJECT) header.from=office.test\n"
)

// mailServers are Dovecot, for IMAP, and aiosmtpd, for SMTP, as `.ci/apps --mail-servers` installs them.
type mailServers struct {
	t          testing.TB
	maildir    string
	imap, smtp string
	relayed    transcript
}

// sentMail is a mail that the SMTP server has accepted. The names in Header are in lower case.
type sentMail struct {
	Recipients    []string
	Header, Files map[string]string
	Text          string
}

func startMailServers(t testing.TB) *mailServers {
	installed, err := filepath.Abs("../../../.cache/apps")
	require.NoError(t, err)
	libraries, _ := filepath.Glob(installed + "/debian/usr/lib/*-linux-gnu")
	require.NotEmpty(t, libraries, "`make test-reach` installs the mail servers")
	// The path of a socket must be short.
	dir, err := os.MkdirTemp("", "mail")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	m := &mailServers{t: t, maildir: filepath.Join(dir, "mail")}
	for _, folder := range []string{"cur", "new", "tmp"} {
		require.NoError(t, os.MkdirAll(filepath.Join(m.maildir, folder), 0o755))
	}
	m.imap = m.start(func(port string) *exec.Cmd {
		values := map[string]string{"DIR": dir, "IMAP_PORT": port, "PASSWORD": mailPassword}
		config := os.Expand(readText(t, "apps/testdata/roundcube/dovecot.conf"), func(name string) string { return values[name] })
		config += "auth_mechanisms = plain xoauth2\nauth_failure_delay = 0\n"
		require.NoError(t, os.WriteFile(dir+"/dovecot.conf", []byte(config), 0o644))
		cmd := exec.Command("apps/testdata/roundcube/dovecot.sh", installed+"/debian", dir+"/dovecot.conf")
		cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+libraries[0])
		return cmd
	})
	m.smtp = m.start(func(port string) *exec.Cmd {
		cmd := exec.Command(installed+"/python/bin/python", "testdata/mail/relay.py", port, mailbox, mailPassword)
		cmd.Stdout = &m.relayed
		return cmd
	})
	return m
}

// start runs a server on a free port until the test ends, and returns its address once it listens.
func (m *mailServers) start(command func(port string) *exec.Cmd) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(m.t, err)
	address = listener.Addr().String()
	cmd := command(strings.TrimPrefix(address, "127.0.0.1:"))
	listener.Close()
	var log transcript
	cmd.Stderr, cmd.SysProcAttr = &log, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(m.t, cmd.Start())
	m.t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if _ = cmd.Wait(); m.t.Failed() {
			m.t.Log(log.String())
		}
	})
	eventually(m.t, cmd.String(), func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return address
}

func (m *mailServers) settings() url.Values {
	return url.Values{"address": {mailbox}, "imap": {m.imap}, "smtp": {m.smtp}, "verifier": {"mx.office.test"}, "password": {mailPassword}}
}

// deliver puts a mail in the inbox, as a delivery agent would.
func (m *mailServers) deliver(text string) {
	name := rand.Text()
	draft := filepath.Join(m.maildir, "tmp", name)
	require.NoError(m.t, os.WriteFile(draft, []byte(text), 0o644))
	require.NoError(m.t, os.Rename(draft, filepath.Join(m.maildir, "new", name)))
}

// awaitRead waits until Dovecot has marked so many mails as read.
func (m *mailServers) awaitRead(count int) {
	m.t.Helper()
	eventually(m.t, "mail that is marked as read", func() bool {
		read, _ := filepath.Glob(filepath.Join(m.maildir, "cur", "*:2,S"))
		return len(read) == count
	})
}

func (m *mailServers) sent() (all []sentMail) {
	for line := range strings.Lines(m.relayed.String()) {
		var mail sentMail
		if json.Unmarshal([]byte(line), &mail) == nil {
			all = append(all, mail)
		}
	}
	return all
}

// await returns the first mail that was sent with the words in its text.
func (m *mailServers) await(words string) (found sentMail) {
	m.t.Helper()
	eventually(m.t, "a mail that says "+words, func() bool {
		for _, found = range m.sent() {
			if strings.Contains(found.Text, words) {
				return true
			}
		}
		return false
	})
	return found
}
