//go:build apps

package apps

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience bounds each wait. It is long because it only ends a test that has already failed.
const patience = 90 * time.Second

// password is that of every account in every application.
const password = "plum-Orchard-4471"

func absolute(t *testing.T, path ...string) string {
	t.Helper()
	full, err := filepath.Abs(filepath.Join(path...))
	require.NoError(t, err)
	full, err = filepath.EvalSymlinks(full)
	require.NoError(t, err)
	return full
}

// installed is the place of something that .ci/apps has installed.
func installed(t *testing.T, path string) string {
	t.Helper()
	return filepath.Join(absolute(t, "../../../../.cache/apps"), path)
}

// openFolder makes a temporary folder that other users may enter. Under root, PostgreSQL runs as another user.
func openFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "apps")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

func writeFile(t *testing.T, path, contents string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o644))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(contents)
}

// configure copies a file of testdata, and replaces each ${NAME} in it.
func configure(t *testing.T, from, to string, values map[string]string) {
	t.Helper()
	contents := []byte(readFile(t, filepath.Join("testdata", from)))
	for name, value := range values {
		contents = bytes.ReplaceAll(contents, []byte("${"+name+"}"), []byte(value))
	}
	writeFile(t, to, string(contents))
}

var (
	firstPort  = 10_000 + 100*rand.IntN(200)
	portsTried atomic.Int32
)

// freePort picks below the range that the kernel hands out, so that no connection takes it before its server is up.
func freePort() string {
	for {
		port := strconv.Itoa(firstPort + int(portsTried.Add(1)))
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err == nil {
			listener.Close()
			return port
		}
	}
}

// command prepares a program that has dir as its home, and nothing of our environment but the PATH.
func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8"}
	return cmd
}

// run runs a program to its end, and returns its output.
func run(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var problems bytes.Buffer
	cmd.Stderr = &problems
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, output, &problems)
	}
	return output
}

// start runs a server until the test ends, and waits for it to listen. A failed test shows the end of its log.
func start(t *testing.T, port string, cmd *exec.Cmd) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		select {
		case <-ended:
		case <-time.After(patience):
		}
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		if t.Failed() {
			text := readFile(t, log.Name())
			t.Logf("The log of %s ends:\n%s", filepath.Base(cmd.Path), text[max(0, len(text)-1500):])
		}
	})
	eventually(t, patience, func() error {
		select {
		case <-ended:
			t.Fatalf("%s ended with %s", cmd, cmd.ProcessState)
		default:
		}
		connection, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

// eventually polls, because other people's programs give no signal when they are ready or have saved.
func eventually(t *testing.T, limit time.Duration, check func() error) {
	t.Helper()
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	deadline := time.Now().Add(limit)
	for err := check(); err != nil; err = check() {
		if now := <-ticker.C; now.After(deadline) {
			t.Fatal(err)
		}
	}
}

// expect waits until an application holds what a job should have left in it.
func expect[T any](t *testing.T, want T, held func() T) {
	t.Helper()
	eventually(t, patience/3, func() error {
		if got := held(); !reflect.DeepEqual(got, want) {
			return fmt.Errorf("the application holds\n%#v\nand should hold\n%#v", got, want)
		}
		return nil
	})
}

// object is a JSON object to send.
type object = map[string]any

var client = http.Client{Timeout: patience}

// api is a JSON API.
type api struct {
	url           string
	authorization string
}

// send makes a request. A body of bytes is sent as it is, and any other as JSON.
func (a api) send(t *testing.T, method, path string, body any) (status int, answer []byte) {
	t.Helper()
	content, isRaw := body.([]byte)
	if !isRaw && body != nil {
		encoded, err := json.Marshal(body)
		require.NoError(t, err)
		content = encoded
	}
	request, err := http.NewRequestWithContext(t.Context(), method, a.url+path, bytes.NewReader(content))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	if a.authorization != "" {
		request.Header.Set("Authorization", a.authorization)
	}
	response, err := client.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, answer
}

// do makes a request that must succeed.
func (a api) do(t *testing.T, method, path string, body any) []byte {
	t.Helper()
	status, answer := a.send(t, method, path, body)
	if status >= 300 {
		t.Fatalf("%s %s: %d %.500s", method, path, status, answer)
	}
	return answer
}

func (a api) get(t *testing.T, path string) []byte {
	t.Helper()
	return a.do(t, http.MethodGet, path, nil)
}

func (a api) post(t *testing.T, path string, body any) []byte {
	t.Helper()
	return a.do(t, http.MethodPost, path, body)
}

func decode[T any](t *testing.T, encoded []byte) T {
	t.Helper()
	var value T
	if err := json.Unmarshal(encoded, &value); err != nil {
		t.Fatalf("%v in %.500s", err, encoded)
	}
	return value
}

// sqlite is the file of an application's database.
type sqlite string

// query returns the rows, each with " | " between its values.
func (file sqlite) query(t *testing.T, statement string) []string {
	t.Helper()
	cmd := command(".", installed(t, "python/bin/python"), "-I", "-S", "testdata/query.py", string(file), statement)
	return decode[[]string](t, run(t, cmd))
}

// expect waits until a query returns these rows.
func (file sqlite) expect(t *testing.T, statement string, rows ...string) {
	t.Helper()
	expect(t, append([]string{}, rows...), func() []string { return file.query(t, statement) })
}
