package admin

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/builtin"
	"openbot/gateway/desktop"
	"openbot/gateway/egress"
	"openbot/gateway/policy"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// FirstJob sets up, in one form, what a coworker needs to work in a real site: a way to it, a login and a rule.
type FirstJob struct {
	handlers.Callers
	Models *builtin.Models
	Policy *policy.Service
	Guard  *egress.Guard
	Logins *desktop.Logins
}

// Routes registers the group.
func (h FirstJob) Routes(r *handlers.Router) {
	r.Admin.GET(views.FirstJobPath, h.show)
	r.Admin.POST(views.FirstJobPath, h.setUp)
}

func (h FirstJob) show(c echo.Context) error {
	coworkers, err := h.OfferedCoworkers(c, "")
	if err != nil {
		return err
	}
	setting, err := h.Models.Current(ctx(c))
	if err != nil {
		return err
	}
	rules := h.Policy.Current()
	page := pages.FirstJobPage{NoModel: !setting.Ready, DryRun: rules.DryRun(), AsksAlready: rules.ReadsConsequences()}
	for _, coworker := range coworkers {
		if coworker.Origin != "demo" {
			page.Coworkers = append(page.Coworkers, coworker)
		}
	}
	frame := views.Page{Title: "A first real job", Narrow: true}
	return handlers.RenderPage(c, http.StatusOK, frame, pages.FirstJob(page))
}

// setUp can be sent again after a refusal: all but its last step, the login, change nothing the second time.
func (h FirstJob) setUp(c echo.Context) error {
	site, _ := desktop.WebAddress(c.FormValue("site"))
	if desktop.HostPort(site) == "" {
		return fault.Field("site", "Give the site's address, such as https://app.example.com.")
	}
	coworker, err := h.Roster.Get(ctx(c), person(c).ID, c.FormValue("bot"))
	if err != nil {
		return fault.In("bot", err)
	}
	login := desktop.NewLogin{
		Site: site, Username: c.FormValue("username"), Password: c.FormValue("password"),
		Coworkers: []string{coworker.ID},
	}
	if login.Username != "" && login.Password == "" {
		return fault.Field("password", "Give the password too, or leave the username empty.")
	}
	if err := h.reach(c, desktop.HostPort(site)); err != nil {
		return err
	}
	if err := h.addRule(c, site); err != nil {
		return err
	}
	text := "At " + strings.TrimSuffix(site, "/") + ", "
	if login.Password != "" {
		if _, err := h.Logins.Save(ctx(c), person(c), login); err != nil {
			return fault.In("password", err)
		}
		text += "sign in with my saved login, then "
	}
	next := "/channel/new?" + url.Values{"agent": {coworker.ID}, "text": {text}}.Encode()
	return handlers.Redirect(c, next, "All is ready. Say what "+coworker.Name+" should do there.")
}

// reach checks that computers can get to a host. It allows a private one if the form says so.
func (h FirstJob) reach(c echo.Context, hostport string) error {
	computers := egress.Caller{Computer: true}
	err := h.Guard.Check(ctx(c), computers, hostport)
	refusal, refused := errors.AsType[*egress.Refusal](err)
	switch {
	case !refused || !refusal.Allowable:
		return fault.In("site", err)
	case c.FormValue("private") == "":
		return fault.Field("private", "%s is on a private network. Tick this to let coworkers reach it.", refusal.Host)
	}
	return fault.In("site", h.Guard.Allow(ctx(c), person(c).ID, computers, refusal.Host))
}

// addRule adds the preset that the form names, unless the policy has its rule.
func (h FirstJob) addRule(c echo.Context, site string) error {
	current := h.Policy.Current()
	preset, found := policy.PresetByID(c.FormValue("care"))
	if !found {
		return fault.Field("care", "Choose one.")
	}
	if len(preset.Params) == 0 && current.ReadsConsequences() {
		return nil
	}
	rule, err := preset.Rule(map[string]string{"site": desktop.OriginOf(site)})
	if err != nil {
		return fault.In("site", err)
	}
	draft := ruleDraft{doc: current.Document()}
	draft.add(preset.List, rule)
	if len(policy.Diff(current.Document(), draft.doc)) == 0 {
		return nil
	}
	_, err = h.Policy.Save(ctx(c), policy.Edit{
		Document: draft.doc, Author: person(c).ID, Base: current.Version(), Note: "Set up a job",
	})
	return err
}
