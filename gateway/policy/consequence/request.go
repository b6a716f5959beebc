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
	// tracking is set for analytics, and routine for other housekeeping, such as a check or signing in.
	tracking, routine bool
	// reads is set if its name begins with a word such as get. It is then routine too.
	reads bool
	// isPlace is set if its path ends in a word that is also a place, such as trash.
	isPlace bool
	// preparing is set for a draft, a cart or the like.
	preparing bool
	// undoable is set where what would be removed can be put back, such as a star.
	undoable bool
	// edits is set if its name says that it changes something in place.
	edits bool
	// commands is set if its address gives an order: by a field that chooses, or by a verb with an id.
	commands bool
	// uploads is set if its path takes a file, and hasQuery if its address has a query.
	uploads, hasQuery bool
	// signed is set if its address has a token against forgery, which only a link that acts needs.
	signed bool
}

var (
	// An id has a digit, as the words in notIDs do too.
	idSegment = regexp.MustCompile(`^[^.:]*\d[^.:]*$|@`)
	notIDs    = regexp.MustCompile(`(?i)2fa|2step|oauth2|[a-z]{4}_?v\d$`)
	extension = regexp.MustCompile(`(?i)\.(json|php|aspx?|ashx|jsp|do|action|html?|cgi|xml)$`)
	document  = regexp.MustCompile(`(?i)\.(docx?|xlsx?|pptx?|od[tsp]|pdf|txt|md|csv|png|jpe?g|gif|svg|zip|ipynb|py)$`)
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
		if query.Get(name) == "" {
			r.readName("the query", ofName(name)) // such as ?delete
		}
		r.signed = r.signed || v.signatures.in(ofName(name))
	}
	r.readFields(fields)
	r.hasQuery = len(query) > 0
	r.commands = r.commands || len(r.stated) > 0 && r.hasQuery
	return r
}

// readPath goes by the last segments that are not ids. The earlier ones only say where the thing is.
func (r *request) readPath(method, path string) {
	v := known()
	parent, last, endsInID := lastSegments(path)
	tail := slices.Concat(parent, last)
	matches := v.named(last, tail)
	// In /mail/send/5 the verb is not last. In /share/5/title it is a noun.
	if len(matches) == 0 && !v.editing.in(last) && !v.preparing.hasNoun(last) {
		matches = slices.DeleteFunc(v.named(parent, nil), func(m match) bool {
			return m.kind != Delete && m.kind != Send || m.uses(v.opening) || m.uses(v.deeds[m.kind].objects)
		})
	}
	if len(matches) == 0 && method == "PUT" {
		matches = v.each(func(d *deed) string { return d.states.exactly(last) })
	}
	r.commands = len(matches) > 0 && endsInID
	r.isPlace = v.deeds[Delete].objects.in(last) && len(last) == 1
	r.tracking = len(matches) == 0 && method != "DELETE" && v.tracking.hasNoun(last)
	r.tracking = r.tracking || v.tracking.in(parent) && len(last) == 1 && len(matches) == 1 && matches[0].kind == Send
	r.uploads = v.uploading.hasNoun(last)
	r.routine = len(matches) == 0 && !endsInID && (v.routine.hasNoun(last) || v.routine.exactly(tail) != "")
	r.routine = r.routine || v.signingIn.in(tail) && (len(matches) == 0 || v.signingIn.in(last))
	makesDraft := len(last) == 2 && last[0] == "create" && v.opening.in(last) // such as createReply
	r.preparing = v.preparing.hasNoun(last) || makesDraft && v.deeds[Send].alone.in(last)
	r.undoable = v.undoable.hasNoun(tail) || v.signingIn.in(last)
	switch {
	case v.reading.in(last.first(1)) && method != "DELETE":
		r.routine = true
		r.reads = len(last) > 1 || !endsInID
	case len(last) > 1 && v.reading.in(last.last(1)) && !slices.Contains(last, "by"):
		r.routine = true // such as refund-preview or comments.list
	case len(matches) > 0:
		r.add("the path", last, matches)
	case method == "POST" && !endsInID:
		r.implied = findings("the path", v.named(words{"create"}, last.last(2)))
	case method != "DELETE":
		r.implied = findings("the path", v.named(words{"update"}, last.last(2)))
	}
	// In /collaborators/ada the id is a name.
	if object := v.deeds[Share].objects.findNoun(parent); object != "" && method == "PUT" && !r.preparing {
		r.implied = append(r.implied, findings("the path", []match{{Share, object}})...)
	}
}

// lastSegments returns the last two segments of a path that are not ids. A document's path is free text, and has none.
func lastSegments(path string) (parent, last words, endsInID bool) {
	if document.MatchString(path) {
		return nil, nil, false
	}
	for segment := range strings.FieldsFuncSeq(extension.ReplaceAllString(path, ""), isSeparator) {
		switch {
		case idSegment.MatchString(segment) && !notIDs.MatchString(segment):
			endsInID = true
		case segment != "" && segment != "$ref":
			parent = last
			last = ofName(segment)
			endsInID = false
		}
	}
	return parent, last, endsInID
}

func isSeparator(c rune) bool { return c == '/' || c == ':' }

// add takes what a name says as stated, unless it only creates or edits something: createReplyDraft, addPayment.
func (r *request) add(source string, name words, matches []match) {
	v := known()
	makes := v.creating.in(name) || v.editing.in(name)
	for _, m := range matches {
		if m.kind != Delete && (makes || v.preparing.hasNoun(name.last(1)) && m.uses(v.opening)) {
			r.implied = append(r.implied, findings(source, []match{m})...)
		} else {
			r.stated = append(r.stated, findings(source, []match{m})...)
		}
	}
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
	isChore := v.tracking.hasNoun(name.last(1)) || v.routine.hasNoun(name.last(1))
	switch {
	case v.reading.in(name.first(1)):
		r.routine = true
		r.reads = true
	case isChore && (len(matches) == 0 || matches[0].kind == Send):
		r.routine = true
	default:
		r.add(source, name, matches)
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
			if len(value) == 1 {
				r.implied = append(r.implied, findings("a field", v.named(words{"create"}, value))...)
			}
			// An address such as /mail?action=update creates nothing.
			r.preparing = r.preparing || v.editing.begins(value)
			states := v.each(func(d *deed) string { return d.states.exactly(value) })
			r.stated = append(r.stated, findings("a field", states)...)
		case v.choosers.in(name.first(1)) && len(name) > 1:
			r.readName("a field's name", name[1:]) // a button, such as action-publish
		case !isUnset && len(name) <= 2:
			flags := v.each(func(d *deed) string { return d.flags.exactly(name) })
			r.stated = append(r.stated, findings("a field's name", flags)...)
		}
		r.preparing = r.preparing || isSet && v.preparing.in(name)
		r.routine = r.routine || len(name) > 1 && v.signingIn.exactly(name) != ""
	}
	passwords := slices.DeleteFunc(slices.Clone(given), func(name words) bool { return !v.passwords.in(name) })
	if len(passwords) > 1 && !r.routine {
		r.stated = append(r.stated, Finding{Credentials, "it has several fields for a password"})
	}
	for _, kind := range Kinds {
		for _, set := range v.deeds[kind].fields {
			names := matchSet(set, given)
			finding := Finding{kind, "it has the fields " + strings.Join(names, ", ")}
			switch {
			case names == nil:
			case kind == Credentials && !r.routine: // A new password has no draft.
				r.stated = append(r.stated, finding)
			default:
				r.implied = append(r.implied, finding)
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
