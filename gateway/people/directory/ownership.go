package directory

import (
	"context"
	"fmt"

	"openbot/db"
	"openbot/gateway/audit"
)

// transferOwnership gives what removed people and auditors own to somebody who can manage it: a channel to one of its
// members, and a skill to an administrator, who is by if by is one. A skill goes back when its author does.
// Call it within Change, after any change of who can work.
func (d *Directory) transferOwnership(ctx context.Context, q *db.Queries, by string) error {
	if err := q.SkillsGiveBack(ctx); err != nil {
		return err
	}
	skills, err := q.SkillsPassOn(ctx, by)
	if err != nil {
		return err
	}
	channels, err := q.ChannelsPassOn(ctx)
	if err != nil || skills+channels == 0 {
		return err
	}
	return d.Audit.RecordIn(ctx, q, audit.Entry{
		Type: audit.ConfigurationChanged, Actor: by, TargetType: "ownership",
		Payload: audit.Payload{
			Change: "ownership_passed",
			Says:   fmt.Sprintf("Passed on what had no owner left: channels %d, skills %d", channels, skills),
		},
	})
}

// saveAccess is save for a change of role, a removal or a restoration.
func (d *Directory) saveAccess(
	ctx context.Context, q *db.Queries, by string, person db.Person, event audit.Type, payload audit.Payload,
) (db.Person, error) {
	saved, err := d.save(ctx, q, by, person, event, payload)
	if err != nil {
		return saved, err
	}
	return saved, d.transferOwnership(ctx, q, by)
}
