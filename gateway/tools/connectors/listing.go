package connectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/people/accounts"
)

const maxTools = 1000

// Refresh lists a server's tools now. For an OAuth server it uses the administrator's account, from now on.
func (s *Service) Refresh(ctx context.Context, admin, id string) error {
	server, err := s.Server(id)
	if err != nil {
		return err
	}
	if server.Auth == AuthOAuth && server.ListedBy != admin && server.ID != driveKey {
		if _, err := s.config.Accounts.Token(ctx, admin, id); err != nil {
			return err
		}
		err := s.change(ctx, func(q *db.Queries) error {
			return q.ConnectorSetLister(ctx, db.ConnectorSetListerParams{ID: id, ListedBy: admin})
		})
		if err != nil {
			return err
		}
		if server, err = s.Server(id); err != nil {
			return err
		}
	}
	return s.check(ctx, server)
}

// check lists a server's tools, and keeps the time and what went wrong for its page.
func (s *Service) check(ctx context.Context, server *Server) (err error) {
	if server.ID == driveKey {
		err = s.record(ctx, server, driveTools)
	} else {
		_, err = s.open(ctx, server.keyFor(server.ListedBy), true)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	checked := db.ConnectorCheckedParams{ID: server.ID, URL: server.URL}
	if errors.Is(err, accounts.ErrNotConnected) {
		checked.Problem = "Its tools are listed through an administrator's account. Connect yours, and they are listed."
	} else if err != nil {
		checked.Problem = "Its tools could not be listed: " + s.explain(err)
	}
	err = s.change(ctx, func(q *db.Queries) error {
		_, err := q.ConnectorChecked(ctx, checked)
		return err
	})
	if err != nil || checked.Problem == "" {
		return err
	}
	return fault.New(fault.Unavailable, "%s", checked.Problem)
}

// explain is the cause of a failure as the end of a sentence, without the server's address, which may hold a key.
func (s *Service) explain(err error) string {
	return strings.TrimSuffix(s.config.Vault.For("").Line(web.Cause(err).Error(), 400), ".") + "."
}

// list reads a session's tools. Only one account's list is stored, since a vendor may vary tools by person.
func (s *Service) list(ctx context.Context, of *session) error {
	var entries int
	listed, err := of.definitions(context.WithValue(ctx, entriesKey{}, &entries))
	if err != nil {
		return err
	}
	server, err := s.Server(of.link.server)
	if err != nil {
		return err
	}
	shapes := map[string]string{}
	digests := map[string]bool{}
	for _, definition := range listed {
		shapes[definition.Name] = definition.shape()
		digests[definition.digest()] = true
	}
	differs := len(server.Tools) != len(listed) ||
		slices.ContainsFunc(server.Tools, func(t *Tool) bool { return t.Withdrawn || !digests[t.Digest] })
	if lister := server.keyFor(server.ListedBy); differs && of.link.linkKey == lister {
		err = s.record(ctx, server, listed)
	} else if differs {
		_, _ = s.open(ctx, lister, true) // If that account is gone, the shapes still guard each call.
	}
	of.shapes.Store(&shapes)
	leftOut := int32(entries - len(listed))
	if err != nil || leftOut == server.LeftOut || of.link.linkKey != server.keyFor(server.ListedBy) {
		return err
	}
	return s.change(ctx, func(q *db.Queries) error {
		return q.ConnectorSetLeftOut(ctx, db.ConnectorSetLeftOutParams{ID: server.ID, LeftOut: leftOut})
	})
}

type entriesKey struct{}

// countEntries counts a listing's entries as they arrive, since the SDK then drops malformed ones without a word.
func countEntries(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		entries, counting := ctx.Value(entriesKey{}).(*int)
		if page, ok := result.(*sdk.ListToolsResult); ok && counting && err == nil {
			*entries += len(page.Tools)
		}
		return result, err
	}
}

