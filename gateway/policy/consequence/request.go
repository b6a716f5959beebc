package consequence

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// maxFields bounds the work on a request.
const maxFields = 2000

// request is what a request or a connector's call says.
type request struct {
	// stated are deeds that it names. implied are those that follow from what it creates or carries.
	stated, implied []Finding
	// routine is set for a page's own housekeeping, such as analytics, a search or signing in.
	routine bool
	// preparing is set for a draft, a cart or the like.
	preparing bool
	// undoable is set where what would be removed can be put back, such as a star.
	undoable bool
	// edits is set if its name says that it changes something in place.
	edits bool
	// commands is set if its address gives an order: by a field that chooses, or by a verb with an id.
	commands bool
	// signed is set if its address has a token against forgery, which only a link that acts needs.
	signed bool
}

var (
	// An id has a digit. A segment such as 2fa or v2 is too short to be taken for one.
	idSegment = regexp.MustCompile(`^\d+$|^[^.:]*\d[^.:]*\d[^.:]*$|@`)
	extension = regexp.MustCompile(`(?i)\.(json|php|aspx?|ashx|jsp|do|action|html?|cgi|xml)$`)
	methods   = []string{"DELETE", "PUT", "PATCH", "POST"}
)

func readRequest(e Evidence) (r request) {
	v := known()
	method := e.Method
	names := strings.FieldsFunc(e.Operation, func(c rune) bool { return c == ',' || c == ' ' })
	if override := strings.ToUpper(e.Operation); slices.Contains(methods, override) {
		method = override
		names = nil
	}
	address, err := url.Parse(e.URL)
	if err != nil {
		address = &url.URL{Path: e.URL}
	}
	if method == "DELETE" {
		r.stated = []Finding{{Delete, "the method is DELETE"}}
	}
	r.readPath(method, address.Path)
	for _, name := range names {
		r.readName("the operation", ofName(name))
	}
	r.readName("the tool's name", ofName(e.Tool))

	fields := slices.Clone(e.Fields[:min(len(e.Fields), maxFields)])
	query := address.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		fields = append(fields, Field{name, query.Get(name)})
		r.signed = r.signed || v.signatures.in(ofName(name))
	}
	r.readFields(fields)
	r.commands = r.commands || len(r.stated) > 0 && len(query) > 0
	return r
}

// readPath goes by the last segments that are not ids. The earlier ones only say where the thing is.
func (r *request) readPath(method, path string) {
	v := known()
	var segments []words
	endsInID := false
	for segment := range strings.SplitSeq(extension.ReplaceAllString(path, ""), "/") {
		switch {
		case idSegment.MatchString(segment):
			endsInID = true
		case segment != "":
			segments = append(segments, ofName(segment))
			endsInID = false
		}
	}
	if len(segments) == 0 {
		return
	}
	last := segments[len(segments)-1]
	parent := segments[max(0, len(segments)-2)]
	tail := slices.Concat(parent, last)
	// In /post/5 or /share/5 the word is a noun, and in /delete/5 a verb.
	matches := v.named(last, tail)
	if len(matches) == 0 && !v.editing.in(last) {
		matches = v.named(parent, nil)
		matches = slices.DeleteFunc(matches, func(m match) bool { return m.kind != Delete && m.kind != Send })
	}
	r.commands = len(matches) > 0 && endsInID
	r.routine = v.routine.hasNoun(last) && len(matches) == 0 || v.routine.hasNoun(last.last(1)) && len(last) > 1 &&
		v.reading.in(last)
	r.preparing = v.preparing.hasNoun(last)
	r.undoable = v.undoable.hasNoun(tail)
	switch {
	case v.reading.in(last.first(1)) && method != "DELETE":
		r.routine = true
	case len(matches) > 0 && v.creating.in(last) && !v.deeds[matches[0].kind].alone.in(last):
		r.implied = append(r.implied, findings("the path", matches)...)
	case len(matches) > 0:
		r.stated = append(r.stated, findings("the path", matches)...)
	case method == "POST" && !endsInID:
		r.implied = append(r.implied, findings("the path", v.named(words{"create"}, last.last(2)))...)
	case method == "PUT" || method == "PATCH" || method == "POST":
		r.implied = append(r.implied, findings("the path", v.named(words{"update"}, tail))...)
	}
	r.undoable = r.undoable || r.routine
}

// readName reads the name of an operation or a tool, such as deleteIssue, orders.create or send_mail.
func (r *request) readName(source string, name words) {
	v := known()
	if len(name) == 0 {
		return
	}
	r.edits = r.edits || v.editing.in(name)
	r.preparing = r.preparing || v.preparing.hasNoun(name)
	r.undoable = r.undoable || v.undoable.hasNoun(name)
	matches := v.named(name, name)
	if v.reading.in(name.first(1)) || v.routine.hasNoun(name.last(1)) &&
		(len(matches) == 0 || matches[0].kind == Send) {
		r.routine = true
		return
	}
	for _, m := range matches {
		if v.deeds[m.kind].alone.in(name) && !v.editing.in(name.first(1)) || m.kind == Delete {
			r.stated = append(r.stated, findings(source, []match{m})...)
		} else {
			r.implied = append(r.implied, findings(source, []match{m})...)
		}
	}
}

func (r *request) readFields(fields []Field) {
	v := known()
	var given []words
	for _, field := range fields {
		name := ofName(field.Name[strings.LastIndexAny(strings.TrimRight(field.Name, "0123456789[]."), ".[")+1:])
		if field.Value == "" && !v.choosers.in(name.first(1)) || len(name) == 0 {
			continue
		}
		given = append(given, name)
		value := ofName(field.Value)
		isSet := slices.Contains([]string{"true", "1", "on", "yes"}, value.String())
		isUnset := slices.Contains([]string{"false", "0", "off", "no", "null"}, value.String())
		switch {
		case v.choosers.in(name.last(1)) && len(value) <= 5:
			r.readName("a field", value)
			r.implied = append(r.implied, findings("a field", v.each(func(d *deed) string {
				return d.states.find(value)
			}))...)
		case v.choosers.in(name.first(1)) && len(name) > 1:
			r.readName("a field's name", name[1:]) // a button, such as action-publish
		case !isUnset && len(name) <= 2:
			flags := v.each(func(d *deed) string { return d.flags.exactly(name) })
			r.stated = append(r.stated, findings("a field's name", flags)...)
		}
		r.preparing = r.preparing || isSet && v.preparing.in(name)
	}
	for _, kind := range Kinds {
		for _, set := range v.deeds[kind].fields {
			if names := matchSet(set, given); names != nil {
				r.implied = append(r.implied, Finding{kind, "it has the fields " + strings.Join(names, ", ")})
			}
		}
	}
}

// matchSet returns a given name from each list of the set, or nil if a list has none.
func matchSet(set []phrases, given []words) (names []string) {
	for _, list := range set {
		at := slices.IndexFunc(given, func(name words) bool { return list.exactly(name) != "" })
		if at < 0 {
			return nil
		}
		names = append(names, given[at].String())
	}
	return names
}
