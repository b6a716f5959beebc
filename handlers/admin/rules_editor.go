package admin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"openbot/gateway/base/fault"
	"openbot/gateway/policy"
	"openbot/handlers"
	"openbot/views"
	pages "openbot/views/admin"
)

// hitWindow is how far back a rule's hits are counted.
const hitWindow = 30 * 24 * time.Hour

// ruleDraft is the editor's state. It lives in the form, so nothing is stored until it is saved.
type ruleDraft struct {
	pages.PolicyEditor
	doc     policy.Document
	current *policy.Policy
	checker policy.Checker
}

func (h Rules) newDraft(c echo.Context) (*ruleDraft, error) {
	checker, err := h.Policy.Checker(ctx(c))
	current := checker.Accepted
	d := &ruleDraft{doc: current.Document(), current: current, checker: checker}
	d.Base = current.Version()
	d.Names = checker.Names
	d.Zone = person(c).TimeZone
	return d, err
}

// add appends a rule, unless the list has it, and draws attention to it.
// Hits and approvals go by a rule's name, so one that is taken gets a number.
func (d *ruleDraft) add(list string, rule policy.Rule) {
	rules := d.doc.List(list)
	all := slices.Concat(d.doc.Deny, d.doc.Allow, d.doc.Ask)
	name := rule.Name
	taken := func(other policy.Rule) bool { return name != "" && other.Name == rule.Name }
	for n := 2; !slices.Contains(*rules, rule) && slices.ContainsFunc(all, taken); n++ {
		rule.Name = fmt.Sprintf("%s (%d)", name, n)
	}
	if !slices.Contains(*rules, rule) {
		*rules = append(slices.Clip(*rules), rule)
	}
	d.Focus = &rule
}

func (h Rules) show(c echo.Context) error {
	if c.QueryParams().Has("allow") {
		return h.hosts(c)
	}
	d, err := h.newDraft(c)
	if err != nil {
		return err
	}
	if label := c.QueryParam("rule"); label != "" {
		rules := slices.Concat(d.doc.Deny, d.doc.Ask, d.doc.Allow)
		if at := slices.IndexFunc(rules, func(r policy.Rule) bool {
			return r.Name == label ||
				r.When == label
		}); at >= 0 {
			d.Focus = &rules[at]
		} else {
			d.Missing = label
		}
	}
	if row := c.QueryParam("draft"); row != "" {
		id, _ := strconv.ParseInt(row, 10, 64) // no row has the id 0
		list, rule, err := h.Policy.SuggestRule(ctx(c), id)
		if err != nil {
			return h.showEditor(c, d, err)
		}
		d.add(list, rule)
	}
	return h.showEditor(c, d, nil)
}

// edit does what the pressed button says to the draft that the form holds.
func (h Rules) edit(c echo.Context) (err error) {
	form := c.Request().PostForm
	action, subject, _ := strings.Cut(form.Get("do"), ":")
	d, err := h.newDraft(c)
	if err != nil {
		return err
	}
	d.Form = form
	if d.Base, err = policy.ParseVersion(form.Get("base")); err != nil {
		return err
	}
	if d.doc, err = documentIn(form); err != nil {
		return err
	}
	if err := h.rebase(c, d); err != nil {
		return err
	}
	switch action {
	case "save":
		err = h.save(c, d)
		if err == nil {
			return nil
		}
	case "review":
		err = h.review(c, d)
	case "new":
		if slices.Contains(policy.Lists, subject) {
			d.add(subject, policy.Rule{})
		}
	case "find":
		for _, list := range policy.Lists {
			form.Del("from-" + list)
		}
	case "from":
		list, from, _ := strings.Cut(subject, ":")
		form.Set("from-"+list, from)
	case "preset":
		d.Preset = subject
		_, d.ToolProblem = handlers.Explain(c, d.addPreset(subject))
	case "describe":
		_, d.ToolProblem = handlers.Explain(c, h.addDescribed(c, d))
	case "build":
		_, d.ToolProblem = handlers.Explain(c, d.addBuilt())
	case "try", "":
		if form.Get("tool") == "try" {
			_, d.ToolProblem = handlers.Explain(c, d.try(ctx(c)))
		}
	}
	return h.showEditor(c, d, err)
}

