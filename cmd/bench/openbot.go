package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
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
)

// coworker is the coworker whose computer is timed.
const coworker = "general-assistant"

// openbot is bin/openbot with its default settings, but for leave to reach the benchmark's pages.
type openbot struct {
	server     *exec.Cmd
	url, token string
	agent      scriptedAgent
	endpoint   *httptest.Server
}

func startOpenBot(dir, executable string) (*openbot, error) {
	binary, err := filepath.Abs("bin/openbot")
	if err != nil {
		return nil, err
	}
	o := &openbot{server: exec.Command(binary, "serve")}
	o.agent = scriptedAgent{requests: make(chan string), events: make(chan string, 1)}
	o.endpoint = httptest.NewServer(o.agent)
	o.server.Dir = dir
	o.server.Stderr = os.Stderr
	o.server.Env = []string{"PATH=" + os.Getenv("PATH"), "OPENBOT_DATA_DIR=" + filepath.Join(dir, "data"), "PORT=0",
		"AGENT_COMPUTER_ALLOWED_HOSTS=127.0.0.1", "COMPUTER_BROWSER=" + executable, "COMPUTER_DRIVER=local",
		"MANAGED_AGENT_AG_UI_URL=" + o.endpoint.URL, "MANAGED_AGENT_TOKEN=" + rand.Text(),
		"AGENT_ENDPOINT_ALLOWED_HOSTS=" + o.endpoint.Listener.Addr().String()}
	output, err := o.server.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := o.server.Start(); err != nil {
		return nil, err
	}
	link := regexp.MustCompile(`(http://\S+)/sign\?token=(\w+)`)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := link.FindStringSubmatch(lines.Text()); match != nil {
			o.url = match[1]
			o.token = match[2]
			return o, nil
		}
	}
	return nil, errors.Join(errors.New("openbot did not start"), o.server.Wait())
}

func (o *openbot) close() {
	_ = o.server.Process.Signal(os.Interrupt)
	_ = o.server.Wait()
	o.endpoint.Close()
}

func (o *openbot) request(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, o.url+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+o.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= 300 {
		defer response.Body.Close()
		problem, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s: %s: %s", path, response.Status, problem)
	}
	return response.Body, nil
}

func (o *openbot) post(ctx context.Context, path string, body any) (string, error) {
	answer, err := o.request(ctx, http.MethodPost, path, body)
	if err != nil {
		return "", err
	}
	defer answer.Close()
	text, err := io.ReadAll(answer)
	return string(text), err
}

func (o *openbot) call(ctx context.Context, tool string, args map[string]any) (string, error) {
	return o.post(ctx, "/api/bots/"+coworker+"/tools/computer_"+tool, args)
}

func (o *openbot) see(ctx context.Context, url string) (string, error) {
	if url == "" {
		return o.call(ctx, "read", map[string]any{})
	}
	return o.call(ctx, "navigate", map[string]any{"url": url})
}

func (o *openbot) seeAll(ctx context.Context, url string) (string, error) {
	var all bytes.Buffer
	part, err := o.see(ctx, url)
	for err == nil {
		all.WriteString(part)
		var more struct{ NextOffset int }
		err = json.Unmarshal([]byte(part), &more)
		if more.NextOffset == 0 {
			break
		}
		part, err = o.call(ctx, "read", map[string]any{"offset": more.NextOffset})
	}
	return all.String(), err
}

func (*openbot) ref(page, role, name string) string {
	return firstGroup(`\[(e\d+) `+role+` \\"`+name+`\\"`, page)
}

func (o *openbot) click(ctx context.Context, ref string) (string, error) {
	return o.call(ctx, "click", map[string]any{"ref": ref})
}

func (o *openbot) enter(ctx context.Context, ref, text string) (string, error) {
	return o.call(ctx, "type", map[string]any{"ref": ref, "text": text})
}

func (o *openbot) submit(ctx context.Context, fields []field, button string) (string, error) {
	var values []map[string]any
	for _, f := range fields {
		values = append(values, map[string]any{"ref": f.ref, "value": f.value})
	}
	return o.call(ctx, "fill_form", map[string]any{"fields": values, "submitRef": button})
}

// stop always ends the whole compartment.
func (o *openbot) stop(ctx context.Context, _ bool) error {
	_, err := o.post(ctx, "/api/admin/computers/"+coworker+"/stop?person=dev-local-user", nil)
	return err
}
