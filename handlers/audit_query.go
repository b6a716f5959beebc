package handlers

import (
	"net/url"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// AuditQuery reads the parameters that the page, its exports and the API share.
func AuditQuery(form url.Values) (q audit.Query, err error) {
	get := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	list := func(name string) []string {
		return strings.Fields(strings.ReplaceAll(strings.Join(form[name], ","), ",", " "))
	}
	q.Filter = audit.Filter{
		Types: Map(list("eventType"), strings.ToLower), Outcome: get("outcome"), Actor: get("actorUserId"),
		Coworker: get("bot"), Host: get("host"),
		Rule: form.Get("rule"), TargetType: get("targetType"), TargetID: get("targetId"), Threads: list("thread"),
		Turn: get("run"), Search: get("q"),
	}
	// A type that is asked for by name is listed, even one that is otherwise shown inside its decision.
	q.Unfold = slices.ContainsFunc(q.Types, func(name string) bool { return audit.Folds(audit.Type(name)) })
	zone, err := time.LoadLocation(get("zone"))
	if err != nil {
		return q, fault.New(fault.Invalid, "%q is not a time zone such as Europe/Paris.", get("zone"))
	}
	if q.From, _, err = auditTime("from", get("from"), zone); err != nil {
		return q, err
	}
	if _, q.To, err = auditTime("to", get("to"), zone); err != nil {
		return q, err
	}
	if !q.To.IsZero() && q.To.Before(q.From) {
		return q, fault.New(fault.Invalid, `"from" is later than "to".`)
	}
	since, err := auditSince(form, zone)
	if err != nil {
		return q, err
	}
	if q.From.IsZero() {
		q.From = since
	}
	if q.Before, err = WholeNumber(form, "cursor", 0, 0); err != nil {
		return q, err
	}
	return q, q.Check()
}

// auditSince reads "hours", which is a number of them or "today".
func auditSince(form url.Values, zone *time.Location) (time.Time, error) {
	now := time.Now().In(zone)
	if form.Get("hours") == "today" {
		return time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, zone), nil
	}
	hours, err := WholeNumber(form, "hours", 0, 1)
	if err != nil || hours == 0 {
		return time.Time{}, err
	}
	return now.Add(-time.Duration(min(hours, 1e6)) * time.Hour), nil
}

// auditTime returns the first and last instant that the text names: a date is a whole day, and 09:30 a whole minute.
func auditTime(name, text string, zone *time.Location) (first, last time.Time, _ error) {
	if text == "" {
		return first, last, nil
	}
	// The plus of an offset arrives as a space unless it was escaped.
	if t, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "+", 1)); err == nil {
		return t, t, nil
	}
	if t, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return t, t.AddDate(0, 0, 1).Add(-1), nil
	}
	if t, err := time.ParseInLocation("2006-01-02T15:04", text, zone); err == nil {
		return t, t.Add(time.Minute - 1), nil
	}
	if t, err := time.ParseInLocation("2006-01-02T15:04:05", text, zone); err == nil {
		return t, t.Add(time.Second - 1), nil
	}
	return first, last, fault.New(fault.Invalid,
		"%q must be a date or a time, such as 2027-01-31 or 2027-01-31T09:30:00Z.", name)
}
