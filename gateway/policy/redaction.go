package policy

import (
	"regexp"
	"strings"

	"github.com/google/cel-go/common/types"

	"openbot/gateway/policy/detect"
)

// The longest command and the longest other text that the audit log keeps, in characters.
const maxLoggedCommand, maxLoggedText = 8000, 2000

// namedKey matches the keys and shortcuts that type no character.
var namedKey = regexp.MustCompile(`(?i)^((Shift|Control|Ctrl|Alt|Meta|ControlOrMeta)\+)*` +
	`(Enter|NumpadEnter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right)|` +
	`F\d\d?|Shift|Control|Alt|Meta|` +
	`(Control|Ctrl|Meta|ControlOrMeta)\+(Shift\+)?\w)$`)

// maxLoggedHosts bounds a row. Otherwise the log of a thread that reads many sites would grow with their square.
const maxLoggedHosts = 100

// redaction is how a field is held in an audit row, and what a replay makes of that.
type redaction struct {
	// text reduces a free text, which may hold a stored secret too.
	text func(string) string
	// withhold takes out what must not outlast the decision.
	withhold func(*Facts)
	// abridge takes out what would make a row too large.
	abridge func(*Facts)
	// missing reports whether a row lacks the value, which is then unknown in a replay.
	missing func(recorded *Facts) bool
	// caveat tells whoever replays what is lost. Its %s is the rules that read the field.
	caveat string
}

var (
	asText    = &redaction{text: func(text string) string { return clip(RedactText(text), maxLoggedText) }}
	asAddress = &redaction{
		text:   RedactURL,
		caveat: "Addresses are kept without their query values and fragment, which %s may need.",
	}
	asCommand = &redaction{
		text:   func(command string) string { return clip(RedactText(command), maxLoggedCommand) },
		caveat: "Commands are kept without their secrets, card numbers and query values, which %s may need.",
	}
	ifNamedKey = &redaction{
		withhold: func(f *Facts) {
			pressesButton := f.Intent == "activate" && (f.Key == " " || strings.HasSuffix(f.Key, "Space"))
			if f.Key != "" && !pressesButton && !namedKey.MatchString(f.Key) {
				f.Key = ""
			}
		},
		caveat: "Keys that type a character are not kept, which %s may need.",
	}
	noArguments = &redaction{
		withhold: func(f *Facts) { f.Args = nil },
		missing:  func(f *Facts) bool { return f.NetSource == "" }, // a connection has none
		caveat:   "Arguments are not kept, so the decisions that turn on %s count as unknown.",
	}
	noReview = &redaction{
		withhold: func(f *Facts) { f.Review = nil },
		missing:  func(f *Facts) bool { return f.NetSource == "" },
		caveat:   "No model is asked in a replay, so the decisions that turn on %s count as unknown.",
	}
	ifFewHosts = &redaction{
		abridge: func(f *Facts) {
			if len(f.Seen.Hosts) > maxLoggedHosts {
				f.HostsLeftOut = len(f.Seen.Hosts)
				f.Seen.Hosts = nil
			}
		},
		missing: func(f *Facts) bool { return f.HostsLeftOut > 0 },
		caveat: "Once a conversation has read from over 100 hosts they are not kept, " +
			"and its decisions that turn on %s count as unknown.",
	}
)

// Mask passes each of the facts that is free text through mask, which takes stored secrets out of it.
func (f *Facts) Mask(mask func(string) string) {
	for i := range Fields {
		if field := &Fields[i]; field.redaction != nil && field.redaction.text != nil {
			text := field.get(f).(*string)
			*text = mask(*text)
		}
	}
}

// Redacted returns the facts that may outlast a decision: no arguments, no typed characters, addresses
// without their query values, fragment and user, and no recognised secrets or card numbers.
func (f *Facts) Redacted() Facts {
	kept := *f
	kept.Count = nil
	for i := range Fields {
		field := &Fields[i]
		if field.redaction == nil {
			continue
		}
		if field.redaction.text != nil {
			text := field.get(&kept).(*string)
			*text = field.redaction.text(*text)
		}
		if field.redaction.withhold != nil {
			field.redaction.withhold(&kept)
		}
	}
	return kept
}

// Recorded returns the facts as the audit log holds them.
func (f *Facts) Recorded() Facts {
	kept := f.Redacted()
	for i := range Fields {
		if how := Fields[i].redaction; how != nil && how.abridge != nil {
			how.abridge(&kept)
		}
	}
	return kept
}

// replayScope binds recorded facts for a replay. What the row lacks is unknown, rather than empty.
func replayScope(recorded *Facts) *scope {
	s := &scope{facts: recorded}
	for i := range Fields {
		if how := Fields[i].redaction; how != nil && how.missing != nil && how.missing(recorded) {
			s.values[i] = notRecorded
		}
	}
	return s
}

var notRecorded = types.NewUnknown(0, nil)

var (
	addressInText = regexp.MustCompile("(?i)[a-z][a-z0-9+.-]*://[^\\s\"'`<>|;)]+")
	userInfo      = regexp.MustCompile(`^([^/?#]*//)[^/?#]*@`)
	opaqueScheme  = regexp.MustCompile(`(?i)^(data|javascript|mailto|tel|sms):`)
)

// RedactText returns text without recognised secrets and card numbers, and with each address in it as KeptURL gives it.
func RedactText(text string) string {
	if strings.Contains(text, "://") {
		text = addressInText.ReplaceAllStringFunc(text, RedactURL)
	}
	return detect.Scrub(text)
}

// RedactURL returns an address without its user, query values, fragment and recognised secrets.
func RedactURL(address string) string {
	if address == "" {
		return ""
	}
	if scheme := opaqueScheme.FindString(address); scheme != "" {
		return scheme
	}
	if strings.Contains(address, "@") {
		address = userInfo.ReplaceAllString(address, "$1")
	}
	address, _, _ = strings.Cut(address, "#")
	address, query, _ := strings.Cut(address, "?")
	var names []string
	for pair := range strings.SplitSeq(query, "&") {
		// A long name before "=" is more likely a value in base64 with its padding.
		if name, _, named := strings.Cut(pair, "="); named && len(name) <= 40 {
			names = append(names, name+"=")
		}
	}
	if names != nil {
		address += "?" + strings.Join(names, "&")
	}
	return clip(detect.Scrub(address), maxLoggedText)
}
