package api

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/tools/playbooks"
	"openbot/handlers"
)

// Playbooks serves a person's playbooks and their batches.
type Playbooks struct{ Playbooks *playbooks.Service }

func (h Playbooks) operations(r *registry) {
	const recipe = `"agentId": "risk-analyst", "parameters": [{"name": "text"}],
		"steps": [{"do": "write", "name": "note.txt", "value": "{{text}}"}]`
	r.tag = "Playbooks"
	add(r, r.SignedIn, h.draft, operation{
		ID: "draftPlaybook", Route: "GET /api/runs/{run}/playbook",
		Summary: "Draft a playbook from a turn, or from its repair",
	})
	add(r, r.SignedIn, h.list, operation{
		ID: "listPlaybooks", Route: "GET /api/playbooks", Summary: "List your playbooks",
	})
	add(r, r.SignedIn, h.create, operation{
		ID: "createPlaybook", Route: "POST /api/playbooks", Status: 201, Summary: "Save a playbook",
		Description: "Any text of a step may hold `{{parameter}}`.", Example: `{"name": "Take a note", ` + recipe + `}`,
	})
	add(r, r.SignedIn, h.get, operation{
		ID: "getPlaybook", Route: "GET /api/playbooks/{playbook}", Summary: "Read a playbook",
	})
	add(r, r.SignedIn, h.replace, operation{
		ID: "replacePlaybook", Route: "PUT /api/playbooks/{playbook}", Summary: "Replace a playbook",
		Example: `{"name": "Keep a note", ` + recipe + `}`,
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deletePlaybook", Route: "DELETE /api/playbooks/{playbook}", Summary: "Delete a playbook",
	})
	add(r, r.SignedIn, h.run, operation{
		ID: "runPlaybook", Route: "POST /api/playbooks/{playbook}/run", Status: 202, Summary: "Run it",
		Example: `{"values": {"text": "Hello"}}`,
	})
	add(r, r.SignedIn, h.history, operation{
		ID: "listPlaybookRuns", Route: "GET /api/playbooks/{playbook}/runs", Summary: "List its runs, newest first",
	})
	add(r, r.SignedIn.Limit(playbooks.MaxFile), h.addBatch, operation{
		ID: "createBatch", Route: "POST /api/playbooks/{playbook}/batches", Status: 201,
		Summary:     "Make a batch of a CSV or XLSX file, with a run for each row",
		Description: "At most 10 MB and 10,000 rows. Nothing runs until the batch is started.",
		Takes:       []string{"text/csv", "application/octet-stream"}, Example: "text\nHello\nGoodbye\n",
	})
	add(r, r.SignedIn, h.getBatch, operation{
		ID: "getBatch", Route: "GET /api/playbooks/{playbook}/batches/{batch}", Summary: "Read a batch and its rows",
	})
	add(r, r.SignedIn, h.steer(h.Playbooks.DeleteBatch), operation{
		ID: "deleteBatch", Route: "DELETE /api/playbooks/{playbook}/batches/{batch}", Summary: "Forget a batch",
	})
	add(r, r.SignedIn, h.steer(h.Playbooks.Start), operation{
		ID: "startBatch", Route: "POST /api/playbooks/{playbook}/batches/{batch}/start",
		Summary: "Go on with the first row that was never begun",
	})
	add(r, r.SignedIn, h.retryRow, operation{
		ID: "retryBatchRow", Route: "POST /api/playbooks/{playbook}/batches/{batch}/retry",
		Summary: "Run a row that did not finish again, from its first step",
	})
	add(r, r.SignedIn, h.steer(h.Playbooks.Pause), operation{
		ID: "pauseBatch", Route: "POST /api/playbooks/{playbook}/batches/{batch}/pause", Summary: "Pause a batch",
	})
}

type playbookList struct {
	Playbooks []playbooks.Playbook `json:"playbooks" maxItems:"200"`
}

func (h Playbooks) list(r request, _ none) (playbookList, error) {
	list, err := h.Playbooks.List(r, r.person.ID)
	return playbookList{listed(list)}, err
}

func (h Playbooks) draft(r request, _ none) (playbooks.Playbook, error) {
	return h.Playbooks.FromTurn(r, r.person.ID, r.param("run"))
}

func (h Playbooks) get(r request, _ none) (playbooks.Playbook, error) {
	return h.Playbooks.Get(r, r.person.ID, r.param("playbook"))
}

type newPlaybook playbooks.Playbook

func (newPlaybook) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	// Only in a request may a parameter lack its default.
	text := &huma.Schema{Type: huma.TypeString}
	s.Properties["parameters"].Items = &huma.Schema{
		Type: huma.TypeObject, Required: []string{"name"},
		Properties: map[string]*huma.Schema{"name": text, "default": text},
	}
	return asRequest(s, "name", "agentId", "steps")
}

func (h Playbooks) create(r request, in newPlaybook) (playbooks.Playbook, error) {
	in.ID = ""
	return h.Playbooks.Save(r, r.person.ID, playbooks.Playbook(in))
}

func (h Playbooks) replace(r request, in newPlaybook) (playbooks.Playbook, error) {
	p, err := h.get(r, none{})
	if err != nil {
		return p, err
	}
	in.ID = p.ID
	return h.Playbooks.Save(r, r.person.ID, playbooks.Playbook(in))
}

