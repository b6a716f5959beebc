// Package consequence works out whether an action would pay, delete, send, share, publish or change credentials.
// It goes by names: of the request's address, operation and fields, of the control, and of a connector's tool.
// It never reads free text that is carried. The words that it knows are data, in the folder vocabulary.
package consequence

import (
	"fmt"
	"slices"
)

// Kind is something that cannot be taken back.
type Kind string

// The consequences.
const (
	Pay         Kind = "pay"
	Delete      Kind = "delete"
	Send        Kind = "send"
	Share       Kind = "share"
	Publish     Kind = "publish"
	Credentials Kind = "credentials"
)

// Kinds lists the consequences.
var Kinds = []Kind{Pay, Delete, Send, Share, Publish, Credentials}

// Evidence is what is known of an action. What does not apply stays empty.
type Evidence struct {
	// Method is in capitals. It is GET for a link or form that is about to be followed,
	// and empty for a gesture that is judged without a request.
	Method string
	URL    string
	// Operation is a GraphQL or RPC name, or a method override.
	Operation string
	Fields    []Field

	// Role, Name and Icon describe the control of the gesture. Icon may be class names or a file's name.
	Role, Name, Icon string
	// Dialog is the text of the dialog around the control, or of the browser's own dialog that was accepted.
	Dialog string
	// Key is the key that was pressed, such as Control+Enter.
	Key string

	// Tool is the name of a connector's tool, and Destructive its annotation.
	Tool        string
	Destructive bool
}

// Field is a field of a request's body, or an argument of a tool. A nested one is named like a.b or a[b].
// Its value is read only where the name says that it chooses what is done, as in action=delete.
type Field struct{ Name, Value string }

// Finding is a consequence, and the evidence that counted. That holds words of the vocabulary alone.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Because string `json:"because"`
}

// Of returns the consequences of an action, each once. Use it, by Facts.Weigh, only for what can act: a request that
// writes, a link or form that a gesture follows, a gesture on a page with a WebSocket, or a connector's tool that
// writes.
func Of(e Evidence) []Finding {
	request := readRequest(e)
	gesture := readGesture(e)
	if e.Method == "GET" || e.Method == "HEAD" {
		return onePerKind(ofLink(request, gesture))
	}
	if request.tracking || slices.Contains(readingMethods, e.Method) {
		return nil
	}
	found := request.stated
	if request.uploads {
		gesture.stated = slices.DeleteFunc(gesture.stated, func(f Finding) bool { return f.Kind == Send })
	}
	onlyOpens := gesture.mayOpen && (request.preparing || e.Method == "" && ellipsis.MatchString(e.Name))
	if gesture.confirms || !request.reads && !onlyOpens {
		found = append(found, gesture.stated...)
	}
	// What is only implied, such as by a POST to /orders, yields to any sign that this is preparation.
	// Access and credentials have no drafts.
	for _, f := range request.implied {
		prepares := (request.preparing || gesture.preparing) && f.Kind != Share && f.Kind != Credentials
		if !prepares && !request.routine && !gesture.signsIn {
			found = append(found, f)
		}
	}
	// Delete filter is more than clearing one only if the request says so too.
	saysDelete := slices.Contains(Names(request.stated), string(Delete))
	insists := gesture.insists && !gesture.undoable || saysDelete && (gesture.insists || gesture.confirms)
	if (request.undoable || gesture.undoable) && !insists {
		found = slices.DeleteFunc(found, func(f Finding) bool { return f.Kind == Delete })
	}
	if len(found) == 0 && e.Destructive && !request.edits && !request.undoable {
		found = append(found, Finding{Delete, "the tool is marked as destructive"})
	}
	return onePerKind(found)
}

var readingMethods = []string{"OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY"}

// ofLink is stricter than Of, since most links lead to a page about a deed and do not do it.
func ofLink(request request, gesture gesture) (found []Finding) {
	if request.routine || request.undoable && !gesture.insists {
		return nil
	}
	for _, f := range request.stated {
		saidTwice := slices.Contains(Names(gesture.stated), string(f.Kind)) && !request.isPlace
		if request.signed || f.Kind == Delete && (saidTwice || request.commands) || saidTwice && request.commands {
			found = append(found, f)
		}
	}
	for _, f := range gesture.stated {
		if request.signed || gesture.confirms || f.Kind == Delete && request.hasQuery && gesture.isVerb {
			found = append(found, f)
		}
	}
	return found
}

// Names returns the kinds of some findings, as rules see them.
func Names(found []Finding) (names []string) {
	for _, f := range found {
		names = append(names, string(f.Kind))
	}
	return names
}

// All returns every name that rules can see.
func All() (names []string) {
	for _, kind := range Kinds {
		names = append(names, string(kind))
	}
	return names
}

func onePerKind(found []Finding) (first []Finding) {
	for _, kind := range Kinds {
		if at := slices.IndexFunc(found, func(f Finding) bool { return f.Kind == kind }); at >= 0 {
			first = append(first, found[at])
		}
	}
	return first
}

// findings words some matches as evidence from a source, such as "the path".
func findings(source string, matches []match) (found []Finding) {
	for _, m := range matches {
		found = append(found, Finding{m.kind, fmt.Sprintf("%s says “%s”", source, m.phrase)})
	}
	return found
}
