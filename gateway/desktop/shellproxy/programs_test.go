package shellproxy_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// prepare runs a script outside the shell, in a new folder that it returns.
func prepare(t *testing.T, script string) string {
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
	cmd.Dir = t.TempDir()
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return cmd.Dir
}

func TestPipInstallsUnasked(t *testing.T) {
	f := newFixture(t, impatient)
	folder := prepare(t, `mkdir -p simple/greet greet-1.0.dist-info; echo 'print("hello")' > greet.py
		cd greet-1.0.dist-info; touch RECORD
		printf 'Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n' > METADATA
		printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' > WHEEL
		cd ..; python3 -m zipfile -c simple/greet/greet-1.0-py3-none-any.whl greet.py greet-1.0.dist-info`)
	index := f.site("index.test", http.FileServer(http.Dir(folder)).ServeHTTP)
	assert.Equal(t, "hello\n",
		f.must(`python3 -m pip install -q --user --index-url https://index.test/simple greet && python3 -m greet`))
	assert.Contains(t, index.got(), "GET /simple/greet/greet-1.0-py3-none-any.whl")
}

func TestNpmInstallsUnaskedAndAsksToPublish(t *testing.T) {
	f := newFixture(t, impatient)
	folder := prepare(t, `mkdir package; echo '{"name": "send", "version": "1.0.0"}' > package/package.json
		echo 'console.log("hello")' > package/index.js; tar czf send.tgz package`)
	registry := f.site("registry.test", func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/send":
			fmt.Fprint(w, `{"name": "send", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
				{"name": "send", "version": "1.0.0", "dist": {"tarball": "https://registry.test/send.tgz"}}}}`)
		case "/send.tgz":
			http.ServeFile(w, r, filepath.Join(folder, "send.tgz"))
		default:
			fmt.Fprint(w, "{}")
		}
	})
	assert.Equal(t, "hello\n", f.must(`printf 'registry=https://registry.test\n//registry.test/:_authToken=t\n' > .npmrc
		mkdir app; cd app; echo '{"name": "app", "version": "1.0.0"}' > package.json
		npm install send >&2 && node -e 'require("send")'`))
	assert.Contains(t, registry.got(), "POST /-/npm/v1/security/advisories/bulk Bearer t")

	assert.NotZero(t, f.run(`cd app; npm publish`).ExitCode)
	assert.Regexp(t, "(?i)publish something on registry.test", f.asked().Says)
	assert.NotContains(t, strings.Join(registry.got(), "\n"), "PUT")
}

func TestGitClonesUnaskedAndAsksToPush(t *testing.T) {
	f := newFixture(t, patient)
	const commit = `git add . && git -c user.name=a -c user.email=a@example.test commit -qm `
	folder := prepare(t, `git init -qb main work; cd work; echo hello > a; `+commit+`first
		git clone -q --bare . ../delete.git; git -C ../delete.git config http.receivepack true`)
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + folder, "GIT_HTTP_EXPORT_ALL=1"},
	}
	f.site("git.test", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // CGI takes no chunked body
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.ContentLength = int64(len(body))
		r.TransferEncoding = nil
		backend.ServeHTTP(w, r)
	})
	head := func() string {
		subject, err := exec.CommandContext(t.Context(), git, "-C", folder+"/delete.git", "log", "-1", "--format=%s").Output()
		require.NoError(t, err)
		return string(subject)
	}
	assert.Equal(t, "hello\n", f.must(`git clone -q https://git.test/delete.git work && cat work/a`))

	ended := f.start(`cd work; head -c 2000000 /dev/urandom > b; ` + commit + `second && git push -q`)
	asked := f.asked()
	assert.Equal(t, "Publish something on git.test, by a command", asked.Says)
	assert.Equal(t, "first\n", head())
	f.answer(asked, approve)
	assert.Zero(t, (<-ended).ExitCode)
	assert.Equal(t, "second\n", head())
}

func TestAGoProgramTrustsTheAuthority(t *testing.T) {
	f := newFixture(t, impatient)
	shop := f.site("shop.test", nil)
	program, err := os.Executable()
	require.NoError(t, err)
	f.site("files.test", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, program) })
	assert.Equal(t, "200 OK", f.must(`curl -so get https://files.test/; chmod +x get; ./get get https://shop.test/go`))
	assert.Equal(t, []string{"GET /go"}, shop.got())
}

// get makes the test binary a Go program that fetches an address.
func get(address string) {
	response, err := http.Get(address) //nolint:noctx // the process ends with it
	if err != nil {
		fmt.Print(err)
		return
	}
	defer response.Body.Close()
	fmt.Print(response.Status)
}

func TestLargeBodiesAreStreamedWhole(t *testing.T) {
	f := newFixture(t, impatient)
	content := make([]byte, 12<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	begun := make(chan struct{})
	f.site("files.test", func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/down":
			_, _ = w.Write(content)
		case "/begun":
			<-begun
		default:
			close(begun)
			digest := sha256.New()
			_, _ = io.Copy(digest, r.Body)
			fmt.Fprintf(w, "%x", digest.Sum(nil))
		}
	})
	// The upload's end is written only once the site has seen its beginning.
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(append(content, "end"...))), f.must(`
		(curl -s https://files.test/down; curl -s https://files.test/begun; printf end) | curl -s -T - https://files.test/up`))
}
