package audit

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"openbot/db"
)

// The kinds of Finding.
const (
	Changed    = "changed"
	Removed    = "removed"
	Inserted   = "inserted"
	Moved      = "moved"
	Truncated  = "truncated"
	Rewritten  = "rewritten"
	Unreadable = "unreadable"
)

// maxFindings bounds what a verification remembers.
const maxFindings = 200

// Finding is one thing that is wrong with an audit log.
type Finding struct {
	Kind string
	// Row is the id of the row concerned, or 0 if it is the log as a whole.
	Row    int64
	Detail string
}

func (f Finding) String() string {
	if f.Row == 0 {
		return f.Kind + ": " + f.Detail
	}
	return fmt.Sprintf("%s: row %d (%s) %s", f.Kind, f.Row,
		time.UnixMicro(f.Row).UTC().Format("2006-01-02 15:04:05 UTC"), f.Detail)
}

// Report is the result of a verification. The audit log is intact if there are no findings.
type Report struct {
	// Rows matched their seals; of those, Erased have had their content removed by retention or erasure.
	Rows, Erased, Pictures int64
	// Checkpoint is the last one in the audit log.
	Checkpoint string
	// Statement is what the server signed of an export.
	Statement string
	Findings  []Finding
	// More says that there were too many findings to list.
	More bool
}

// findings collects what does not match. Only at the end can a row that is missing
// in one place and unexpected in another be told from a removal and an insertion.
type findings struct {
	report   Report
	missing  []leaf
	extra    []extraRow
	suspects []Finding
}

type extraRow struct {
	id    int64
	event []byte
}

func keep[T any](f *findings, list *[]T, item T) {
	if len(*list) < maxFindings {
		*list = append(*list, item)
	} else {
		f.report.More = true
	}
}

func (f *findings) found(kind string, row int64, format string, args ...any) {
	keep(f, &f.report.Findings, Finding{kind, row, fmt.Sprintf(format, args...)})
}

// suspect reports a row unless something more exact is found about it.
func (f *findings) suspect(kind string, row int64, detail string) {
	keep(f, &f.suspects, Finding{kind, row, detail})
}

func (f *findings) absent(listed leaf) { keep(f, &f.missing, listed) }

func (f *findings) unexpected(id int64, event []byte) {
	keep(f, &f.extra, extraRow{id, bytes.Clone(event[:min(len(event), maxPayload)])})
}

func (f *findings) explain() Report {
	named := map[int64]bool{}
	claim := func(match func(extraRow) bool) (extraRow, bool) {
		at := slices.IndexFunc(f.extra, match)
		if at < 0 {
			return extraRow{}, false
		}
		row := f.extra[at]
		f.extra = slices.Delete(f.extra, at, at+1)
		named[row.id] = true
		return row, true
	}
	var unmoved []leaf
	for _, listed := range f.missing {
		switch row, ok := claim(func(row extraRow) bool { return row.was(listed) }); {
		case !ok:
			unmoved = append(unmoved, listed)
		case row.id == listed.id:
			f.found(Moved, listed.id, "is out of its place in the log")
		default:
			f.found(Moved, listed.id, "now stands as row %d", row.id)
		}
	}
	for _, listed := range unmoved {
		if _, ok := claim(func(row extraRow) bool { return row.id == listed.id }); ok {
			f.found(Changed, listed.id, "is not what was sealed")
		} else {
			f.found(Removed, listed.id, "was sealed, and is gone")
		}
	}
	for _, row := range f.extra {
		f.found(Inserted, row.id, "was never sealed here")
	}
	for _, finding := range f.report.Findings {
		named[finding.Row] = true
	}
	for _, suspect := range f.suspects {
		if !named[suspect.Row] {
			named[suspect.Row] = true
			keep(f, &f.report.Findings, suspect)
		}
	}
	return f.report
}

// was reports whether the row is the listed one but for its id and time.
func (r extraRow) was(listed leaf) bool {
	const afterTime = `,"eventType":`
	_, rest, _ := bytes.Cut(r.event, []byte(afterTime))
	start := appendLeaf(nil, &db.AuditEvent{ID: listed.id, CreatedAt: time.UnixMicro(listed.id)})
	return tlog.RecordHash(slices.Concat(start[:len(start)-1], []byte(afterTime), rest)) == listed.hash
}
