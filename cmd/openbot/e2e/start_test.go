package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers/proc"
)

func TestABadSettingIsNamedInOneSentence(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	for _, setting := range []string{
		"PORT=many", "PORT=70000", "HOST=0.0.0.0", "OPENBOT_SINGLE_USER=perhaps", "OPENBOT_PUBLIC_URL=bots.example", "KEY_ENCRYPTION_KEY=short",
		"DATABASE_URL=postgres://127.0.0.1:1/x", "TENANT_PACKAGE_DIR=/nowhere", "AUDIT_RETENTION_DAYS=0", "AUDIT_RETENTION_DAYS=1.5", "AGENT_STALL_TIMEOUT_MS=-1",
		`AGENT_COMPUTER_POLICY={"mode": "enforce", "deny": ["page.hots"]}`, "AGENT_ENDPOINT_ALLOWED_HOSTS=*", "OPENBOT_CA_FILE=/nowhere",
		"COMPUTER_DRIVER=vm", "COMPUTER_MAX_BROWSERS=0", "BOT_PROVIDER=other", "MANAGED_AGENT_TOKEN=", "OPENBOT_DECIDER_URL=decider", "AUDIT_CHECKPOINT_INTERVAL=0s",
		"OPENBOT_LOG_FORMAT=xml", "OPENBOT_METRICS_TOKEN=short", "OTEL_EXPORTER_OTLP_ENDPOINT=collector:4317", "OTEL_EXPORTER_OTLP_HEADERS=token",
	} {
		cmd := s.command("serve")
		cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], setting)
		output, err := endsSoon(cmd)
		name, _, _ := strings.Cut(setting, "=")
		assert.Error(t, err, setting)
		assert.Regexp(t, `^openbot: [^\n]*`+name+`[^\n]*\n$`, output, setting)
	}
}

func TestAnEnvFileIsReadAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, ".env"), []byte("\ufeff# Settings\rexport OPENBOT_SINGLE_USER = \"true\"\r\nPORT=1\r\nAUDIT_RETENTION_DAYS=\r\n"), 0o600))
	s.start()
	assert.Empty(t, s.token)
	assert.Equal(t, http.StatusOK, s.api("GET", "/api/channels", nil).Status)
}

func TestNoProcessOutlivesTheServer(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		s.start()
		channel := s.channel(remoteCoworker)
		s.say(channel, "open "+s.siteURL+"\nrun sleep 600 & setsid sleep 600 & curl -s "+s.siteURL+"; wait")
		var family []proc.Process
		eventually(t, "the command", func() bool {
			family = proc.Descendants(s.cmd.Process.Pid)
			sleeping := 0
			for _, process := range family {
				if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", process.ID)); string(name) == "sleep\n" {
					sleeping++
				}
			}
			return sleeping == 2
		})
		s.signal(signal)
		assert.Equal(t, signal == syscall.SIGINT, s.cmd.ProcessState.Success())
		for _, process := range family {
			eventually(t, fmt.Sprint("the end of ", process.ID), func() bool {
				status, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.ID))
				return err != nil || strings.Contains(string(status), ") Z ")
			})
		}
	}
}

func TestTheCommandsWorkBesideTheServerAndWithoutIt(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	assert.Equal(t, http.StatusUnauthorized, s.apiAs("", "GET", "/api/channels", nil).Status)
	assert.Contains(t, s.run("login"), s.url+"/sign?token=")
	s.token = strings.TrimSpace(s.run("login", "--token"))
	assert.NotContains(t, s.run("doctor"), "✗")
	second := s.command("serve", "--port", "0")
	output, _ := endsSoon(second)
	assert.Contains(t, output, "another openbot is using")

	for _, command := range []string{"pause", "login"} {
		output, err := s.command(command, "--encryption-key", strings.Repeat("B", 42)+"A=").CombinedOutput()
		assert.Error(t, err, command)
		assert.Contains(t, string(output), "another encryption key", command)
	}

	turn := s.say(s.channel(remoteCoworker), "run sleep 600")
	s.await(turn, "running")
	s.run("pause", "--reason", "A drill")
	s.await(turn, "stopped")
	s.signal(syscall.SIGINT)
	s.start()
	listFiles := func() int {
		return s.api("POST", "/api/bots/"+remoteCoworker+"/tools/computer_list_files", "{}").Status
	}
	assert.Equal(t, http.StatusForbidden, listFiles())

	s.signal(syscall.SIGINT)
	s.run("resume")
	s.start()
	assert.Equal(t, http.StatusOK, listFiles())
}

