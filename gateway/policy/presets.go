package policy

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"

	"openbot/gateway/base/fault"
)

// Preset is a rule that many want, with blanks to fill in.
type Preset struct {
	ID, Title, About string
	List             string
	Params           []Param

	// rule has {name} for a parameter. In When, a parameter of sites is a test of page.host,
	// and {name:h} the same test of h; {name:text} is any parameter as it was written.
	rule Rule
}

// Param is a blank in a preset. Its name says what it takes.
type Param struct{ Name, Label, Default string }

// Presets are offered in the editor.
var Presets = []Preset{
	{
		ID: "ask-grave", Title: "Ask before what cannot be taken back", List: Ask,
		About: "Paying, deleting, sending, sharing, publishing and changing credentials.",
		rule:  Rule{Name: "Ask before what cannot be taken back", When: `size(consequences) > 0`},
	},
	{
		ID: "no-submit", Title: "Never submit a form", List: Deny,
		About: "By click, Enter, Space or any other gesture, also where a script sends it.",
		rule: Rule{
			Name:    "No submitting forms",
			Message: "Fill the form in, and tell the person that it was not sent.",
			When: `form.submits || (intent == "activate" && element.role == "button" && ` +
				`contains(element.name, "submit"))`,
		},
	},
	{
		ID: "ask-submit", Title: "Ask before submitting", List: Ask,
		About: "A person approves each form before it is sent.",
		rule: Rule{
			Name: "Ask before submitting",
			When: `form.submits`,
		},
	},
	{
		ID: "no-passwords", Title: "Never type a password", List: Deny,
		About: "Also in a plain field that is labelled as one. Saved logins still work.",
		rule: Rule{
			Name:    "No typing passwords",
			Message: "Use a saved login, or ask the person to enter it.",
			When:    `intent == "type" && (element.type == "password" || contains(element.name, "password"))`,
		},
	},
	{
		ID: "block-sites", Title: "Block sites", List: Deny,
		About:  "With their subdomains, for the browser and the shell.",
		Params: []Param{{"sites", "Sites", ""}},
		rule: Rule{
			Name: "Blocked sites",
			When: `{sites}`,
		},
	},
	{
		ID: "only-sites", Title: "Only these sites", List: Deny,
		About:  "List the hosts that they load scripts and images from, too.",
		Params: []Param{{"sites", "Sites", ""}},
		rule: Rule{
			Name:    "Only listed sites",
			Message: "This site is not on the list.",
			When:    `page.host != "" && !{sites}`,
		},
	},
	{
		ID: "read-only", Title: "Read-only browsing", List: Deny,
		About: "Open pages and follow links; no typing, buttons or uploads.",
		rule: Rule{
			Name:    "Read-only browsing",
			Message: "Pages may be read and links followed, nothing more.",
			When: `intent in ["type", "upload", "sign_in"] || form.submits || (intent == "activate" && ` +
				`element.role != "link")`,
		},
	},
	{
		ID: "ask-on-site", Title: "Ask before changes on a site", List: Ask,
		About:  "A person approves each request that writes there, except signing in.",
		Params: []Param{{"site", "Site", ""}},
		rule: Rule{
			Name: "Ask before changes on {site}",
			When: `{site} && request.writes && (!request.login || size(consequences) > 0)`,
		},
	},
	{
		ID: "look-on-site", Title: "Only look at a site", List: Deny,
		About:  "Sign in, search and read there; requests that write are refused.",
		Params: []Param{{"site", "Site", ""}},
		rule: Rule{
			Name:    "Only look at {site}",
			Message: "Nothing may be changed on this site.",
			When:    `{site} && request.writes && (!request.login || size(consequences) > 0) && !request.manual`,
		},
	},
	{
		ID: "no-shell", Title: "No shell", List: Deny,
		About: "Refuse every command. The file tools still work.",
		rule: Rule{
			Name:    "No shell",
			Message: "Commands are not permitted.",
			When:    `intent == "run_command"`,
		},
	},
	{
		ID: "no-cards-or-keys", Title: "Never send a card number or key", List: Deny,
		About: "In any tool's arguments or in an upload.",
		rule: Rule{
			Name:    "No card numbers or keys",
			Message: "This holds a card number or a key.",
			When:    `"card" in data.kinds || "secret" in data.kinds`,
		},
	},
	{
		ID: "after-reading", Title: "Ask after reading a sensitive site", List: Ask,
		About: "Before typing, uploading or running anything elsewhere in that conversation, " +
			"or opening an address that could carry data.",
		Params: []Param{{"sites", "Sites", ""}},
		rule: Rule{
			Name:    "Ask after reading a sensitive site",
			Message: "This conversation has read from a sensitive site.",
			When: `seen.hosts.exists(h, {sites:h}) && !{sites} && ` +
				`(intent in ["type", "upload", "run_command", "read_tool", "write_tool", "write_routine"] || ` +
				`(intent == "navigate" && !matches(page.url, "^https?://(www[.])?[^./]+[.][^./]+/?$") && ` +
				`"url" in args))`,
		},
	},
	{
		ID: "ask-routine", Title: "Ask before a coworker makes a routine", List: Ask,
		About: "A person approves each routine that a coworker makes or changes.",
		rule: Rule{
			Name:    "Ask before making routines",
			Message: "This will run with nobody watching.",
			When:    `intent == "write_routine"`,
		},
	},
	{
		ID: "daily-limit", Title: "Limit orders a day", List: Deny,
		About:  "Counts the forms that each coworker sends on the site in any 24 hours.",
		Params: []Param{{"site", "Site", ""}, {"number", "Forms", "3"}},
		rule: Rule{
			Name:    "At most {number} a day on {site}",
			Message: "The limit for 24 hours has been reached.",
			When:    `form.submits && {site} && count("submit@{site:text}", duration("24h")) >= {number}`,
		},
	},
	{
		ID: "token-budget", Title: "Token budget", List: Deny,
		About:  "Refuse further actions once a turn has used this many.",
		Params: []Param{{"number", "Tokens", "200000"}},
		rule: Rule{
			Name:    "Token budget",
			Message: "This turn has used its {number} tokens.",
			When:    `run.tokens > {number}`,
		},
	},
	{
		ID: "office-hours", Title: "Office hours", List: Deny,
		About:  "Refuse everything outside these hours and at weekends.",
		Params: []Param{{"from", "From hour", "9"}, {"until", "Until hour", "18"}, {"zone", "Time zone", "UTC"}},
		rule: Rule{
			Name:    "Office hours",
			Message: "Coworkers work Monday to Friday, {from}:00 to {until}:00 ({zone}).",
			When: `now.getDayOfWeek("{zone}") in [0, 6] || now.getHours("{zone}") < {from} || ` +
				`now.getHours("{zone}") >= {until}`,
		},
	},
	{
		"ask-change", "Ask before every change",
		"Recognises nothing: it asks on every method but GET, HEAD and OPTIONS.",
		Ask, nil, Rule{Name: "Ask before every change", When: `!(request.method in ["", "GET", "HEAD", "OPTIONS"])`},
	},
	{
		"review", "Have a model look twice",
		"It sees the person's request and the action, and no page. If it doubts that they fit, the person is asked.",
		Ask, nil, Rule{
			Name: "A model doubts this", Message: "A second model doubts that this is what you asked for.",
			When: `(form.submits || intent in ["upload", "run_command", "write_tool"]) && reviewer.doubts`,
		},
	},
}

