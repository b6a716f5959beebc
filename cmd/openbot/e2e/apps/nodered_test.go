//go:build apps

package apps

import (
	"io"
	"net/http"
	"testing"
	"time"
)

func startNodeRED(t *testing.T) api {
	dir := t.TempDir()
	port := freePort()
	start(t, port, command(dir, installed(t, "npm/node_modules/.bin/node-red"), "--userDir", dir, "--port", port,
		"--no-telemetry", "-D", "uiHost=127.0.0.1", "-D", "editorTheme.tours=false",
		"-D", "externalModules.palette.allowInstall=false"))
	return api{url: "http://127.0.0.1:" + port}
}

// deployGreeter replaces all flows with one that answers /greet. Unless it is wired, its last wire is missing.
func deployGreeter(t *testing.T, red api, wired bool) {
	last := []string{}
	if wired {
		last = []string{"reply"}
	}
	red.post(t, "/flows", []object{
		{"id": "flow", "type": "tab", "label": "Greeter"},
		{"id": "request", "z": "flow", "type": "http in", "name": "Request", "x": 120, "y": 100,
			"method": "get", "url": "/greet", "wires": [][]string{{"compose"}}},
		{"id": "compose", "z": "flow", "type": "function", "name": "Compose", "x": 320, "y": 100,
			"func": "msg.payload = 'Hello';\nreturn msg;", "outputs": 1, "wires": [][]string{last}},
		{"id": "reply", "z": "flow", "type": "http response", "name": "Reply", "x": 520, "y": 200},
	})
}

func TestNodeRED(t *testing.T) {
	t.Parallel()
	red := startNodeRED(t)
	o := openOffice(t, red.url)

	o.job("wire a flow and deploy it", func(t *testing.T, c *coworker) {
		deployGreeter(t, red, false)

		c.open("/")
		c.drag(named("*output*Compose"), named("*input*Reply"))
		c.click(link("Deploy"))

		expectAnswer(t, red, "/greet?name=visitor", "Hello")
	})

	o.job("rewrite a function and deploy it", func(t *testing.T, c *coworker) {
		deployGreeter(t, red, true)

		c.open("/")
		c.doubleClick(named("Compose"))
		c.write(textbox("Editor content*"),
			"if (msg.req.query.name) {\n    msg.payload = `Welcome, ${msg.req.query.name}`;\n}\nreturn msg;")
		c.click(button("Done"))
		c.click(link("Deploy"))

		expectAnswer(t, red, "/greet?name=visitor", "Welcome, visitor")
	})

	o.job("import a flow from a file", func(t *testing.T, c *coworker) {
		deployGreeter(t, red, true)
		c.isGiven("hours.json", `[
			{"id": "ask", "type": "http in", "url": "/hours", "method": "get", "x": 120, "y": 400, "wires": [["say"]]},
			{"id": "say", "type": "template", "field": "payload", "template": "8 to 5", "x": 320, "y": 400,
				"wires": [["end"]]},
			{"id": "end", "type": "http response", "x": 520, "y": 400}
		]`)

		c.open("/")
		c.waitFor("Compose")
		c.press("Control+i")
		c.upload(named("*select a file to import"), "hours.json")
		c.click(named("new flow"))
		c.click(button("Import"))
		c.call("click", object{"x": 500, "y": 400}) // the new nodes follow the pointer until they are put down
		c.click(link("Deploy"))

		expectAnswer(t, red, "/hours", "8 to 5")
	})
}

// expectAnswer asks the running flow. One that is not wired, or is being deployed, leaves a request unanswered.
func expectAnswer(t *testing.T, red api, path, want string) {
	t.Helper()
	impatient := http.Client{Timeout: 3 * time.Second}
	expect(t, want, func() string {
		response, err := impatient.Get(red.url + path)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		return string(answer)
	})
}
