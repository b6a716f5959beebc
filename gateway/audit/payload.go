package audit

import (
	"reflect"

	"openbot/gateway/base/toolname"
)

// Payload is the erasable part of a row, with every key that a row can have. A field that is not set is
// left out, so one whose false, 0 or "" says something is a pointer. It never holds typed text or content.
type Payload struct {
	// Says is the row as one readable line.
	Says     string `json:"says,omitzero"`
	Coworker string `json:"bot,omitzero"`
	Actor    string `json:"actor,omitzero"`
	Reason   string `json:"reason,omitzero"`
	Failure  string `json:"failure,omitzero"`
	// Status is how a call ended, or an HTTP status.
	Status any `json:"status,omitzero"`
	// Change is what a ConfigurationChanged row changed.
	Change string `json:"change,omitzero"`

	// A decision. Facts, or Judged where more than the rules decided, has the kept facts of each effect.
	Action    toolname.Name `json:"action,omitzero"`
	Cause     string        `json:"cause,omitzero"`
	Decision  *Verdict      `json:"decision,omitzero"`
	Facts     any           `json:"facts,omitzero"`
	Judged    any           `json:"judged,omitzero"`
	AllowHost string        `json:"allowHost,omitzero"`
	Page      *string       `json:"page,omitzero"`
	Ref       *string       `json:"ref,omitzero"`
	Element   *Element      `json:"element,omitzero"`
	Key       string        `json:"key,omitzero"`
	File      string        `json:"file,omitzero"`
	Command   string        `json:"command,omitzero"`

	// What a coworker asks of a person, and their answer.
	Request string   `json:"request,omitzero"`
	Label   string   `json:"label,omitzero"`
	Kind    string   `json:"kind,omitzero"`
	Rules   []string `json:"rules,omitzero"`
	ForTurn *bool    `json:"forTurn,omitzero"`

	// What a person does at a computer, and a computer's settings.
	Person         string `json:"person,omitzero"`
	Characters     *int   `json:"characters,omitzero"`
	Isolation      string `json:"isolation,omitzero"`
	FullBrowser    *bool  `json:"fullBrowser,omitzero"`
	SharedComputer *bool  `json:"sharedComputer,omitzero"`

	// A coworker, and messages that are routed or handed to it.
	Name        string   `json:"name,omitzero"`
	Endpoint    *string  `json:"endpoint,omitzero"`
	HasKey      *bool    `json:"hasKey,omitzero"`
	KeyReplaced *bool    `json:"keyReplaced,omitzero"`
	Public      *bool    `json:"public,omitzero"`
	Withheld    []string `json:"withheld,omitzero"`
	CopiedFrom  string   `json:"copiedFrom,omitzero"`
	Chosen      string   `json:"chosen,omitzero"`
	Fallback    *bool    `json:"fallback,omitzero"`
	ViaMention  *bool    `json:"viaMention,omitzero"`
	Candidates  []string `json:"candidates,omitzero"`
	Attempt     int32    `json:"attempt,omitzero"`
	AskedInTurn string   `json:"askedInRun,omitzero"`
	Thread      string   `json:"thread,omitzero"`
	Turn        string   `json:"run,omitzero"`
	SilentForMs int64    `json:"silentForMs,omitzero"`
	Chunks      *int     `json:"chunks,omitzero"`

	// A policy. The lists hold its rules.
	Source  string  `json:"source,omitzero"`
	Version *int64  `json:"version,omitzero"`
	Mode    string  `json:"mode,omitzero"`
	Note    *string `json:"note,omitzero"`
	Deny    any     `json:"deny,omitzero"`
	Allow   any     `json:"allow,omitzero"`
	Ask     any     `json:"ask,omitzero"`
	Changes any     `json:"changes,omitzero"`
	Host    string  `json:"host,omitzero"`
	For     string  `json:"for,omitzero"`

	// People and identity providers.
	Email    string   `json:"email,omitzero"`
	Role     string   `json:"role,omitzero"`
	From     string   `json:"from,omitzero"`
	To       string   `json:"to,omitzero"`
	Provider string   `json:"provider,omitzero"`
	Issuer   string   `json:"issuer,omitzero"`
	Domains  []string `json:"domains,omitzero"`

	// Connectors, accounts, logins and credentials.
	Server        string   `json:"server,omitzero"`
	Tool          string   `json:"tool,omitzero"`
	Tools         *int     `json:"tools,omitzero"`
	Effect        string   `json:"effect,omitzero"`
	ReachedAs     string   `json:"reachedAs,omitzero"`
	Refusal       string   `json:"refusal,omitzero"`
	Scope         *string  `json:"scope,omitzero"`
	ClientID      string   `json:"clientId,omitzero"`
	VendorRevoked *bool    `json:"vendorRevoked,omitzero"`
	ID            string   `json:"id,omitzero"`
	KeyID         string   `json:"keyId,omitzero"`
	Coworkers     []string `json:"bots,omitzero"`

	// Skills, routines, playbooks and components.
	Slug              string `json:"slug,omitzero"`
	Global            *bool  `json:"global,omitzero"`
	Cron              string `json:"cron,omitzero"`
	Timezone          string `json:"timezone,omitzero"`
	Enabled           *bool  `json:"enabled,omitzero"`
	WrittenByCoworker *bool  `json:"writtenByBot,omitzero"`
	Playbook          string `json:"playbook,omitzero"`
	Revision          int32  `json:"revision,omitzero"`
	Function          string `json:"function,omitzero"`
	Reads             string `json:"reads,omitzero"`

	// Models, their prices and the cap.
	Model      string   `json:"model,omitzero"`
	BaseURL    *string  `json:"baseUrl,omitzero"`
	Context    *int     `json:"context,omitzero"`
	Input      *float64 `json:"input,omitzero"`
	Cached     *float64 `json:"cached,omitzero"`
	CacheWrite *float64 `json:"cacheWrite,omitzero"`
	Output     *float64 `json:"output,omitzero"`
	TokenCap   *int64   `json:"tokenCap,omitzero"`
	CostCap    *float64 `json:"costCap,omitzero"`

	// The audit log itself, backups and the key.
	Format   string `json:"format,omitzero"`
	Picture  string `json:"picture,omitzero"`
	SHA256   string `json:"sha256,omitzero"`
	Days     int    `json:"days,omitzero"`
	Count    int64  `json:"count,omitzero"`
	WithKey  *bool  `json:"withKey,omitzero"`
	Resealed *int   `json:"resealed,omitzero"`
	Damaged  *int   `json:"damaged,omitzero"`
}

// Verdict is the decision in a decision's row. Rule is null if no rule decided.
type Verdict struct {
	Allowed  bool    `json:"allowed"`
	Mode     string  `json:"mode"`
	Source   string  `json:"source"`
	Rule     *string `json:"rule"`
	Name     string  `json:"name,omitzero"`
	Approved bool    `json:"approved,omitzero"`
	// Standing is the id of the standing approval that answered the ask rules.
	Standing   string `json:"standing,omitzero"`
	CarriedOut bool   `json:"carriedOut"`
}

// Element is the control that a decision is about.
type Element struct {
	Role string `json:"role"`
	Name string `json:"name"`
}

func (p *Payload) isEmpty() bool { return reflect.ValueOf(p).Elem().IsZero() }
