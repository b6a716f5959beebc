package decisions

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/policy"
	"openbot/gateway/vault"
)

// Record commits a decision's row. A step that is permitted a second time fails with calls.ErrUnknown.
func (l *Log) Record(ctx context.Context, action Action, d Decision) (_ Decision, err error) {
	secrets := l.vault.For(action.Person.ID)
	entry := action.entry(action.Events.ofVerdict(d.Verdict), d)
	entry.Verdict = d.Verdict
	entry.Rule = d.Label()
	if d.Acts() {
		entry.Tallies = action.tallies()
	}
	if d.Acts() && !action.Repeat {
		entry.Once = action.Claim(action.Step)
	}
	entry.Payload.Cause = action.Cause
	entry.Payload.Decision = &audit.Verdict{
		Allowed: d.Verdict == policy.Allow, Mode: d.Mode, Source: d.Source, Name: d.Name,
		Approved: d.approved, Standing: d.Standing, CarriedOut: d.Acts(),
	}
	if d.Rule != "" {
		entry.Payload.Decision.Rule = &d.Rule
	}
	if d.Guard != nil {
		entry.Payload.Reason = secrets.Line(d.Guard.Reason, 500)
		entry.Payload.Refusal = d.Guard.Code
		entry.Payload.AllowHost = d.Guard.AllowHost
	}
	action.addFacts(&entry.Payload, d, secrets)
	if d.ID, err = l.audit.Record(ctx, entry); err != nil {
		return d, calls.StorageFailed(err)
	}
	return d, nil
}

// NoteOutcome records how a permitted action ended, and does not wait for the commit.
func (l *Log) NoteOutcome(ctx context.Context, action Action, d Decision, args calls.Args, failure error) {
	entry := action.entry(cmp.Or(action.Events.Done, audit.ActionDone), d)
	entry.Decision = d.ID
	if failure != nil {
		stop := calls.StopOf(ctx, failure, true)
		entry.Type = cmp.Or(action.Events.Failed, audit.ActionFailed)
		entry.Payload.Status = string(stop.Status)
		entry.Payload.Failure = withoutContent(stop.Reason, args, l.vault.For(action.Person.ID))
	}
	l.audit.RecordAsync(entry)
}

// Report commits a row with a coworker's own words.
func (l *Log) Report(ctx context.Context, request calls.Request, event audit.Type, payload audit.Payload) error {
	secrets := l.vault.For(request.Person.ID)
	for _, text := range []*string{&payload.Reason, &payload.Request, &payload.Label, payload.Ref} {
		if text != nil {
			*text = secrets.Line(*text, 500)
		}
	}
	entry := request.Entry(event, payload)
	entry.Tool = request.Tool
	if _, err := l.audit.Record(ctx, entry); err != nil {
		return calls.StorageFailed(err)
	}
	return nil
}

// entry starts a row about a decision or its outcome.
func (a Action) entry(event audit.Type, d Decision) audit.Entry {
	entry := a.Entry(event, a.Payload)
	entry.Tool = a.Tool
	entry.Host = a.Host(d)
	entry.Payload.Says = a.Says
	entry.Payload.Action = a.Tool
	if a.Events.TargetType != "" {
		entry.TargetType = a.Events.TargetType
		entry.TargetID = a.Events.TargetID
	}
	return entry
}

// addFacts adds the facts as they were judged, less all that the audit log must not hold.
func (a Action) addFacts(payload *audit.Payload, d Decision, secrets vault.Finder) {
	kept := make([]policy.Facts, len(a.Effects))
	for i, facts := range a.Effects {
		if i == 0 && a.maskedURL != "" {
			facts.Page.URL = a.maskedURL
		}
		facts.Mask(secrets.Scrub)
		kept[i] = facts.Recorded()
	}
	// A draft policy is replayed over Facts, which makes sense only where rules alone decided.
	if d.Guard == nil && !d.approved {
		payload.Facts = kept
	} else {
		payload.Judged = kept
	}
	if len(kept) == 0 {
		return
	}
	main := kept[d.effect]
	payload.Page = &main.Page.URL
	payload.Ref = &main.Element.Ref
	payload.Key = main.Key
	payload.File = main.File.Path
	payload.Command = main.Command
	if main.Element.Role != "" {
		payload.Element = &audit.Element{Role: main.Element.Role, Name: main.Element.Name}
	}
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*(?:"|$)|“[^”]*(?:”|$)`)

// withoutContent makes the reason for a failure fit for the audit log.
// It may repeat an argument, whole or cut short, and quote a page.
func withoutContent(reason string, args calls.Args, secrets vault.Finder) string {
	const shortest, beginning = 4, 40
	reason = db.Text(secrets.Scrub(reason), 2000)
	given := args.ValueTexts()
	slices.SortFunc(given, func(a, b string) int { return len(b) - len(a) })
	for _, text := range given {
		if len(text) < shortest {
			break
		}
		reason = strings.ReplaceAll(reason, text, "…")
		if before, _, cut := strings.Cut(reason, text[:min(len(text), beginning)]); cut {
			reason = before + "…"
		}
	}
	return secrets.Line(quoted.ReplaceAllString(reason, "“…”"), 500)
}