func TestACommandSeesNothingOfTheServer(t *testing.T) {
	t.Parallel()
	s := startServer(t, "OPENAI_API_KEY=a-key-in-the-environment", "AGENT_COMPUTER_ALLOW_PRIVATE_HOSTS=true")
	run := func(coworker, command string) string {
		return s.must("POST", "/api/bots/"+coworker+"/tools/computer_run_command", object{"command": command}).text("stdout")
	}
	run("knowledge", "echo private > theirs.txt")
	s.must("POST", "/api/bots/"+remoteCoworker+"/tools/computer_navigate", object{"url": s.siteURL})
	assert.Empty(t, run(remoteCoworker, `find / -path /proc -prune -o -path /usr -prune -o \( -name theirs.txt -o -name Cookies -o -name PG_VERSION \) -print 2>/dev/null; ls `+s.dir))
	assert.Empty(t, run(remoteCoworker, "cat /proc/*/environ 2>/dev/null | grep -a OPENAI"))
	assert.Equal(t, "403", run(remoteCoworker, "curl -so /dev/null -w '%{http_code}' "+s.url+"/healthz"))
	unproxied := "000"
	// The compartment's own proxy may have drawn the site's port number, and then answers in its place.
	if strings.HasSuffix(run(remoteCoworker, `printf %s "$http_proxy"`), "@"+strings.TrimPrefix(s.siteURL, "http://")) {
		unproxied = "400"
	}
	assert.Equal(t, unproxied, run(remoteCoworker, "curl --noproxy '*' -so /dev/null -w '%{http_code}' "+s.siteURL))
	assert.Equal(t, "200", run(remoteCoworker, "curl -so /dev/null -w '%{http_code}' "+s.siteURL))
}

func TestTheReferenceOfSettingsIsWhatTheBinaryPrints(t *testing.T) {
	t.Parallel()
	assert.Equal(t, newServer(t).run("settings"), readText(t, "../../../.env.example"), "run make generate")
}

func TestTheDocsNameOnlySettingsThatExist(t *testing.T) {
	t.Parallel()
	reference := readText(t, "../../../.env.example")
	// A name counts as a setting's if it begins as one of ours does.
	ours := regexp.MustCompile(`\b(OPENBOT|COMPUTER|AGENT|AUDIT|BOT|MANAGED|TENANT|DATABASE|KEY|INITIAL)_[A-Z0-9_]*[A-Z0-9]\b`)
	pages, err := filepath.Glob("../../../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../../../README.md") {
		if filepath.Base(page) == "moving.md" { // it lists those that are gone
			continue
		}
		for _, name := range ours.FindAllString(readText(t, page), -1) {
			assert.True(t, regexp.MustCompile(`\b`+name+`\b`).MatchString(reference), "%s names %s, which is no setting", page, name)
		}
	}
}

func TestTheReferenceListsEveryCommandAndNoOther(t *testing.T) {
	t.Parallel()
	_, table, _ := strings.Cut(readText(t, "../../../docs/configuration.md"), "| Command | Does |")
	table, _, _ = strings.Cut(table, "\n\n")
	var listed []string
	for _, match := range regexp.MustCompile("`openbot ([a-z]+(?: [a-z]+)?)\\b").FindAllStringSubmatch(table, -1) {
		listed = append(listed, match[1])
	}
	assert.ElementsMatch(t, newServer(t).commandNames(), listed)
}
