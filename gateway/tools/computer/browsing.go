package computer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/policy"
)

// browsing is one tool call's use of the browser: one step or several, and then a result.
type browsing struct {
	*desktop.Session
	tools *browserTools
	call  *gateway.Call
	began time.Time

	target    browser.Target  // of the last step
	outcome   browser.Outcome // of the last step
	notes     []string
	setback   browser.Setback
	downloads []browser.File
	requests  *outbound.Collector
	gesture   *outbound.Gesture // of the last step, if that was one
	// saveAs is where the call's download goes, if not to the downloads folder.
	saveAs string
}

// The values of a result's "setback", which says that a call was done and still fell short.
const (
	NoEffect    = "no_effect"
	Unanswered  = "unanswered"
	Miscarried  = "miscarried"
	PageRefused = "page_refused"
)

var setbacks = map[browser.Setback]string{
	browser.NoEffect:    NoEffect,
	browser.Unanswered:  Unanswered,
	browser.Miscarried:  Miscarried,
	browser.PageRefused: PageRefused,
}

// move is one step in the browser.
type move struct {
	browser.Action
	// amend may add to the plan once the target is known, or refuse it.
	amend func(ctx context.Context, plan *calls.Plan) error
	// prepare completes the action after it is permitted, with what only a permitted action may have.
	prepare func(ctx context.Context, action *browser.Action) error
}

// begin starts a use of the caller's browser, which the caller must end.
func (t *browserTools) begin(ctx context.Context, call *gateway.Call) *browsing {
	b := &browsing{Session: t.sessions.Begin(call.Caller, computers.Browser), tools: t, call: call, began: time.Now()}
	b.requests = t.outbound.Collect(ctx, call.Thread)
	return b
}

func (b *browsing) end() {
	b.requests.End()
	b.End()
}

// browse runs steps in the caller's browser, and reports the page as the last of them left it.
func (t *browserTools) browse(
	ctx context.Context, call *gateway.Call, steps func(b *browsing) error,
) (calls.Fields, error) {
	b := t.begin(ctx, call)
	defer b.end()
	var kept rest
	switch resumes := call.Resumes(&kept); {
	case !resumes:
		if err := steps(b); err != nil {
			return nil, err
		}
	case kept.Held == nil:
		if err := b.Open(ctx); err != nil {
			return nil, err
		}
		return t.downloads.Save(ctx, call, b.Session, kept.Saving)
	case kept.Held.Late:
		return calls.Fields{"sent": true}, b.requests.Step(ctx, call, kept.Held, func(*calls.Plan) {})
	default:
		b.notes = kept.Notes
		b.setback = kept.Setback
		b.downloads = kept.Files
	}
	if err := b.sendHeld(ctx, kept.Held); err != nil {
		return nil, err
	}
	if call.Turn != "" && !call.Midway {
		b.Photograph(call.Decision)
	}
	if err := b.cameToNothing(); err != nil {
		b.requests.News() // the refusal says it all
		return nil, err
	}
	return b.result(ctx)
}

// once is browse with a single action.
func (t *browserTools) once(
	ctx context.Context, call *gateway.Call, action browser.Action, more calls.Fields,
) (calls.Fields, error) {
	var element browser.Facts
	result, err := t.browse(ctx, call, func(b *browsing) error {
		defer func() { element = b.element() }()
		return b.step(ctx, move{Action: action})
	})
	if err != nil || more == nil {
		return result, err
	}
	for name, value := range more {
		result[name] = value
	}
	result["action"] = action.Kind
	if element.Role != "" {
		result["ref"] = cmp.Or(action.Ref, element.Ref)
		result["element"] = calls.Fields{"role": element.Role, "name": call.Secrets().Scrub(element.Name)}
	}
	return result, nil
}

// step takes one move through the gateway.
func (b *browsing) step(ctx context.Context, m move) error {
	var judged *calls.Plan
	return b.call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) error {
			judged = plan
			if err := b.resolve(ctx, m.Action, plan); err != nil || m.amend == nil {
				return err
			}
			return m.amend(ctx, plan)
		},
		Act: func(ctx context.Context) error {
			// The step may be resolved again, which must not see what prepare adds.
			action := m.Action
			if m.prepare != nil {
				if err := m.prepare(ctx, &action); err != nil {
					return err
				}
			}
			if err := b.concealStored(ctx, action); err != nil {
				return b.Explain(err, false)
			}
			b.keepSighting(ctx, action.Ref, b.target.Sighting)
			if action.ToRef != "" {
				b.keepSighting(ctx, action.ToRef, b.target.ToSighting)
			}
			if action.Secret {
				b.NoteSecret(b.target.Effects[0].URL, action.Text)
			}
			b.beginGesture(action, judged)
			return b.perform(ctx, action)
		},
	})
}

