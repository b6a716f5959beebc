// Package config declares every setting as a variable and a flag, reads the .env file, and checks the values.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"openbot/computers"
	"openbot/examples"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/tenant"
	"openbot/gateway/egress"
)

// Settings are all that `openbot serve` can be told. Each is a variable and a flag.
type Settings struct {
	Storage   Storage   `embed:"" group:"Storage"`
	Web       Web       `embed:"" group:"Web"`
	SignIn    SignIn    `embed:"" group:"Sign-in"`
	Agents    Agents    `embed:"" group:"Coworkers"`
	MCP       MCP       `embed:"" group:"Coworkers"`
	Handoff   Handoff   `embed:"" group:"Coworkers"`
	Rules     Rules     `embed:"" group:"Policy and the audit log"`
	Network   Network   `embed:"" group:"Network"`
	Computers Computers `embed:"" group:"Computers"`
	Driver    Driver    `embed:"" group:"Computers"`

	Operations Operations `embed:"" group:"Operations"`
}

// Web says where the server listens and where people reach it.
type Web struct {
	Host           string   `env:"HOST" default:"127.0.0.1" help:"The address to listen on."`
	Port           uint16   `env:"PORT" default:"3001" help:"The port to listen on."`
	PeerAddress    string   `env:"OPENBOT_PEER_ADDRESS" help:"The host and port at which other replicas reach this one. By default a free port, opened when a second replica appears."`
	PublicURL      string   `env:"OPENBOT_PUBLIC_URL,BETTER_AUTH_URL" help:"Where people reach the server, if a proxy stands before it."`
	TrustedOrigins []string `env:"TRUSTED_ORIGINS" help:"Further origins from which pages may be used."`
	SingleUser     bool     `env:"OPENBOT_SINGLE_USER,OPENBOT_DEV_NO_AUTH" help:"One administrator and no identity provider. On loopback, no sign-in link either."`
}

// Loopback reports whether only this machine can reach the server.
func (w Web) Loopback() bool {
	address, err := netip.ParseAddr(w.Host)
	return w.Host == "localhost" || (err == nil && address.IsLoopback())
}

// NeedsNoSignIn reports whether the one administrator gets in without a link.
func (w Web) NeedsNoSignIn() bool { return w.SingleUser && w.Loopback() && w.PublicURL == "" }

func (w Web) check() error {
	if w.PublicURL == "" {
		return nil
	}
	public, err := url.Parse(w.PublicURL)
	if err != nil || public.Host == "" || !strings.HasPrefix(public.Scheme, "http") ||
		strings.Trim(public.Path, "/") != "" {
		return errors.New("OPENBOT_PUBLIC_URL must be an address with no path, such as https://bots.example.com")
	}
	return nil
}

// Agents are the settings of the tenant package, the managed agent and the model.
type Agents struct {
	TenantPackage string `env:"TENANT_PACKAGE_DIR" help:"A folder of coworkers, channels and branding. The example package by default."`
	StallMs       uint   `name:"stall-timeout-ms" env:"AGENT_STALL_TIMEOUT_MS" default:"120000" help:"How long an agent may stay silent; 0 is for ever."`
	ManagedURL    string `env:"MANAGED_AGENT_AG_UI_URL" help:"The default coworker endpoint."`
	ManagedToken  string `env:"MANAGED_AGENT_TOKEN" help:"The token that is sent to it."`

	Provider           string `env:"BOT_PROVIDER" help:"openai, anthropic, google or xai, where none is chosen in the pages."`
	Model              string `env:"BOT_MODEL" help:"The model, where none is chosen in the pages."`
	ResponsesAPI       bool   `env:"BOT_RESPONSES_API" help:"Use the Responses API at OPENAI_BASE_URL. At OpenAI itself it is always used."`
	ContextTokens      int    `env:"BOT_CONTEXT_TOKENS" help:"The model's context size, where none is given in the pages."`
	OpenaiKey          string `env:"OPENAI_API_KEY" help:"OpenAI's key."`
	OpenaiURL          string `env:"OPENAI_BASE_URL" help:"A server that is compatible with OpenAI's."`
	AnthropicKey       string `env:"ANTHROPIC_API_KEY" help:"Anthropic's key."`
	AnthropicURL       string `env:"ANTHROPIC_BASE_URL" help:"Another address for Anthropic."`
	AnthropicWorkspace string `name:"anthropic-workspace-id" env:"ANTHROPIC_WORKSPACE_ID" help:"The workspace, for an Anthropic key that belongs to none."`
	GoogleKey          string `env:"GOOGLE_API_KEY" help:"Google's key."`
	GoogleURL          string `env:"GOOGLE_GENERATIVE_AI_BASE_URL" help:"Another address for Google."`
	XaiKey             string `env:"XAI_API_KEY" help:"xAI's key."`
	XaiURL             string `env:"XAI_BASE_URL" help:"Another address for xAI."`
	GrantFile          string `name:"model-oauth-file" env:"MODEL_OAUTH_FILE" help:"An owner-only JSON file with a Google or xAI OAuth grant, in place of a key."`
}