// definitions reads every page of tools, and passes over those that could not be named or stored.
func (c *session) definitions(ctx context.Context) (listed []Definition, err error) {
	ctx, done := newOperation(ctx, c.token, listTimeout)
	defer done()
	taken, size := map[string]bool{}, 0
	for params, pages := (&sdk.ListToolsParams{}), 1; ; pages++ {
		page, err := c.ListTools(ctx, params)
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		for _, tool := range page.Tools {
			name := offeredName(c.link.server, tool.Name)
			if tool.Name == "" || len(tool.Name) > 200 ||
				strings.ContainsFunc(tool.Name, unicode.IsControl) || taken[name] {
				continue
			}
			definition := definitionOf(tool)
			listed = append(listed, definition)
			taken[name] = true
			size += len(encode(definition))
		}
		if len(listed) > maxTools || pages > maxTools || size > maxAnswer {
			return nil, fault.New(fault.TooLarge,
				"it lists more than the limit of %d tools or %d MiB", maxTools, maxAnswer>>20)
		}
		if page.NextCursor == "" {
			return listed, nil
		}
		params = &sdk.ListToolsParams{Cursor: page.NextCursor}
	}
}

// record stores what a server lists, and lets the grants of changed and withdrawn tools lapse.
func (s *Service) record(ctx context.Context, server *Server, listed []Definition) error {
	put := db.ConnectorToolsPutParams{ServerID: server.ID, Names: []string{}}
	for _, d := range listed {
		put.Names = append(put.Names, d.Name)
		put.Definitions = append(put.Definitions, string(encode(d)))
		put.Digests = append(put.Digests, d.digest())
	}
	return s.change(ctx, func(q *db.Queries) error {
		// This locks the server's row, so that two listings are stored one after the other.
		params := db.ConnectorCheckedParams{ID: server.ID, URL: server.URL}
		if found, err := q.ConnectorChecked(ctx, params); err != nil || found == 0 {
			return err
		}
		changed, err := q.ConnectorToolsPut(ctx, put)
		if err != nil {
			return err
		}
		withdrawn, err := q.ConnectorToolsWithdraw(ctx, db.ConnectorToolsWithdrawParams{
			ServerID: server.ID, Names: put.Names,
		})
		if err != nil || changed+withdrawn == 0 {
			return err
		}
		if err := s.lapse(ctx, q, server); err != nil {
			return err
		}
		says := fmt.Sprintf("Listed the tools of %s: %d new or changed, %d withdrawn", server.Title, changed, withdrawn)
		return s.recordChange(ctx, q, audit.Entry{
			Type: audit.ConnectorToolsDiscovered, TargetID: server.ID,
			Payload: audit.Payload{Says: says, Tools: new(len(listed))},
		})
	})
}

func (s *Service) lapse(ctx context.Context, q *db.Queries, server *Server) error {
	lapsed, err := q.ConnectorGrantsLapse(ctx, server.ID)
	for i := 0; i < len(lapsed) && err == nil; i++ {
		grant, why := lapsed[i], "changed"
		if grant.Withdrawn {
			why = "withdrawn"
		}
		err = s.recordChange(ctx, q, audit.Entry{
			Type: audit.ConnectorGrantLapsed, Coworker: grant.CoworkerID, TargetID: server.ID,
			Payload: audit.Payload{
				Says: fmt.Sprintf("The grant of %s on %s lapsed: the tool was %s", grant.Tool, server.Title, why),
				Tool: grant.Tool, Reason: why,
			},
		})
	}
	if err != nil {
		return err
	}
	return q.ConnectorToolsPrune(ctx, server.ID)
}

// change commits a write, and makes every replica reload the registry.
func (s *Service) change(ctx context.Context, write func(*db.Queries) error) error {
	if err := s.store.Tx(ctx, write); err != nil {
		return err
	}
	return s.registry.Refresh(ctx)
}

// recordChange records a change to the server in the entry's TargetID, in the transaction that makes it.
func (s *Service) recordChange(ctx context.Context, q *db.Queries, entry audit.Entry) error {
	entry.TargetType = targetType
	entry.Payload.Server = entry.TargetID
	return s.config.Audit.RecordIn(ctx, q, entry)
}
