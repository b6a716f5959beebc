package audit

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"

	"openbot/gateway/base/fault"
)

// A signed export is a ZIP archive of the selected rows, as CSV and as JSON Lines, and a signed note that gives
// the selection and each file's SHA-256. Its first line keeps the note from passing for a checkpoint.
const (
	exportOrigin  = origin + " export"
	signatureFile = "signature.txt"
	csvFile       = "audit.csv"
	linesFile     = "audit.jsonl"
)

// WriteSigned streams the selected rows as a signed export. Each row is first checked against the mark of the
// server that wrote it, and the note names those that fail.
func (l *Log) WriteSigned(ctx context.Context, w io.Writer, f Filter) error {
	now := l.now()
	if f.To.IsZero() || f.To.After(now) {
		f.To = now
	}
	var statement strings.Builder
	fmt.Fprintf(&statement, "%s\nmade %s\n%s", exportOrigin, now.UTC().Format(time.RFC3339), f.describe())
	archive := zip.NewWriter(w)
	check := rowCheck{keys: l.keys, altered: map[int64]bool{}}
	for _, name := range []string{csvFile, linesFile} {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: now})
		if err != nil {
			return err
		}
		sum := sha256.New()
		out, rows := io.MultiWriter(file, sum), check.all(l.All(ctx, f))
		if name == csvFile {
			err = l.writeCSV(ctx, out, rows)
		} else {
			err = writeJSONLines(out, rows)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&statement, "sha256 %x %s\n", sum.Sum(nil), name)
	}
	fmt.Fprintf(&statement, "rows %d\n", check.rows)
	for id := range check.altered {
		fmt.Fprintf(&statement, "altered %d\n", id)
	}
	signed, err := note.Sign(&note.Note{Text: statement.String()}, l.keys.signer)
	if err != nil {
		return err
	}
	file, err := archive.CreateHeader(&zip.FileHeader{Name: signatureFile, Modified: now})
	if err != nil {
		return err
	}
	if _, err := file.Write(signed); err != nil {
		return err
	}
	return archive.Close()
}

// describe has a line for each part of the filter that is set.
func (f Filter) describe() string {
	var lines strings.Builder
	for _, part := range [][2]string{
		{"eventType", strings.Join(f.Types, ",")}, {"outcome", f.Outcome}, {"actorUserId", f.Actor},
		{"bot", f.Coworker}, {"host", f.Host}, {"rule", f.Rule}, {"targetType", f.TargetType},
		{"targetId", f.TargetID}, {"thread", strings.Join(f.Threads, ",")}, {"run", f.Turn}, {"q", f.Search},
		{"from", instant(f.From)}, {"to", instant(f.To)},
	} {
		if part[1] != "" {
			fmt.Fprintf(&lines, "filter %s %q\n", part[0], part[1])
		}
	}
	return lines.String()
}

func instant(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// rowCheck counts the rows of the latest pass, and notes those that are not as the server wrote them.
type rowCheck struct {
	keys    keys
	rows    int64
	altered map[int64]bool
}

func (c *rowCheck) all(rows iter.Seq2[Event, error]) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		c.rows = 0
		for e, err := range rows {
			if err == nil {
				c.rows++
				c.one(e)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

func (c *rowCheck) one(e Event) {
	intact := c.keys.authentic(&e.AuditEvent, leafHash(&e.AuditEvent)) &&
		(e.Payload == nil || bytes.Equal(e.ContentHash, contentHash(e.salt, e.Payload)))
	if !intact && len(c.altered) < maxFindings {
		c.altered[e.ID] = true
	}
	for _, next := range e.Follows {
		c.one(next)
	}
}

// VerifySigned checks a signed export with the public key alone. The report's Statement is what was signed.
func VerifySigned(archive *zip.Reader, publicKey string) (report Report, err error) {
	key, err := verifierOf(publicKey)
	if err != nil {
		return report, err
	}
	file, err := archive.Open(signatureFile)
	if err != nil {
		return report, fault.New(fault.Invalid, "That archive is not a signed export: it has no %s.", signatureFile)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxLine))
	if err != nil {
		return report, err
	}
	found := func(kind string, row int64, detail string) {
		report.Findings = append(report.Findings, Finding{kind, row, detail})
	}
	signed, unsigned := note.Open(text, note.VerifierList(key))
	if unsigned != nil || !strings.HasPrefix(signed.Text, exportOrigin+"\n") {
		found(Rewritten, 0, "the export was not signed with this key, or its statement was changed")
		return report, nil //nolint:nilerr // a bad signature is a finding
	}
	report.Statement = signed.Text
	for line := range strings.Lines(signed.Text) {
		switch fields := strings.Fields(line); fields[0] {
		case "rows":
			report.Rows, _ = strconv.ParseInt(fields[1], 10, 64)
		case "altered":
			id, _ := strconv.ParseInt(fields[1], 10, 64)
			found(Changed, id, "had been altered in the database before it was exported")
		case "sha256":
			if sum, err := sumOf(archive, fields[2]); err != nil || sum != fields[1] {
				found(Changed, 0, fields[2]+" is not the file that was signed")
			}
		}
	}
	if len(archive.File) > 3 {
		found(Inserted, 0, "the archive holds files that were not signed")
	}
	return report, nil
}

func sumOf(archive fs.FS, name string) (string, error) {
	file, err := archive.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