// LoadTenant reads the tenant package.
func (s Agents) LoadTenant() (*tenant.Package, error) {
	if s.TenantPackage == "" {
		return tenant.Load(examples.Tenant(), os.LookupEnv)
	}
	pack, err := tenant.Load(os.DirFS(s.TenantPackage), os.LookupEnv)
	if err != nil {
		return nil, fmt.Errorf("TENANT_PACKAGE_DIR (%s): %w", s.TenantPackage, err)
	}
	return pack, nil
}

// MCP are the settings of calls that come in from agents and MCP clients.
type MCP struct {
	ToolToken    string        `env:"AGENT_TOOL_TOKEN" help:"A token with which the agent of any coworker may call tools back."`
	ApprovalWait time.Duration `env:"OPENBOT_MCP_APPROVAL_WAIT" default:"30s" help:"How long a request from an MCP client waits for a person."`
}

// Handoff limits how coworkers ask one another.
type Handoff struct {
	MaxDepth   uint8 `name:"handoff-max-depth" env:"BOT_HANDOFF_MAX_DEPTH" default:"1" help:"The longest chain of coworkers that ask one another; 0 turns handoff off."`
	MaxPerTurn uint8 `name:"handoff-max-per-run" env:"BOT_HANDOFF_MAX_PER_RUN" default:"3" help:"How often one turn may ask another coworker; 0 turns handoff off."`
}

// Rules are the settings of the policy and the audit log.
type Rules struct {
	Policy          string        `env:"AGENT_COMPUTER_POLICY" help:"The policy's JSON, until one is saved in the pages."`
	DeciderURL      string        `env:"OPENBOT_DECIDER_URL" help:"An AuthZEN evaluation endpoint that must also agree."`
	DeciderToken    string        `env:"OPENBOT_DECIDER_TOKEN" help:"Its bearer token."`
	RetentionDays   *uint16       `env:"AUDIT_RETENTION_DAYS" help:"How long the audit log's content is kept. For ever by default."`
	PictureDays     uint16        `env:"AUDIT_PICTURE_DAYS" default:"30" help:"How long the replays' pictures are kept."`
	CheckpointURL   string        `env:"AUDIT_CHECKPOINT_URL" help:"Where the audit log's signed checkpoint is posted."`
	CheckpointEvery time.Duration `env:"AUDIT_CHECKPOINT_INTERVAL" default:"1h" help:"How often it is posted."`
}

// Network says what computers and the server may reach.
type Network struct {
	ComputerHosts []string `env:"AGENT_COMPUTER_ALLOWED_HOSTS" help:"Private hosts that computers may reach."`
	EndpointHosts []string `env:"AGENT_ENDPOINT_ALLOWED_HOSTS" help:"Private hosts that the server may call."`
	AllowPrivate  bool     `env:"AGENT_COMPUTER_ALLOW_PRIVATE_HOSTS" help:"Allow every private address."`
	Proxy         string   `env:"HTTPS_PROXY,https_proxy" help:"A proxy for all that leaves."`
	NoProxy       string   `env:"NO_PROXY,no_proxy" help:"Hosts to reach without it."`
	CAFile        string   `name:"ca-file" env:"OPENBOT_CA_FILE" help:"A private certificate authority, as PEM."`
}

// Egress configures the address guard. own are the deployment's own addresses, which it always refuses.
func (n Network) Egress(own []string) (config egress.Config, err error) {
	config = egress.Config{
		ComputerHosts:   n.ComputerHosts,
		EndpointHosts:   n.EndpointHosts,
		AllowPrivate:    n.AllowPrivate,
		Own:             own,
		Proxy:           n.Proxy,
		NoProxy:         n.NoProxy,
		ComputerProxies: variablesFrom("EGRESS_PROXY_"),
	}
	if n.CAFile != "" {
		if config.CA, err = os.ReadFile(n.CAFile); err != nil {
			return config, fmt.Errorf("OPENBOT_CA_FILE: %w", err)
		}
	}
	return config, nil
}

