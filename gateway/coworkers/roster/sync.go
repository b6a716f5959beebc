package roster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/tenant"
)

// Sync brings in a package's coworkers, channels and skills, all or none; source says where it was read from.
// A coworker that the package or the demo no longer has is retired with its history, and is back if it returns.
func (r *Roster) Sync(ctx context.Context, source string, pack *tenant.Package, demo ...tenant.Coworker) error {
	return r.store.Tx(ctx, func(q *db.Queries) error {
		// This row's lock also serialises replicas that start together.
		if err := q.TenantRecord(ctx, db.TenantRecordParams{Source: source, Sha256: pack.SHA256}); err != nil {
			return err
		}
		if err := syncSkills(ctx, q, pack.Skills); err != nil {
			return err
		}
		if err := syncCoworkers(ctx, q, "demo", demo); err != nil {
			return err
		}
		if err := syncCoworkers(ctx, q, "package", pack.Coworkers); err != nil {
			return err
		}
		if err := r.retireOthers(ctx, q, slices.Concat(demo, pack.Coworkers)); err != nil {
			return err
		}
		var declared []string
		for _, c := range pack.Channels {
			declared = append(declared, c.ID)
			err := q.PackageChannelSync(ctx, db.PackageChannelSyncParams{
				ID: c.ID, Name: c.Name, Description: c.Description,
				CoworkerIds: c.PermittedCoworkers, AllowedGroups: c.AllowedGroups,
			})
			if err != nil {
				return err
			}
		}
		return q.PackageChannelsRetire(ctx, declared)
	})
}

func (r *Roster) retireOthers(ctx context.Context, q *db.Queries, kept []tenant.Coworker) error {
	var ids []string
	for _, a := range kept {
		ids = append(ids, a.ID)
	}
	retired, err := q.CoworkersRetire(ctx, ids)
	if err != nil {
		return err
	}
	for _, coworker := range retired {
		if err := revokeAccess(ctx, q, coworker, "The coworker is no longer part of this deployment."); err != nil {
			return err
		}
		if coworker.Origin == "demo" {
			continue
		}
		if err := r.record(ctx, q, audit.CoworkerRetired, db.Person{}, coworker, audit.Payload{}); err != nil {
			return err
		}
	}
	return r.stopRoutines(ctx, q)
}

// stopRoutines switches off each routine whose person can no longer use its coworker.
func (r *Roster) stopRoutines(ctx context.Context, q *db.Queries) error {
	stopped, err := q.RoutinesStopStranded(ctx)
	if err != nil {
		return err
	}
	for _, routine := range stopped {
		err := r.audit.RecordIn(ctx, q, audit.Entry{
			Type:       audit.RoutineSwitchedOff,
			Actor:      routine.PersonID,
			Coworker:   routine.CoworkerID,
			TargetType: "routine",
			TargetID:   routine.ID,
			Payload:    audit.Payload{Says: "A routine was switched off. " + routine.OffReason},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func syncCoworkers(ctx context.Context, q *db.Queries, origin string, agents []tenant.Coworker) error {
	for _, a := range agents {
		synced, err := q.CoworkerSync(ctx, db.CoworkerSyncParams{
			ID:              a.ID,
			Name:            a.Name,
			Title:           a.Title,
			RoleDescription: a.RoleDescription,
			AvatarSeed:      cmp.Or(a.AvatarSeed, a.ID),
			SystemPrompt:    a.SystemPrompt,
			Endpoint:        a.Endpoint,
			Origin:          origin,
			Model:           a.Model,
			Withheld:        a.Withheld,
			Private:         a.Private,
		})
		if err != nil {
			return err
		}
		if synced == 0 {
			return fault.New(fault.Conflict, "The %s declares the coworker %q, "+
				"but a person's own coworker has that id. Give it another.", origin, a.ID)
		}
		params := db.CoworkerSyncComputerParams{ID: a.ID, Computer: a.Computer, Browser: a.Browser}
		if err := q.CoworkerSyncComputer(ctx, params); err != nil {
			return err
		}
		setSkills := db.CoworkerSetSkillsParams{CoworkerID: a.ID, Slugs: a.Skills}
		if _, err := q.CoworkerSetSkills(ctx, setSkills); err != nil {
			return err
		}
	}
	return nil
}

func syncSkills(ctx context.Context, q *db.Queries, skills []tenant.Skill) error {
	var slugs []string
	for _, s := range skills {
		if err := q.SkillSync(ctx, db.SkillSyncParams(s)); err != nil {
			return err
		}
		slugs = append(slugs, s.Slug)
	}
	return q.SkillsUnpackage(ctx, slugs)
}

// FollowManaged moves the people's coworkers that run at the managed agent to where that now is.
func (e *Editor) FollowManaged(ctx context.Context) error {
	return e.store.CoworkersFollowManaged(ctx, e.ManagedURL)
}

// CheckWithheld refuses a name that is not that of a family of tools, since it would withhold nothing.
func CheckWithheld(families []gateway.Family, withheld []string) error {
	var names []string
	for _, family := range families {
		names = append(names, family.Name)
	}
	for _, name := range withheld {
		if !slices.Contains(names, name) {
			return fault.New(fault.Invalid,
				"There is no family of tools called %.80q. The families are: %s.", name, strings.Join(names, ", "))
		}
	}
	return nil
}
