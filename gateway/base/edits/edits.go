// Package edits keeps two people, or two tabs, from undoing each other's changes. A form carries the version
// of what it was opened on, which is a digest of each field, so that it is known who changed which.
package edits

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
)

// Field is one part of what is edited.
type Field struct {
	Label string
	// Value points to the part. It is a nil pointer where an edit leaves the part alone.
	Value any
	// Shown words a value that is not text, a list of texts or a boolean.
	Shown string
}

// Change is a field that somebody else has saved since an edit began.
type Change struct {
	Label, Saved string
	// Clashes says that the edit changes it too.
	Clashes bool
}

// Version identifies the fields' present values.
func Version(fields []Field) string {
	var digests []string
	for _, f := range fields {
		digests = append(digests, f.digest())
	}
	return strings.Join(digests, ".")
}

// Check fails if saving an edit that began at the version would undo a later change. No version is never stale.
func Check(version string, edit, stored []Field) error {
	var labels []string
	for i := range edit {
		if overwrites(version, edit, stored, i) {
			labels = append(labels, edit[i].Label)
		}
	}
	if labels == nil {
		return nil
	}
	return fault.New(fault.Conflict, "Not saved: this was changed elsewhere after you opened it (%s).",
		strings.Join(labels, ", "))
}

// Merge copies into an edit the later changes to fields that it left alone, and lists all that it would have undone.
func Merge(version string, edit, stored []Field) []Change {
	var changes []Change
	for i := range edit {
		if !overwrites(version, edit, stored, i) {
			continue
		}
		clashes := edit[i].digest() != digestAt(version, i)
		if !clashes {
			reflect.ValueOf(edit[i].Value).Elem().Set(reflect.ValueOf(stored[i].Value).Elem())
		}
		changes = append(changes, Change{edit[i].Label, cmp.Or(stored[i].Shown, stored[i].text(), "nothing"), clashes})
	}
	return changes
}

func overwrites(version string, edit, stored []Field, i int) bool {
	if version == "" || reflect.ValueOf(edit[i].Value).IsNil() {
		return false
	}
	now := stored[i].digest()
	return now != digestAt(version, i) && now != edit[i].digest()
}

func digestAt(version string, i int) string {
	if digests := strings.Split(version, "."); i < len(digests) {
		return digests[i]
	}
	return ""
}

func (f Field) digest() string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(f.text()))) }

// text leaves out what a trip through a form alters: line ends, edge spaces and the order of ticks.
func (f Field) text() string {
	switch value := f.Value.(type) {
	case *string:
		return strings.TrimSpace(strings.ReplaceAll(*value, "\r\n", "\n"))
	case *[]string:
		return strings.Join(slices.Sorted(slices.Values(*value)), ", ")
	case *bool:
		if *value {
			return "yes"
		}
		return "no"
	}
	encoded, _ := json.Marshal(f.Value) // plain data
	return string(encoded)
}
