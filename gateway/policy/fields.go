package policy

import (
	"openbot/gateway/policy/consequence"
	"openbot/gateway/policy/detect"
)

// Intents are the kinds of effect.
var Intents = []string{
	"navigate", "read", "activate", "type", "upload", "list_files", "read_file", "write_file",
	"run_command", "sign_in", "read_tool", "write_tool",
	"read_knowledge", "remember", "recall", "forget", "show",
	"list_routines", "write_routine", "delete_routine", "handoff", "playbook", "read_setup", "write_setup",
}

// StoredSecret is the kind of a value that the vault holds.
const StoredSecret = "stored_secret"

const reviewerDoubts = "reviewer.doubts"

var kinds = []string{detect.Card, detect.IBAN, detect.SSN, detect.Email, detect.Secret, StoredSecret}

// fields declares what rules can ask about. To add one, give it an entry here and a member of Facts,
// set that where the facts are established, and run make generate.
var fields = [...]Field{
	{
		Name: "intent", Type: Text,
		Meaning: "What the action does, whichever tool does it.",
		get:     func(f *Facts) any { return &f.Intent },
		Values:  Intents,
	},
	{
		Name: "consequences", Type: List,
		Meaning: "What the action would do that cannot be taken back.",
		get:     func(f *Facts) any { return &f.Consequences },
		Values:  consequence.All(),
	},
	{
		Name: "tool.name", Type: Text,
		Meaning: "The tool, as it is offered to the coworker.",
		get:     func(f *Facts) any { return &f.Tool },
		names:   toolNames,
	},
	{
		Name: "bot.id", Type: Text,
		Meaning: "The id of the coworker that acts.",
		get:     func(f *Facts) any { return &f.Coworker },
		names:   coworkerNames,
	},
	{
		Name: "page.host", Type: Text,
		Meaning: "The host being opened or acted on, in lower case, with its port unless that is the default.",
		get:     func(f *Facts) any { return &f.Page.Host },
		format:  hostFormat,
	},
	{
		Name: "page.url", Type: Text,
		Meaning:   "The address being opened, or of the page or frame acted on. Empty for a connection.",
		get:       func(f *Facts) any { return &f.Page.URL },
		format:    addressFormat,
		redaction: asAddress,
	},
	{
		Name: "element.name", Type: Text,
		Meaning:   "The control's label.",
		get:       func(f *Facts) any { return &f.Element.Name },
		redaction: asText,
	},
	{
		Name: "element.role", Type: Text,
		Meaning: "The control's role, such as button, link or textbox.",
		get:     func(f *Facts) any { return &f.Element.Role },
		format:  lowerCase,
	},
	{
		Name: "element.type", Type: Text,
		Meaning: "The control's type, such as password or email.",
		get:     func(f *Facts) any { return &f.Element.Type },
		format:  lowerCase,
	},
	{
		Name: "element.href", Type: Text,
		Meaning:   "Where a link leads.",
		get:       func(f *Facts) any { return &f.Element.Href },
		redaction: asAddress,
	},
	{
		Name: "element.autocomplete", Type: Text,
		Meaning: "The field's autocomplete hint, such as cc-number.",
		get:     func(f *Facts) any { return &f.Element.Autocomplete },
	},
	{
		Name: "element.ref", Type: Text,
		Meaning: "The control's reference in the snapshot.",
		get:     func(f *Facts) any { return &f.Element.Ref },
	},
	{
		Name: "form.submits", Type: Flag,
		Meaning: "Whether the gesture sends a form, or has made the page send a request that writes.",
		get:     func(f *Facts) any { return &f.Form.Submits },
	},
	{
		Name: "form.action", Type: Text,
		Meaning:   "The address that the form is sent to.",
		get:       func(f *Facts) any { return &f.Form.Action },
		format:    addressFormat,
		redaction: asAddress,
	},
	{
		Name: "form.method", Type: Text,
		Meaning: "The form's method, in lower case.",
		get:     func(f *Facts) any { return &f.Form.Method },
		format:  lowerCase,
	},
	{
		Name: "request.method", Type: Text,
		Meaning: "The request's method, in capitals. Empty for all but a request that can change something.",
		get:     func(f *Facts) any { return &f.Request.Method },
		format:  upperCase,
	},
	{
		Name: "request.url", Type: Text,
		Meaning:   "The address that the request goes to.",
		get:       func(f *Facts) any { return &f.Request.URL },
		format:    addressFormat,
		redaction: asAddress,
	},
	{
		Name: "request.path", Type: Text,
		Meaning:   "The path of that address, such as /api/orders.",
		get:       func(f *Facts) any { return &f.Request.Path },
		format:    urlPathFormat,
		redaction: asText,
	},
	{
		Name: "request.operation", Type: Text,
		Meaning:   "Its GraphQL or RPC name, or a method override in capitals. Those of a batch are joined by commas.",
		get:       func(f *Facts) any { return &f.Request.Operation },
		redaction: asText,
	},
	{
		Name: "request.writes", Type: Flag,
		Meaning: "Whether it may change something. False for a search by POST, a GraphQL query or a beacon.",
		get:     func(f *Facts) any { return &f.Request.Writes },
	},
	{
		Name: "request.manual", Type: Flag,
		Meaning: "Whether a person at the wheel caused it.",
		get:     func(f *Facts) any { return &f.Request.Manual },
	},
	{
		Name: "request.login", Type: Flag,
		Meaning: "Whether it takes one stored password to that password's own site, as signing in does.",
		get:     func(f *Facts) any { return &f.Request.Login },
	},
	{
		Name: "key", Type: Text,
		Meaning:   "The key pressed; Enter when typing submits.",
		get:       func(f *Facts) any { return &f.Key },
		redaction: ifNamedKey,
	},
	{
		Name: "file.path", Type: Text,
		Meaning:   "The file's path in the workspace.",
		get:       func(f *Facts) any { return &f.File.Path },
		format:    pathFormat,
		redaction: asText,
	},
	{
		Name: "file.name", Type: Text,
		Meaning:   "The last part of the path.",
		get:       func(f *Facts) any { return &f.File.Name },
		format:    fileNameFormat,
		redaction: asText,
	},
	{
		Name: "file.extension", Type: Text,
		Meaning:   "The extension, in lower case and with no dot.",
		get:       func(f *Facts) any { return &f.File.Extension },
		format:    extensionFormat,
		redaction: asText,
	},
	{
		Name: "command", Type: Text,
		Meaning:   "The command line, as written.",
		get:       func(f *Facts) any { return &f.Command },
		redaction: asCommand,
	},
	{
		Name: "shell.programs", Type: List,
		Meaning: "The programs that the command line names. A ? stands for one that cannot be told.",
		get:     func(f *Facts) any { return Programs(f.Command) },
		format:  programFormat,
	},
	{
		Name: "net.source", Type: Text,
		Meaning: "Where a connection comes from. Empty for all else.",
		get:     func(f *Facts) any { return &f.NetSource },
		Values:  []string{"browser", "shell"},
	},
	{
		Name: "mcp.server", Type: Text,
		Meaning: "The connector's id.",
		get:     func(f *Facts) any { return &f.MCP.Server },
		names:   connectorNames,
	},
	{
		Name: "mcp.tool", Type: Text,
		Meaning: "The tool's name on its connector.",
		get:     func(f *Facts) any { return &f.MCP.Tool },
		names:   connectorToolNames,
	},
	{
		Name: "mcp.effect", Type: Text,
		Meaning: "Whether the connector's tool reads or writes.",
		get:     func(f *Facts) any { return &f.MCP.Effect },
		Values:  []string{"read", "write"},
	},
	{
		Name: "args", Type: Map,
		Meaning:   "The call's arguments. They are judged and never kept.",
		get:       func(f *Facts) any { return &f.Args },
		redaction: noArguments,
	},
	{
		Name: "data.kinds", Type: List,
		Meaning: "What the arguments, uploaded files or a request's address and body contain.",
		get:     func(f *Facts) any { return &f.DataKinds },
		Values:  kinds,
	},
	{
		Name: "seen.hosts", Type: List,
		Meaning:   "The hosts that this conversation has read from.",
		get:       func(f *Facts) any { return &f.Seen.Hosts },
		format:    hostFormat,
		redaction: ifFewHosts,
	},
	{
		Name: "seen.servers", Type: List,
		Meaning: "The connectors and knowledge sources that this conversation has read from.",
		get:     func(f *Facts) any { return &f.Seen.Servers },
	},
	{
		Name: "seen.kinds", Type: List,
		Meaning: "The kinds of data that this conversation has read.",
		get:     func(f *Facts) any { return &f.Seen.Kinds },
		Values:  kinds,
	},
	{
		Name: "run.actions", Type: Number,
		Meaning: "The actions of this turn so far.",
		get:     func(f *Facts) any { return &f.Spent.Actions },
	},
	{
		Name: "run.tokens", Type: Number,
		Meaning: "The model tokens of this turn so far, as the agent reports them.",
		get:     func(f *Facts) any { return &f.Spent.Tokens },
	},
	{
		Name: "actor.id", Type: Text,
		Meaning: "The id of the person for whom the coworker acts.",
		get:     func(f *Facts) any { return &f.Actor.ID },
		names:   personNames,
	},
	{
		Name: "actor.email", Type: Text,
		Meaning: "That person's email address, in lower case.",
		get:     func(f *Facts) any { return &f.Actor.Email },
		format:  lowerCase,
	},
	{
		Name: "actor.role", Type: Text,
		Meaning: "That person's role.",
		get:     func(f *Facts) any { return &f.Actor.Role },
		Values:  []string{"user", "admin", "auditor"},
	},
	{
		Name: "actor.groups", Type: List,
		Meaning: "That person's groups.",
		get:     func(f *Facts) any { return &f.Actor.Groups },
		names:   groupNames,
	},
	{
		Name: "handoff.to", Type: Text,
		Meaning: "The id of the coworker that work is handed to.",
		get:     func(f *Facts) any { return &f.Handoff },
		names:   coworkerNames,
	},
	{
		Name: "initiator.kind", Type: Text,
		Meaning: "Who began the turn.",
		get:     func(f *Facts) any { return &f.Initiator.Kind },
		Values:  []string{"person", "deployment", "routine", "handoff", "playbook"},
	},
	{
		Name: "initiator.id", Type: Text,
		Meaning: "The routine, or the coworker that handed the work over.",
		get:     func(f *Facts) any { return &f.Initiator.ID },
	},
	{
		Name: reviewerDoubts, Type: Flag,
		Meaning: "Whether a model doubts that the action is what the person asked for. Only ask rules can read it.",
		get: func(f *Facts) any {
			if f.Review != nil {
				f.doubted = f.Review()
			}
			return &f.doubted
		},
		redaction: noReview,
	},
	{
		Name: "now", Type: Time,
		Meaning: "The time of the decision.",
		get:     func(f *Facts) any { return &f.Now },
	},
}