func (h Playbooks) delete(r request, _ none) (none, error) {
	p, err := h.get(r, none{})
	if err != nil {
		return none{}, err
	}
	return none{}, h.Playbooks.Delete(r, p)
}

type playbookValues struct {
	Values map[string]string `json:"values,omitempty"`
}

type startedPlaybook struct {
	Turn      string `json:"runId"`
	ChannelID string `json:"channelId"`
}

func (h Playbooks) run(r request, in playbookValues) (startedPlaybook, error) {
	p, err := h.get(r, none{})
	if err != nil {
		return startedPlaybook{}, err
	}
	run, err := h.Playbooks.Run(r, p, in.Values)
	return startedPlaybook{Turn: run.ID, ChannelID: run.ChannelID}, err
}

type playbookRunList struct {
	Runs []playbookRun `json:"runs" maxItems:"100"`
	More
}

type playbookRun struct {
	ID        int64     `json:"id"`
	Turn      string    `json:"runId"`
	Status    string    `json:"status" enum:"playing,finished,handed,refused,unknown,failed,stopped"`
	Step      int32     `json:"step" doc:"How many steps were begun."`
	Reason    string    `json:"reason"`
	Cause     string    `json:"cause" enum:"person,bot,row,routine"`
	CreatedAt time.Time `json:"createdAt"`
}

func (h Playbooks) history(r request, in Part) (list playbookRunList, err error) {
	p, err := h.get(r, none{})
	if err != nil {
		return list, err
	}
	before, err := in.place()
	if err != nil {
		return list, err
	}
	rows, err := h.Playbooks.History(r, p, before)
	list.Runs = handlers.Map(rows, func(row db.PlayListRow) playbookRun {
		play := row.Play
		return playbookRun{
			ID: play.ID, Turn: play.TurnID, Status: play.Status, Step: play.Begun, Reason: play.Reason,
			Cause: play.Cause, CreatedAt: play.CreatedAt,
		}
	})
	if len(rows) == playbooks.PageSize {
		list.More = moreAt(rows[len(rows)-1].Play.ID)
	}
	return list, err
}

type batch struct {
	ID       string     `json:"id"`
	Going    bool       `json:"going"`
	Total    int64      `json:"total"`
	Begun    int64      `json:"begun"`
	Finished int64      `json:"finished"`
	Rows     []batchRow `json:"rows" maxItems:"100"`
	More
}

type batchRow struct {
	Line   int32                  `json:"line"`
	Values raw[map[string]string] `json:"values"`
	Status string                 `json:"status" doc:"As for a run of the playbook; empty until the row is begun."`
	Reason string                 `json:"reason"`
	Turn   string                 `json:"runId"`
}

func (h Playbooks) batchOf(r request, b playbooks.Batch, part Part) (batch, error) {
	after, err := part.offset()
	if err != nil {
		return batch{}, err
	}
	rows, err := h.Playbooks.Rows(r, b, after)
	answer := batch{ID: b.Batch.ID, Going: b.Batch.Going, Total: b.Total, Begun: b.Begun, Finished: b.Finished}
	answer.Rows = handlers.Map(rows, func(row db.BatchRowsRow) batchRow {
		values := raw[map[string]string]{row.Inputs}
		return batchRow{Line: row.Line, Values: values, Status: row.Status, Reason: row.Reason, Turn: row.TurnID}
	})
	if len(rows) == playbooks.PageSize {
		answer.More = moreAt(int64(rows[len(rows)-1].Line))
	}
	return answer, err
}

type batchQuery struct {
	Name string `query:"name" doc:"The file's name."`
}

func (h Playbooks) addBatch(r request, in batchQuery) (batch, error) {
	p, err := h.get(r, none{})
	if err != nil {
		return batch{}, err
	}
	b, err := h.Playbooks.AddBatch(r, p, cmp.Or(in.Name, "a file"), r.echo.Request().Body)
	if err != nil {
		return batch{}, err
	}
	return h.batchOf(r, b, Part{})
}

func (h Playbooks) findBatch(r request) (p playbooks.Playbook, b playbooks.Batch, err error) {
	if p, err = h.get(r, none{}); err != nil {
		return p, b, err
	}
	b, err = h.Playbooks.Batch(r, p, r.param("batch"))
	return p, b, err
}

func (h Playbooks) getBatch(r request, in Part) (batch, error) {
	_, b, err := h.findBatch(r)
	if err != nil {
		return batch{}, err
	}
	return h.batchOf(r, b, in)
}

type rowQuery struct {
	Line number `query:"line" required:"true" doc:"The row's line in the file."`
}

func (h Playbooks) retryRow(r request, in rowQuery) (none, error) {
	p, b, err := h.findBatch(r)
	if err != nil {
		return none{}, err
	}
	line, err := strconv.ParseInt(string(in.Line), 10, 32)
	if err != nil {
		return none{}, fault.New(fault.Invalid, "Give the row's line as a number.")
	}
	return none{}, h.Playbooks.Retry(r, p, b, int32(line))
}

type batchChange = func(context.Context, playbooks.Playbook, playbooks.Batch) error

func (h Playbooks) steer(change batchChange) func(request, none) (none, error) {
	return func(r request, _ none) (none, error) {
		p, b, err := h.findBatch(r)
		if err != nil {
			return none{}, err
		}
		return none{}, change(r, p, b)
	}
}
