package connectors

import (
	"context"
	"fmt"

	"openbot/db"
	"openbot/gateway/base/fault"
)

var errChanged = fault.New(fault.Conflict,
	"A tool has changed or been withdrawn since you looked at it, so nothing was saved. Look at it again.")

// SetGrants grants or renews the tools with the digests, and revokes those with the names, all or none.
// A digest pins the definition that the administrator saw.
func (s *Service) SetGrants(
	ctx context.Context, admin string, server *Server, coworker db.Coworker, digests, names []string,
) error {
	return s.change(ctx, func(q *db.Queries) error {
		record := func(change, says, tool string) error {
			entry := changeEntry(admin, server.ID, change, fmt.Sprintf(says, tool, server.Title, coworker.Name))
			entry.Coworker = coworker.ID
			entry.Payload.Tool = tool
			return s.recordChange(ctx, q, entry)
		}
		for _, digest := range digests {
			tool, err := q.ConnectorGrantPut(ctx, db.ConnectorGrantPutParams{
				ServerID: server.ID, CoworkerID: coworker.ID, Digest: digest,
			})
			if db.Missing(err) {
				return errChanged
			} else if err == nil {
				err = record("plugin_granted", "Granted %s on %s to %s", tool)
			}
			if err != nil {
				return err
			}
		}
		for _, tool := range names {
			revoked, err := q.ConnectorGrantDelete(ctx, db.ConnectorGrantDeleteParams{
				ServerID: server.ID, Tool: tool, CoworkerID: coworker.ID,
			})
			if err == nil && revoked > 0 {
				err = record("plugin_revoked", "Revoked %s on %s from %s", tool)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// SetEffect says that the tool with the digest is a Read or a Write. "Read" holds only until the tool changes.
func (s *Service) SetEffect(ctx context.Context, admin string, server *Server, digest, effect string) error {
	if effect != Read && effect != Write {
		return fault.New(fault.Invalid, "A tool's effect is read or write.")
	}
	return s.change(ctx, func(q *db.Queries) error {
		tool, err := q.ConnectorToolSetEffect(ctx, db.ConnectorToolSetEffectParams{
			ServerID: server.ID, Digest: digest, Effect: effect,
		})
		if db.Missing(err) {
			return errChanged
		} else if err != nil {
			return err
		}
		entry := changeEntry(admin, server.ID, "plugin_effect_set", "Marked "+tool+" on "+server.Title+" as a "+effect)
		entry.Payload.Tool = tool
		entry.Payload.Effect = effect
		return s.recordChange(ctx, q, entry)
	})
}
