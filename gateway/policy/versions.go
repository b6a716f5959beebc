package policy

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
)

// AnyVersion as the base of an Edit replaces whatever is in force.
const AnyVersion = -1

// Edit is a new policy and who wants it.
type Edit struct {
	Document Document
	Author   string // a person's id
	// Base is the version that the author saw. If another has been saved since, the edit is a conflict.
	Base int64
	Note string
}

// Save puts a policy in force, here at once and on other replicas within moments. A new rule that can never match
// is refused. The version and its audit row are committed together. Only administrators may call it.
func (s *Service) Save(ctx context.Context, edit Edit) (*Policy, error) {
	draft, err := s.Current().Recompile(edit.Document)
	if err != nil {
		return nil, err
	}
	checker, err := s.Checker(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := checker.Review(draft); err != nil {
		return nil, err
	}
	if err := checkNames(edit.Document, s.Current().doc); err != nil {
		return nil, err
	}
	return s.save(ctx, edit)
}

// checkNames refuses a name for a second rule, since the audit log and standing approvals know a rule by its name.
// Rules that already share one may go on doing so.
func checkNames(next, current Document) error {
	key := func(rule Rule) string { return strings.ToLower(strings.TrimSpace(rule.Name)) }
	had, has := map[string]int{}, map[string]int{}
	for _, rule := range slices.Concat(current.Deny, current.Allow, current.Ask) {
		had[key(rule)]++
	}
	for _, rule := range slices.Concat(next.Deny, next.Allow, next.Ask) {
		name := key(rule)
		has[name]++
		if name != "" && has[name] > max(had[name], 1) {
			return fault.New(fault.Invalid, "Two rules are called “%s”. Give each a name of its own.", rule.Name)
		}
	}
	return nil
}

func (s *Service) save(ctx context.Context, edit Edit) (*Policy, error) {
	document, err := json.Marshal(edit.Document)
	if err != nil {
		return nil, err
	}
	err = s.store.Tx(ctx, func(q *db.Queries) error {
		if err := q.PolicyLock(ctx); err != nil {
			return err
		}
		before := s.unsaved.doc
		latest, err := q.PolicyGetNewer(ctx, 0)
		if err == nil {
			before, _ = Parse(latest.Document) // all of an unreadable version counts as replaced
		} else if !db.Missing(err) {
			return err
		}
		if edit.Base != AnyVersion && edit.Base != latest.Version {
			return fault.New(fault.Conflict, "Someone else changed the policy while you were editing: "+
				"it is now at version %d. Nothing was saved.", latest.Version)
		}
		version := latest.Version + 1
		err = q.PolicyCreate(ctx, db.PolicyCreateParams{
			Version: version, Document: document, Author: edit.Author, Note: edit.Note,
		})
		if err != nil {
			return err
		}
		return s.audit.RecordIn(ctx, q, audit.Entry{
			Type: audit.ComputerPolicyChanged, Actor: edit.Author, TargetType: "policy", TargetID: fmt.Sprint(version),
			Payload: audit.Payload{
				Says: fmt.Sprintf("Saved version %d of the policy", version), Version: new(version),
				Mode: edit.Document.Mode, Note: new(edit.Note), Changes: Diff(before, edit.Document),
			},
		})
	})
	if err != nil {
		return nil, err
	}
	if err := s.mirror.Refresh(ctx); err != nil {
		return nil, err
	}
	return s.Current(), nil
}

// Version returns a saved version's rules. Version 0 is the policy that holds when none is saved.
func (s *Service) Version(ctx context.Context, version int64) (Document, error) {
	if version == 0 {
		return s.unsaved.doc, nil
	}
	row, err := s.store.PolicyGet(ctx, version)
	if db.Missing(err) {
		return Document{}, fault.New(fault.NotFound, "The policy has no version %d.", version)
	}
	if err != nil {
		return Document{}, err
	}
	return Parse(row.Document)
}

// Versions lists at most so many of the saved versions before the given one, newest first.
func (s *Service) Versions(ctx context.Context, before int64, most int32) ([]db.PolicyListRow, error) {
	return s.store.PolicyList(ctx, db.PolicyListParams{Before: before, Most: most})
}

// RollBack saves an earlier version's rules as a new version.
func (s *Service) RollBack(ctx context.Context, to int64, author string, base int64) (*Policy, error) {
	doc, err := s.Version(ctx, to)
	if err != nil {
		return nil, err
	}
	if _, err := s.Current().Recompile(doc); err != nil {
		return nil, err
	}
	return s.save(ctx, Edit{
		Document: doc, Author: author, Base: base, Note: fmt.Sprintf("Rolled back to version %d", to),
	})
}

// ParseVersion reads the number of a version.
func ParseVersion(text string) (int64, error) {
	version, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, fault.New(fault.Invalid, "%q is not a version of the policy.", text)
	}
	return int64(version), nil
}
