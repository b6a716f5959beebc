package chatapps

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
	"openbot/gateway/policy/consequence"
)

type shareArgs struct {
	File string `json:"file"`
	Turn string `json:"turn"`
}

// Family has the tool by which a given file is posted to a shared room. The server calls it when a turn has ended,
// so no agent is offered it.
func (s *Service) Family() gateway.Family {
	tool := gateway.NewTool(toolname.ShareFile, "", s.shareFile)
	return gateway.Family{
		Name: "rooms", Title: "Posting files to chat rooms",
		Find: func(_ context.Context, _ calls.Caller, name toolname.Name) (*gateway.Tool, error) {
			if name != tool.Name {
				return nil, nil
			}
			return tool, nil
		},
	}
}

func (s *Service) shareFile(ctx context.Context, call *gateway.Call, args shareArgs) (calls.Fields, error) {
	to, err := s.store.ChatTurnGet(ctx, db.Text(args.Turn, maxID))
	if db.Missing(err) || err == nil && (to.PersonID != call.Person.ID || !to.Shared || call.Turn != "") {
		return nil, calls.Stopf(calls.Invalid, "That turn is not answered in a shared room.")
	} else if err != nil {
		return nil, err
	}
	app, err := s.App(to.App)
	if err != nil {
		return nil, err
	}
	file, content, err := s.config.Channels.OpenGiven(ctx, call.Person.ID, args.File)
	if err != nil {
		return nil, err
	}
	kinds, err := call.Secrets().KindsInStream(content)
	if err != nil {
		return nil, err
	}
	room := to.RoomName + " in " + app.Title
	plan := calls.Plan{
		Do:  "Post " + file.Name + " to " + room,
		Did: "Queued " + file.Name + " for " + room,
		Effects: []policy.Facts{{
			Intent: "upload", File: policy.FileAt(file.Name), Consequences: []string{string(consequence.Share)},
			Evidence: []consequence.Finding{{Kind: consequence.Share, Because: "others can read the room"}},
		}},
		Kinds:   kinds,
		Carries: []string{file.Name},
		Shows: []calls.Field{
			{Label: "File", Value: fmt.Sprintf("%s (%d bytes)", file.Name, file.Bytes)},
			{Label: "Preview", Value: s.fileOf(file).Link},
			{Label: "Room", Value: room},
		},
	}
	return calls.Fields{}, call.Simply(ctx, plan, func(ctx context.Context) error {
		message := Outgoing{Key: "file/" + file.ID, To: to.Address, Files: []File{s.fileOf(file)}}
		return appService{s, app}.queue(ctx, s.store.Queries, call.Person.ID, message)
	})
}

// share has the gateway judge the posting of a file to a turn's room. Its person is asked, or told of a refusal.
func (c *connection) share(ctx context.Context, f followed, file db.GivenFile) error {
	person, err := c.store.PersonGet(ctx, f.Turn.PersonID)
	if err != nil {
		return err
	}
	coworker, err := c.store.CoworkerGetFor(ctx, db.CoworkerGetForParams{ID: f.Turn.CoworkerID, PersonID: person.ID})
	if usable, err := found(err); !usable {
		return err
	}
	args, _ := json.Marshal(shareArgs{File: file.ID, Turn: f.Turn.ID}) // plain data
	result := c.config.Gateway.Do(ctx, calls.Request{
		Caller: calls.Caller{
			Thread: f.Turn.ThreadID, Coworker: coworker, Person: person,
			Initiator: policy.Initiator{Kind: f.Turn.InitiatorKind, ID: f.Turn.InitiatorID},
		},
		ID: "share-" + file.ID, Again: true, Tool: toolname.ShareFile, Args: args,
	})
	switch result.Status {
	case calls.Done:
		return nil
	case calls.Pending:
		return c.queueCard(ctx, person.ID, f.Direct, result.Approval)
	case calls.Broken, calls.Stopped:
		return errors.New(result.Reason)
	}
	return c.queue(ctx, c.store.Queries, person.ID, Outgoing{
		Key: "unshared/" + file.ID, To: f.Direct, Link: c.fileOf(file).Link,
		Text: result.Line + ": this did not go through. " + result.Reason,
	})
}