// resolve asks the live page what the action would do.
func (b *browsing) resolve(ctx context.Context, action browser.Action, plan *calls.Plan) error {
	b.target = browser.Target{}
	plan.Do, plan.Did = describe(action, b.target)
	request, err := b.request(ctx, action)
	if err != nil {
		return err
	}
	if b.target, err = browser.Inspect.Call(ctx, b.Conn, request); err != nil {
		return b.readError(ctx, action, b.Explain(err, false))
	}
	if len(b.target.Effects) == 0 {
		return calls.Stopf(calls.Failed, "The browser did not say what this would do, so nothing was done.")
	}
	plan.Do, plan.Did = describe(action, b.target)
	for _, effect := range b.target.Effects {
		plan.Effects = append(plan.Effects, desktop.FactsOf(effect))
	}
	if !action.Secret && action.Kind != browser.Upload && action.Kind != browser.SelectText {
		for _, value := range append([]string{action.Text}, action.Values...) {
			if value != "" {
				plan.Shows = append(plan.Shows, calls.Field{Label: "Enters", Value: value})
			}
		}
	}
	for _, effect := range plan.Effects {
		if to := policy.PageAt(effect.Form.Action).Host; effect.Form.Submits && to != "" && to != effect.Page.Host {
			plan.Shows = append(plan.Shows, calls.Field{Label: "Sent to another site", Value: to})
		}
	}
	for _, field := range b.target.Sends {
		plan.Shows = append(plan.Shows, calls.Field(field))
	}
	plan.Kinds = kindsInForm(action, b.target)
	plan.Picture = b.marked
	b.weigh(action, plan)
	return nil
}

func (b *browsing) request(ctx context.Context, action browser.Action) (request browser.Request, err error) {
	if err := b.Open(ctx); err != nil {
		return request, err
	}
	request = browser.Request{
		Action: action, Thread: b.Caller.Thread, Epoch: b.PolicyVersion(), Judged: b.target.Effects,
		Locale: b.Locale(),
	}
	onControl := action.Ref != "" || action.At != nil || action.Kind == browser.Type
	request.Describe = b.call.Turn != "" && onControl
	request.FirstRef, err = b.FirstRef(ctx)
	return request, err
}

func (b *browsing) perform(ctx context.Context, action browser.Action) error {
	request, err := b.request(ctx, action)
	if err != nil {
		return err
	}
	if b.gesture != nil {
		request.Gesture = b.gesture.Number
	}
	request.Holding = b.outcome.Held
	// A program that calls one tool at a time may count on a ref for every link.
	request.Brief = b.call.Turn != "" || b.call.Part != nil
	if b.call.Midway && !action.Quiet {
		request.Quiet = true
		request.Checked = action.Kind != browser.Fill
	}
	b.CatchUpWith(ctx, b.call.Seen())
	outcome, err := browser.Perform.Call(ctx, b.Conn, request)
	if err != nil {
		return b.Explain(err, true)
	}
	b.outcome = outcome
	b.notes = append(b.notes, b.outcome.Notes...)
	b.downloads = append(b.downloads, b.outcome.Downloads...)
	b.setback = max(b.setback, b.outcome.Setback)
	if action.Kind == browser.Wait {
		return b.CheckWheel() // a person may have taken the wheel meanwhile, and the page is then theirs
	}
	return nil
}

// element is the one that the last step fell on first.
func (b *browsing) element() browser.Facts {
	if len(b.target.Effects) == 0 {
		return browser.Facts{}
	}
	return b.target.Effects[0].Element
}

// marked pictures the page for a person's card, with the step's element marked. A card can do without.
func (b *browsing) marked(ctx context.Context) []byte {
	request, err := b.request(ctx, browser.Action{Kind: browser.Screenshot, Ref: b.element().Ref, Quiet: true})
	if err != nil {
		return nil
	}
	target, err := browser.Inspect.Call(ctx, b.Conn, request)
	if err != nil {
		return nil
	}
	request.Judged = target.Effects
	outcome, _ := browser.Perform.Call(ctx, b.Conn, request)
	return outcome.Picture
}

