package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"openbot/db"
	"openbot/db/embedded"
	"openbot/handlers/auth"
)

// coworker is the example package's coworker that runs at the managed endpoint.
const coworker = "risk-analyst"

// deployment is a database, its servers, and the scripted agent that they call.
type deployment struct {
	*server  // the first
	store    *db.Store
	postgres int
	agent    *agent
	site     string

	binary, dir string
	environment []string
	closers     []func()
}

type server struct {
	// token is what it shows the agent.
	url, token string
	pid        int
}

func deploy(ctx context.Context, binary string, browsers int) (d *deployment, err error) {
	d = &deployment{agent: &agent{}}
	if d.binary, err = filepath.Abs(binary); err != nil {
		return d, err
	}
	if d.dir, err = os.MkdirTemp("", "openbot-load-"); err != nil {
		return d, err
	}
	d.closers = append(d.closers, func() { os.RemoveAll(d.dir) })
	home := filepath.Join(d.dir, "postgres")
	cluster, err := embedded.StartCluster(ctx, home)
	if err != nil {
		return d, err
	}
	d.closers = append(d.closers, cluster.Stop)
	d.postgres = int(number(filepath.Join(home, "data", "postmaster.pid"), ""))
	if d.store, err = db.Open(ctx, embedded.ClusterConfig(home)); err != nil {
		return d, err
	}
	routes := http.NewServeMux()
	routes.Handle("POST /agent", d.agent)
	routes.HandleFunc("GET /page", servePage)
	site := httptest.NewServer(routes)
	key := make([]byte, 32)
	d.site = site.URL
	d.closers = append(d.closers, d.store.Close, site.Close)
	_, _ = rand.Read(key) // it cannot fail
	d.environment = []string{
		"PATH=" + os.Getenv("PATH"), "PORT=0", "DATABASE_URL=postgres://openbot@/postgres?host=" + home,
		"KEY_ENCRYPTION_KEY=" + base64.StdEncoding.EncodeToString(key),
		"MANAGED_AGENT_AG_UI_URL=" + site.URL + "/agent",
		"AGENT_COMPUTER_ALLOWED_HOSTS=" + site.Listener.Addr().String(),
		"AGENT_ENDPOINT_ALLOWED_HOSTS=" + site.Listener.Addr().String(),
		"COMPUTER_DRIVER=local", "COMPUTER_MAX_BROWSERS=" + strconv.Itoa(browsers),
	}
	d.server, err = d.replica()
	return d, err
}

func (d *deployment) close() {
	for _, closer := range slices.Backward(d.closers) {
		closer()
	}
}

var greeting = regexp.MustCompile(`(http://\S+)/sign\?`)

// replica starts one more server.
func (d *deployment) replica() (*server, error) {
	command := exec.Command(d.binary, "serve")
	command.Dir = d.dir
	command.Stderr = os.Stderr
	token := rand.Text()
	command.Env = append(slices.Clone(d.environment), "OPENBOT_DATA_DIR="+filepath.Join(d.dir, token),
		"MANAGED_AGENT_TOKEN="+token)
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	d.closers = append(d.closers, func() {
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait()
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := greeting.FindStringSubmatch(lines.Text()); match != nil {
			return &server{match[1], token, command.Process.Pid}, nil
		}
	}
	return nil, errors.New("openbot did not start")
}

// person is somebody who is signed in.
type person struct{ id, token string }

// people are put straight into the database, since there is no identity provider to sign them in.
func (d *deployment) people(ctx context.Context, n int) ([]person, error) {
	_, err := d.store.Pool.Exec(ctx, `INSERT INTO people (id, email, name, role)
		SELECT 'p' || n, 'p' || n || '@example.test', 'Person ' || n, 'user' FROM generate_series(0, $1 - 1) n`, n)
	people := make([]person, n)
	for i := 0; i < n && err == nil; i++ {
		people[i].id = fmt.Sprint("p", i)
		people[i].token, _, err = auth.NewLink(ctx, d.store, people[i].id)
	}
	return people, err
}

var client = http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

func (s *server) open(ctx context.Context, who person, method, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + who.token}, "Content-Type": {"application/json"}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer response.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(response.Body, 500))
	return nil, fmt.Errorf("%s %s: status %d: %s", method, path, response.StatusCode, said)
}

type object = map[string]any

func (s *server) post(ctx context.Context, who person, path string, in object) (out []byte, err error) {
	encoded, _ := json.Marshal(in) // plain data
	body, err := s.open(ctx, who, http.MethodPost, path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}
