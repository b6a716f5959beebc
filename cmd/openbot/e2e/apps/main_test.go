//go:build apps

// Package apps does office jobs in real applications through the public API of bin/openbot, and checks each in the
// application's own API or database. Each application has a file with its set-up and its jobs. `make test-apps`
// installs the applications and runs them all.
package apps

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	trace = flag.Bool("trace-calls", false, "print every call and its result, and not only those of a job that fails")
	serve = flag.Bool("serve", false, "start the applications and wait for an interrupt, without doing any job")
)

func TestMain(m *testing.M) {
	flag.Parse()
	status := m.Run()
	report.print(os.Stdout)
	os.Exit(status)
}

// cost is what a job took.
type cost struct {
	calls     int
	bytes     int // of the calls' arguments and results, without pictures
	pictures  int
	questions int
}

const (
	bytesPerToken    = 4
	tokensPerPicture = 1280 * 800 / 750
)

func (c cost) tokens() int {
	return c.bytes/bytesPerToken + c.pictures*tokensPerPicture
}

type reportRow struct {
	application string
	job         string
	passed      bool
	cost
}

// jobReport is the table that is printed at the end.
type jobReport struct {
	mu   sync.Mutex
	rows []reportRow
}

var report jobReport

func (r *jobReport) add(row reportRow) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rows = append(r.rows, row)
}

func (r *jobReport) print(w io.Writer) {
	if len(r.rows) == 0 {
		return
	}
	slices.SortStableFunc(r.rows, func(a, b reportRow) int { return strings.Compare(a.application, b.application) })
	const line = "| %-12v | %-56v | %-8v | %5v | %7v | %9v |\n"
	fmt.Fprintf(w, "\n"+line, "Application", "Job", "Result", "Calls", "Tokens", "Questions")
	fmt.Fprintln(w, "|---|---|---|--:|--:|--:|")
	var passed, calls, tokens, questions int
	for _, row := range r.rows {
		result := "FAILED"
		if row.passed {
			result = "done"
			passed++
		}
		fmt.Fprintf(w, line, row.application, row.job, result, row.calls, row.tokens(), row.questions)
		calls += row.calls
		tokens += row.tokens()
		questions += row.questions
	}
	fmt.Fprintf(w, line, "All", "", fmt.Sprintf("%d of %d", passed, len(r.rows)), calls, tokens, questions)
	fmt.Fprintf(w, "\nTokens are estimated: one for %d bytes of each call's arguments and result as JSON, "+
		"counted once, and %d for a picture.\nQuestions are the approvals that the default policy asked for.\n\n",
		bytesPerToken, tokensPerPicture)
}