// result is the last outcome, as the model reads it.
func (b *browsing) result(ctx context.Context) (calls.Fields, error) {
	out := &b.outcome
	snapshot, err := b.CountRefs(ctx, out.NextRef, out.NewPage || out.Elements != nil)
	if err != nil {
		return nil, calls.Stopf(calls.Failed,
			"This was done, but its result is withheld, because the server could not reach its database.")
	}
	news, waiting := b.requests.News()
	b.notes = append(b.notes, news...)
	if waiting {
		b.setback = max(b.setback, browser.Unanswered)
	}
	if err := b.read(ctx); err != nil {
		return nil, err
	}
	b.CatchUpWith(ctx, b.call.Seen())
	b.call.Image = out.Picture
	result := calls.Fields{
		"url": out.URL, "title": out.Title, "text": out.Text, "truncated": out.NextOffset > 0 || out.Cut,
		"snapshotId": snapshot, "untrusted": calls.Untrusted,
	}
	if out.NextOffset > 0 {
		result["nextOffset"] = out.NextOffset
	}
	if out.Outline != nil {
		result["outline"] = out.Outline
	}
	if out.Elements != nil {
		result["elements"] = out.Elements
	}
	if out.Tabs != nil {
		result["tabs"] = out.Tabs
	}
	if out.Copied != "" {
		result["copied"] = out.Copied
	}
	if out.Dialog != nil {
		result["dialog"] = out.Dialog
	}
	if b.notes != nil {
		result["notes"] = b.notes
	}
	if name := setbacks[b.setback]; name != "" {
		result["setback"] = name
	}
	b.ReportRefused(b.call, result)
	result["elapsedMs"] = time.Since(b.began).Milliseconds()
	late := b.TakeLateDownloads()
	if b.downloads != nil || late != nil {
		return b.tools.downloads.Save(ctx, b.call, b.Session, desktop.Saving{
			Result: result, Line: b.call.Line, Files: b.downloads, LastAs: b.saveAs, Saved: late,
		})
	}
	return result, nil
}

// read passes all that the outcome took from pages through the gateway.
func (b *browsing) read(ctx context.Context) error {
	out := &b.outcome
	hosts := []string{policy.PageAt(out.URL).Host}
	texts := []*string{&out.Text, &out.Title, &out.URL, &out.Copied}
	for _, source := range out.Sources {
		hosts = append(hosts, policy.PageAt(source).Host)
	}
	for _, file := range b.downloads {
		hosts = append(hosts, policy.PageAt(file.URL).Host)
	}
	for i := range out.Elements {
		texts = append(texts, &out.Elements[i].Name, &out.Elements[i].Value)
		for j := range out.Elements[i].Options {
			texts = append(texts, &out.Elements[i].Options[j])
		}
	}
	for i := range out.Tabs {
		hosts = append(hosts, policy.PageAt(out.Tabs[i].URL).Host)
		texts = append(texts, &out.Tabs[i].Title, &out.Tabs[i].URL)
	}
	for i := range out.Outline {
		texts = append(texts, &out.Outline[i])
	}
	for i := range b.notes {
		texts = append(texts, &b.notes[i])
	}
	if out.Dialog != nil {
		texts = append(texts, &out.Dialog.Message, &out.Dialog.Default)
	}
	b.maskClipped(ctx, texts)
	return b.call.Read(ctx, policy.Seen{Hosts: hosts}, texts...)
}

// keepSighting stores what a turn's ref stood for, so that the turn can become a playbook.
func (b *browsing) keepSighting(ctx context.Context, ref string, sighting *browser.Sighting) {
	if sighting == nil {
		return
	}
	if b.call.Part != nil {
		ref = fmt.Sprint(*b.call.Part, ":", ref)
	}
	seen := *sighting
	seen.Value = ""
	encoded, _ := json.Marshal(seen) // plain data
	err := b.tools.store.SightingPut(ctx, db.SightingPutParams{ItemID: b.call.ID, Ref: ref, Sighting: encoded})
	if err != nil && ctx.Err() == nil {
		slog.Warn("could not note what a step acted on", "error", err)
	}
}