// Computers are the limits of browsers and shells.
type Computers struct {
	Browser            string   `env:"COMPUTER_BROWSER" help:"The Chromium to run. The headless shell by default."`
	MaxRunning         uint16   `env:"COMPUTER_MAX_BROWSERS" default:"8" help:"How many computers run at once."`
	IdleMs             uint     `env:"COMPUTER_BROWSER_IDLE_MS" default:"1800000" help:"How long an unused computer keeps running."`
	NavigationMs       uint     `name:"navigation-timeout-ms" env:"NAVIGATION_TIMEOUT_MS" default:"30000" help:"How long a page may take to load."`
	ActionMs           uint     `name:"action-timeout-ms" env:"ACTION_TIMEOUT_MS" default:"10000" help:"How long an action may take."`
	ShellEnv           []string `env:"COMPUTER_SHELL_ENV" help:"Further variables to pass to commands."`
	QuotaBytes         uint64   `env:"COMPUTER_WORKSPACE_BYTES" default:"5368709120" help:"How much a workspace may hold."`
	CheckpointBytes    uint64   `env:"COMPUTER_CHECKPOINT_BYTES" default:"1073741824" help:"How much the checkpoints of a workspace may take of the database."`
	CheckpointDays     uint     `env:"COMPUTER_CHECKPOINT_DAYS" default:"30" help:"For how many days a turn can be rewound."`
	CommandMemoryBytes uint64   `env:"COMPUTER_COMMAND_MEMORY_BYTES" default:"4294967296" help:"How much memory a computer's commands may use together."`
	ProfileBytes       uint64   `env:"COMPUTER_PROFILE_BYTES" default:"1073741824" help:"How much sites may store in a browser before it is cleared."`
}

// Compartment returns the settings that each browser and shell is started with.
func (c Computers) Compartment(ca []byte, reserve int64) computers.Settings {
	names := strings.Fields(strings.Join(c.ShellEnv, " "))
	return computers.Settings{
		CA:                ca,
		Executable:        c.Browser,
		NavigationTimeout: Milliseconds(c.NavigationMs),
		ActionTimeout:     Milliseconds(c.ActionMs),
		Env:               computers.ShellEnv(os.Environ(), names),
		Quota:             int64(c.QuotaBytes),
		CommandMemory:     int64(c.CommandMemoryBytes),
		ProfileQuota:      int64(c.ProfileBytes),
		Reserve:           reserve,
	}
}

// Milliseconds converts a setting to a duration.
func Milliseconds(n uint) time.Duration { return time.Duration(n) * time.Millisecond }

// Check finds the mistakes that need no database to find.
func (s Settings) Check() error {
	switch {
	case s.Agents.ManagedURL != "" && s.Agents.ManagedToken == "":
		return errors.New("MANAGED_AGENT_AG_UI_URL needs MANAGED_AGENT_TOKEN")
	case s.Rules.RetentionDays != nil && *s.Rules.RetentionDays == 0:
		return errors.New("AUDIT_RETENTION_DAYS must be at least 1; leave it out to keep the audit log for ever")
	case s.Rules.CheckpointEvery < time.Second:
		return errors.New("AUDIT_CHECKPOINT_INTERVAL must be at least 1s")
	case s.Computers.MaxRunning == 0:
		return errors.New("COMPUTER_MAX_BROWSERS must be at least 1")
	case s.Computers.CommandMemoryBytes < 64<<20:
		return errors.New("COMPUTER_COMMAND_MEMORY_BYTES is in bytes, and must be at least 67108864")
	}
	for name, address := range map[string]string{
		"OPENBOT_DECIDER_URL":         s.Rules.DeciderURL,
		"AUDIT_CHECKPOINT_URL":        s.Rules.CheckpointURL,
		"MANAGED_AGENT_AG_UI_URL":     s.Agents.ManagedURL,
		"OTEL_EXPORTER_OTLP_ENDPOINT": s.Operations.OtlpEndpoint,
	} {
		if _, ok := web.Parse(address); address != "" && !ok {
			return fmt.Errorf("%s must be an http or https address", name)
		}
	}
	return cmp.Or(s.Operations.check(), s.Web.check(), s.SignIn.check(s.Web.PublicURL))
}

// Secrets returns the settings that must never appear in a log or an answer.
func (s Settings) Secrets() []string {
	return []string{
		s.Storage.Key, s.MCP.ToolToken, s.Rules.DeciderToken, s.Operations.MetricsToken,
		s.SignIn.GoogleClientSecret, s.SignIn.MicrosoftClientSecret, s.SignIn.OktaClientSecret,
		s.Agents.ManagedToken, s.Agents.OpenaiKey, s.Agents.AnthropicKey, s.Agents.GoogleKey, s.Agents.XaiKey,
	}
}