// PresetByID finds a preset.
func PresetByID(id string) (Preset, bool) {
	for _, preset := range Presets {
		if preset.ID == id {
			return preset, true
		}
	}
	return Preset{}, false
}

var blank = regexp.MustCompile(`\{(\w+)(?::(\w+))?\}`)

// Rule fills in the blanks. A parameter that is not given has its default; one that is given empty is an error.
func (p Preset) Rule(given map[string]string) (Rule, error) {
	values := map[string]string{}
	for _, param := range p.Params {
		written, isGiven := given[param.Name]
		if !isGiven {
			written = param.Default
		}
		value, err := param.read(strings.TrimSpace(written))
		if err != nil {
			return Rule{}, fault.New(fault.Invalid, "%s: %v.", param.Label, err)
		}
		values[param.Name] = value
	}
	if until, given := values["until"]; given && fmt.Sprintf("%2s", values["from"]) >= fmt.Sprintf("%2s", until) {
		return Rule{}, fault.New(fault.Invalid, "The hours must end after they begin.")
	}
	fill := func(text string, isCondition bool) string {
		return blank.ReplaceAllStringFunc(text, func(found string) string {
			parts := blank.FindStringSubmatch(found)
			if isCondition && strings.HasPrefix(parts[1], "site") && parts[2] != "text" {
				return underAny(cmp.Or(parts[2], "page.host"), strings.Fields(values[parts[1]]))
			}
			return values[parts[1]]
		})
	}
	return Rule{
		Name: fill(p.rule.Name, false), When: fill(p.rule.When, true), Message: fill(p.rule.Message, false),
	}, nil
}

// read returns a value that is safe to put into an expression.
func (p Param) read(value string) (string, error) {
	switch p.Name {
	case "site", "sites":
		domains, err := sitesIn(value)
		if err == nil && p.Name == "site" && len(domains) > 1 {
			err = fmt.Errorf("name one site, not %d", len(domains))
		}
		if err == nil && p.Name == "site" && isEnding(domains[0]) {
			err = fmt.Errorf("name one site, not all of %s", domains[0])
		}
		return strings.Join(domains, " "), err
	case "zone":
		if value == "" {
			return "", errors.New("name one, such as Europe/Berlin")
		}
		_, err := timePartIn("", types.String(value))
		return value, err
	case "number":
		n, err := wholeNumber(value)
		return fmt.Sprint(n), err
	}
	hour, err := strconv.Atoi(strings.TrimSuffix(value, ":00"))
	if err != nil || hour < 0 || hour > 24 {
		return "", fmt.Errorf("%q is not a whole hour from 0 to 24, such as 17 for 5 pm", value)
	}
	return fmt.Sprint(hour), nil
}