// rebase carries the draft's changes over to a version that was saved since the draft began.
func (h Rules) rebase(c echo.Context, d *ruleDraft) error {
	if d.Base >= d.current.Version() {
		return nil
	}
	base, err := h.Policy.Version(ctx(c), d.Base)
	if err != nil {
		return err
	}
	d.Theirs = policy.Diff(base, d.current.Document())
	d.doc = policy.Apply(d.current.Document(), policy.Diff(base, d.doc))
	d.Base = d.current.Version()
	return nil
}

func (h Rules) save(c echo.Context, d *ruleDraft) error {
	if len(d.Theirs) > 0 {
		return fault.New(fault.Conflict,
			"Nothing was saved yet. Look over the rules as they now stand, and save again.")
	}
	if d.current.Broken() == nil && len(policy.Diff(d.current.Document(), d.doc)) == 0 {
		return handlers.Redirect(c, "/admin/boundaries", "Nothing has changed.")
	}
	saved, err := h.Policy.Save(ctx(c), policy.Edit{
		Document: d.doc, Author: person(c).ID, Base: d.Base, Note: d.Form.Get("note"),
	})
	if err != nil {
		return err
	}
	return handlers.Redirect(c, "/admin/boundaries", fmt.Sprintf("Saved. Version %d is in force.", saved.Version()))
}

// addDescribed adds the rule that a model drafts from a sentence, and replays the draft.
func (h Rules) addDescribed(c echo.Context, d *ruleDraft) error {
	list, rule, err := h.Drafter.Draft(ctx(c), d.checker, d.Form.Get("describe"))
	if err != nil {
		return err
	}
	d.add(list, rule)
	return h.review(c, d)
}

func (h Rules) review(c echo.Context, d *ruleDraft) error {
	compiled, err := d.current.Recompile(d.doc)
	if err != nil {
		return err
	}
	replay, err := h.Policy.Replay(ctx(c), compiled)
	if err == nil {
		d.Replay = &replay
	}
	return err
}

// check answers the editor's script with the notes on one rule.
func (h Rules) check(c echo.Context) error {
	row := ruleAt(c.Request().PostForm, 0)
	checker, err := h.Policy.Checker(ctx(c))
	if err != nil {
		return err
	}
	row.Mistake, row.Advice = checker.Check(row.List, row.Rule)
	return handlers.RenderFragment(c, http.StatusOK, pages.PolicyNotes(row))
}

// showEditor renders the draft, with the failure of what was asked of it if there is one.
func (h Rules) showEditor(c echo.Context, d *ruleDraft, failure error) error {
	status, message := handlers.Explain(c, failure)
	d.Problem = message
	hits, err := h.Audit.RuleHits(ctx(c), time.Now().Add(-hitWindow))
	if err != nil {
		return err
	}
	d.Mode = cmp.Or(d.doc.Mode, policy.Enforce)
	d.InForce = d.current
	d.Changes = policy.Diff(d.current.Document(), d.doc)
	unsaved := map[policy.Rule]bool{}
	for _, change := range d.Changes {
		if change.After != nil {
			unsaved[*change.After] = true
		}
	}
	checker := d.checker
	if compiled, err := d.current.Recompile(d.doc); err == nil {
		checker.Compiled = compiled
		d.Warnings = compiled.Warnings()
		d.OffersConsequences = views.IsAdmin(ctx(c)) && !compiled.ReadsConsequences()
	}
	pinned := func(rule policy.Rule) bool {
		if unsaved[rule] || d.Focus != nil && *d.Focus == rule {
			return true
		}
		// Only a saved policy that is broken has mistakes in rules that the draft has not changed.
		return d.current.Broken() != nil
	}
	for _, list := range pages.ListsAsShown {
		d.AddList(list, *d.doc.List(list), pinned)
	}
	for _, list := range d.Lists {
		for i := range list.Rows {
			row := &list.Rows[i]
			if row.Rule != (policy.Rule{}) {
				row.Mistake, row.Advice = checker.Check(list.Name, row.Rule)
			}
			row.Hits = hits[row.Label()]
			row.Unsaved = unsaved[row.Rule]
			if row.Mistake != nil && status == http.StatusBadRequest && d.Focus == nil {
				d.Focus = &row.Rule
				d.Problem = "Nothing was saved: a rule has a mistake."
			}
		}
	}
	if handlers.IsHTMX(c) {
		return handlers.RenderFragment(c, status, pages.PolicyForm(d.PolicyEditor))
	}
	frame := views.Page{Title: "Rules", Scripts: []string{"rules.js"}}
	return handlers.RenderPage(c, status, frame, pages.PolicyPage(d.PolicyEditor))
}
