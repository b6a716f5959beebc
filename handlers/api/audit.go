package api

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/handlers"
)

// Audit serves the audit log and its proof.
type Audit struct{ Log *audit.Log }

func (h Audit) operations(r *registry) {
	r.tag = "Audit"
	add(r, r.Auditor, h.list, operation{
		ID: "listAuditEvents", Route: "GET /api/admin/audit-events", Summary: "Search the audit log, newest first",
		Description: "A search looks for 2 s, so a part can be short or empty and still have a `nextCursor`.",
	})
	add(r, r.Auditor, h.feed, operation{
		ID: "getAuditFeed", Route: "GET /api/admin/audit-feed", Summary: "Follow the audit log, oldest first",
	})
	add(r, r.Auditor, h.checkpoint, operation{
		ID: "getAuditCheckpoint", Route: "GET /api/admin/audit-checkpoint", Summary: "Get the latest signed checkpoint",
		Gives: []string{"text/plain"}, Statuses: map[int]string{409: "No row has been sealed yet."},
	})
}

// auditEvent is how an audit.Event encodes itself.
type auditEvent struct {
	ID            string    `json:"id"`
	Position      int64     `json:"position,omitempty" doc:"Its place in the Merkle log; in the feed only."`
	CreatedAt     time.Time `json:"createdAt"`
	EventType     string    `json:"eventType"`
	Actor         string    `json:"actorUserId,omitempty"`
	Coworker      string    `json:"bot,omitempty"`
	Thread        string    `json:"thread,omitempty"`
	Turn          string    `json:"run,omitempty"`
	InitiatorKind string    `json:"initiatorKind,omitempty"`
	InitiatorID   string    `json:"initiatorId,omitempty"`
	TargetType    string    `json:"targetType"`
	TargetID      string    `json:"targetId,omitempty"`
	Tool          string    `json:"tool,omitempty"`
	Verdict       string    `json:"verdict,omitempty" enum:"allow,deny,ask"`
	Rule          string    `json:"rule,omitempty"`
	Host          string    `json:"host,omitempty"`
	DecisionID    string    `json:"decisionId,omitempty" doc:"The decision whose outcome or picture this row is."`
	Outcome       string    `json:"outcome,omitempty"`
	Erased        bool      `json:"erased,omitempty"`
	Payload       object    `json:"payload"`
}

// auditQuery has the parameters that handlers.AuditQuery reads, and the limit.
type auditQuery struct {
	EventType  string `query:"eventType" doc:"Any of a list, with commas."`
	Outcome    string `query:"outcome" enum:"permitted,refused,asked,failed"`
	Actor      string `query:"actorUserId"`
	Coworker   string `query:"bot"`
	Host       string `query:"host"`
	Rule       string `query:"rule" doc:"Its name, or else its expression."`
	Thread     string `query:"thread" doc:"Any of a list, with commas."`
	Turn       string `query:"run"`
	TargetType string `query:"targetType"`
	TargetID   string `query:"targetId"`
	From       string `query:"from" doc:"Inclusive: an instant, or a date or local time in the zone."`
	To         string `query:"to" doc:"Inclusive, and written as from is."`
	Zone       string `query:"zone" doc:"UTC by default."`
	Hours      number `query:"hours" doc:"The last so many, unless from is set."`
	Words      string `query:"q" doc:"Up to 8 words, all of which occur in the row."`
	Limit      number `query:"limit" maximum:"100" doc:"50 by default."`
	Part
}

type auditEventList struct {
	Events []audit.Event `json:"events" maxItems:"100"`
	More
}

func (h Audit) list(r request, in auditQuery) (auditEventList, error) {
	query, err := handlers.AuditQuery(r.echo.QueryParams())
	if err != nil {
		return auditEventList{}, err
	}
	limit, err := in.Limit.value("limit", 50, 1)
	if err != nil {
		return auditEventList{}, err
	}
	query.Unfold = true
	query.Limit = int(min(limit, 100))
	query.TimeBudget = 2 * time.Second
	found, err := h.Log.List(r, query)
	return auditEventList{listed(found.Events), moreAt(found.Next)}, err
}

type feedQuery struct {
	Limit number `query:"limit" maximum:"5000" doc:"500 by default."`
	Part
}

type auditFeed struct {
	Events     []audit.Event `json:"events"`
	NextCursor string        `json:"nextCursor" doc:"Always there: keep it, and send it as cursor to go on."`
}

func (h Audit) feed(r request, in feedQuery) (auditFeed, error) {
	after, err := in.place()
	if err != nil {
		return auditFeed{}, err
	}
	limit, err := in.Limit.value("limit", 500, 1)
	if err != nil {
		return auditFeed{}, err
	}
	events, next, err := h.Log.Feed(r, after, int(min(limit, 5000)))
	return auditFeed{listed(events), strconv.FormatInt(next, 10)}, err
}

func (h Audit) checkpoint(r request, _ none) (written, error) {
	proof, err := h.Log.Proof(r)
	if err != nil {
		return written{}, err
	}
	if proof.Checkpoint == "" {
		return written{}, fault.New(fault.Conflict, "%s", cmp.Or(proof.Problem, "No row has been sealed yet."))
	}
	handlers.AsAttachment(r.echo, fmt.Sprintf("checkpoint-%d.txt", proof.Rows))
	return written{}, r.echo.String(http.StatusOK, proof.Checkpoint)
}
