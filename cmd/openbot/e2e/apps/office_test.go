//go:build apps

package apps

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// office is bin/openbot with its default settings, but for leave to reach loopback, and one application to work in.
type office struct {
	t       *testing.T
	openbot api
	site    string
	// contender, if set, does the jobs in the place of the scripted coworker.
	contender contender
}

// contender is one side of the benchmark, which has its own way through some of the jobs.
type contender interface {
	signIn(t *testing.T, site string, form loginForm)
	knows(job string) bool
	do(t *testing.T, job, address string)
}

// loginForm is the path of an application's sign-in page, and the ids of its two fields.
type loginForm struct{ path, username, password string }

// workplace gives the office for an application's site.
type workplace func(t *testing.T, site string) *office

func openOffice(t *testing.T, site string) *office {
	t.Helper()
	return &office{t: t, site: site, openbot: startOpenBot(t)}
}

func startOpenBot(t *testing.T, moreSettings ...string) api {
	t.Helper()
	dir := openFolder(t)
	port := freePort()
	binary := absolute(t, "../../../../bin/openbot")
	settings := []string{
		"OPENBOT_DATA_DIR=" + filepath.Join(dir, "data"),
		"PORT=" + port,
		"COMPUTER_DRIVER=local",
		"COMPUTER_BROWSER=" + os.Getenv("COMPUTER_BROWSER"),
		"AGENT_COMPUTER_ALLOWED_HOSTS=127.0.0.1",
	}
	server := command(dir, binary, "serve")
	server.Env = slices.Concat(server.Env, settings, moreSettings)
	start(t, port, server)
	address := "http://127.0.0.1:" + port
	api{url: address}.get(t, "/readyz") // answered once the database is up

	login := command(dir, binary, "login", "--token")
	login.Env = server.Env
	token := string(bytes.TrimSpace(run(t, login)))
	return api{url: address + "/api", authorization: "Bearer " + token}
}

// signIn signs in as "desk", at a form whose fields are named Username and Password.
func (o *office) signIn(form loginForm) {
	if o.contender != nil {
		o.contender.signIn(o.t, o.site, form)
		return
	}
	o.saveLogin("desk", func(c *coworker) {
		c.open(form.path)
		c.signIn(textbox("Username*"), textbox("Password*"))
	})
}

// saveLogin gives the coworker a saved login for the application, and signs in with it.
func (o *office) saveLogin(username string, signIn func(c *coworker)) {
	login := object{"site": o.site, "username": username, "password": password, "bots": []string{coworkerID}}
	o.openbot.post(o.t, "/logins", login)
	signIn(o.newCoworker(o.t))
}

// job does one job and adds it to the report. No job relies on another, so that -run can choose any.
func (o *office) job(name string, work func(t *testing.T, c *coworker)) {
	if *serve {
		o.waitForInterrupt()
	}
	if o.contender != nil {
		if o.contender.knows(name) {
			o.t.Run(name, func(t *testing.T) {
				work(t, &coworker{t: t, site: o.site, job: name, contender: o.contender})
			})
		}
		return
	}
	o.t.Run(name, func(t *testing.T) {
		c := o.newCoworker(t)
		t.Cleanup(func() {
			application := strings.TrimPrefix(o.t.Name(), "Test")
			report.add(reportRow{application: application, job: name, passed: !t.Failed(), cost: c.cost})
		})
		work(t, c)
	})
}

func (o *office) waitForInterrupt() {
	fmt.Printf("%s is at %s (any password is %s). To call a tool:\n", o.t.Name(), o.site, password)
	fmt.Printf("curl -H 'Authorization: %s' %s/bots/%s/tools/computer_read -d '{}'\n",
		o.openbot.authorization, o.openbot.url, coworkerID)
	interrupted, stop := signal.NotifyContext(o.t.Context(), os.Interrupt)
	defer stop()
	<-interrupted.Done()
	o.t.SkipNow()
}
