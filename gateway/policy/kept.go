package policy

import (
	"regexp"
	"strings"

	"github.com/google/cel-go/common/types"

	"openbot/gateway/policy/detect"
)

// The longest command and the longest other text that the trail keeps, in characters.
const keptCommand, keptText = 8000, 2000

// namedKey matches the keys and shortcuts that type no character.
var namedKey = regexp.MustCompile(`(?i)^((Shift|Control|Ctrl|Alt|Meta|ControlOrMeta)\+)*` +
	`(Enter|NumpadEnter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right)|F\d\d?|Shift|Control|Alt|Meta|` +
	`(Control|Ctrl|Meta|ControlOrMeta)\+(Shift\+)?\w)$`)

// recordedHosts bounds a row. Otherwise the log of a thread that reads many sites would grow with their square.
const recordedHosts = 100

// keeping is how a field is held in an audit row, and what a replay makes of that.
type keeping struct {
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
	asText    = &keeping{text: func(text string) string { return clip(KeptText(text), keptText) }}
	asAddress = &keeping{
		text:   KeptURL,
		caveat: "Addresses are kept without their query values and fragment, which %s may need.",
	}
	asCommand = &keeping{
		text:   func(command string) string { return clip(KeptText(command), keptCommand) },
		caveat: "Commands are kept without their secrets, card numbers and query values, which %s may need.",
	}
	ifNamedKey = &keeping{
		withhold: func(f *Facts) {
			pressesButton := f.Intent == "activate" && (f.Key == " " || strings.HasSuffix(f.Key, "Space"))
			if f.Key != "" && !pressesButton && !namedKey.MatchString(f.Key) {
				f.Key = ""
			}
		},
		caveat: "Keys that type a character are not kept, which %s may need.",
	}
	noArguments = &keeping{
		withhold: func(f *Facts) { f.Args = nil },
		missing:  func(f *Facts) bool { return f.NetSource == "" }, // a connection has none
		caveat:   "Arguments are not kept, so the decisions that turn on %s count as unknown.",
	}
	ifFewHosts = &keeping{
		abridge: func(f *Facts) {
			if len(f.Seen.Hosts) > recordedHosts {
				f.HostsLeftOut, f.Seen.Hosts = len(f.Seen.Hosts), nil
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
		if field := &Fields[i]; field.kept != nil && field.kept.text != nil {
			text := field.in(f).(*string)
			*text = mask(*text)
		}
	}
}

// Kept returns the facts that may outlast a decision: no arguments, no typed characters, addresses
// without their query values, fragment and user, and no recognised secrets or card numbers.
func (f *Facts) Kept() Facts {
	kept := *f
	kept.Count = nil
	for i := range Fields {
		field := &Fields[i]
		if field.kept == nil {
			continue
		}
		if field.kept.text != nil {
			text := field.in(&kept).(*string)
			*text = field.kept.text(*text)
		}
		if field.kept.withhold != nil {
			field.kept.withhold(&kept)
		}
	}
	return kept
}

// Recorded returns the facts as the audit log holds them.
func (f *Facts) Recorded() Facts {
	kept := f.Kept()
	for i := range Fields {
		if how := Fields[i].kept; how != nil && how.abridge != nil {
			how.abridge(&kept)
		}
	}
	return kept
}

// restore binds recorded facts for a replay. What the row lacks is unknown, rather than empty.
func restore(recorded *Facts) *scope {
	s := &scope{facts: recorded}
	for i := range Fields {
		if how := Fields[i].kept; how != nil && how.missing != nil && how.missing(recorded) {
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

// KeptText returns text without recognised secrets and card numbers, and with each address in it as KeptURL gives it.
func KeptText(text string) string {
	if strings.Contains(text, "://") {
		text = addressInText.ReplaceAllStringFunc(text, KeptURL)
	}
	return detect.Scrub(text)
}

// KeptURL returns an address without its user, query values, fragment and recognised secrets.
func KeptURL(address string) string {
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
	return clip(detect.Scrub(address), keptText)
}
