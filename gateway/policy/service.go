package policy

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"strings"

	"openbot/db"
	"openbot/gateway/audit"
)

// The origins of the policy in force, by precedence.
const (
	Saved           = "saved"
	FromEnvironment = "environment"
	Shipped         = "default"
)

//go:embed shipped.json
var shipped []byte

// Config is what a Keeper needs.
type Config struct {
	Store *db.Store
	Audit *audit.Log
	// Environment is the JSON of AGENT_COMPUTER_POLICY, or empty.
	Environment string
	// Decider is consulted if it has a URL.
	Decider Decider
}

// Service holds the policy in force, and follows what any replica saves until the store is closed.
type Service struct {
	store   *db.Store
	audit   *audit.Log
	unsaved *Policy // in force until a version is saved
	loaded  *Policy // what load last returned
	mirror  *db.Mirror[*Policy]
}

// Open loads the policy and records that it did.
// A mistake in the environment's policy is an error even while a saved one outranks it.
func Open(ctx context.Context, config Config) (*Service, error) {
	decider, err := config.Decider.checked()
	if err != nil {
		return nil, err
	}
	source, origin := shipped, Shipped
	if strings.TrimSpace(config.Environment) != "" {
		source = []byte(config.Environment)
		origin = FromEnvironment
	}
	unsaved, err := Load(source)
	if err != nil {
		return nil, fmt.Errorf("AGENT_COMPUTER_POLICY: %w", err)
	}
	unsaved.origin = origin
	unsaved.decider = decider
	s := &Service{store: config.Store, audit: config.Audit, unsaved: unsaved, loaded: unsaved}
	if s.mirror, err = db.NewMirror(ctx, s.store, "policy", s.load); err != nil {
		return nil, err
	}
	if _, err := s.audit.Record(ctx, loadedEntry(s.Current())); err != nil {
		return nil, err
	}
	return s, nil
}

// LogAdvice logs what is doubtful in the environment's policy, which passes through no editor.
// Call it once the deployment's coworkers are stored.
func (s *Service) LogAdvice(ctx context.Context) error {
	if s.Current().origin != FromEnvironment {
		return nil
	}
	notes, err := s.Advice(ctx)
	for _, note := range notes {
		slog.Warn("AGENT_COMPUTER_POLICY may not do what was meant", "note", note)
	}
	return err
}

// Load parses and compiles a policy's JSON.
func Load(data []byte) (*Policy, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return Compile(doc)
}

// Current returns the policy in force. It is never nil.
func (s *Service) Current() *Policy { return s.mirror.Get() }

// Changes returns a channel that is closed when Current may have changed. Call it before Current.
func (s *Service) Changes() <-chan struct{} { return s.mirror.Next() }

func (s *Service) load(ctx context.Context) (*Policy, error) {
	row, err := s.store.PolicyGetNewer(ctx, s.loaded.version)
	if db.Missing(err) {
		return s.loaded, nil
	}
	if err != nil {
		return nil, err
	}
	doc, err := Parse(row.Document)
	var next *Policy
	if err == nil {
		next, err = s.loaded.Recompile(doc)
	}
	if err != nil {
		slog.Error(
			"the saved policy cannot be read, so nothing is permitted; mend it at /admin/boundaries", "error", err)
		next = &Policy{doc: doc, broken: err}
	}
	next.version = row.Version
	next.origin = Saved
	next.decider = s.unsaved.decider
	s.loaded = next
	return next, nil
}

func loadedEntry(p *Policy) audit.Entry {
	payload := audit.Payload{
		Says: fmt.Sprintf("Loaded the %s policy", p.origin), Source: p.origin, Version: new(p.version),
		Mode:  p.doc.Mode,
		Deny:  append([]Rule{}, p.doc.Deny...),
		Allow: append([]Rule{}, p.doc.Allow...),
		Ask:   append([]Rule{}, p.doc.Ask...),
	}
	return audit.Entry{
		Type: audit.ComputerPolicyLoaded, TargetType: "policy", TargetID: fmt.Sprint(p.version), Payload: payload,
	}
}
