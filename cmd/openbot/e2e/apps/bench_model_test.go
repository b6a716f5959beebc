//go:build apps && bench

package apps

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// toolset is one side's tools, over a browser that stays open from job to job.
type toolset interface {
	// instructions are the tools' definitions and their guidance, as the latest request has them.
	instructions() string
	signIn(t *testing.T, site string, form loginForm)
	// begin starts a job in a new tab.
	begin(t *testing.T, ask string)
	// answer carries out the lines of one of the model's answers, and fails the test if one fails.
	answer(t *testing.T, lines []string) []exchange
	// refPattern matches a control in a result, given patterns for its role and name. Its group is the ref.
	refPattern(role, name string) string
}

// declared is a tool as Chat Completions takes it.
func declared(name, description string, parameters any) object {
	function := object{"name": name, "description": description, "parameters": parameters}
	return object{"type": "function", "function": function}
}

// thinkingTime comes before each answer, so that what the last call left running is not the next one's cost.
const thinkingTime = 300 * time.Millisecond

// exchange is a tool call and its result, as a model writes and reads them.
type exchange struct{ call, result string }

// model stands in for one: it gives the answers of a route, and knows only what it has been asked and shown.
type model struct {
	route         func(plan) []string
	tools         toolset
	plans         map[string]plan
	conversations []conversation
}

// conversation is a job that has been done. Its messages are the person's, and then each answer with its results.
type conversation struct {
	job      string
	messages []string
	// instructions are those of the request that each message ends.
	instructions []string
	toolCalls    int
	inTools      time.Duration
}

func (m *model) signIn(t *testing.T, site string, form loginForm) { m.tools.signIn(t, site, form) }

func (m *model) knows(job string) bool { return m.route(m.plans[job]) != nil }

func (m *model) do(t *testing.T, job, address string) {
	c := conversation{
		job:      path.Base(path.Dir(t.Name())) + ": " + job,
		messages: []string{m.plans[job].Ask + " Begin at " + address},
	}
	t.Cleanup(func() {
		if t.Failed() || *trace {
			t.Log(readable.Replace(strings.Join(c.messages, "\n\n")))
		}
		if !t.Failed() {
			m.conversations = append(m.conversations, c)
		}
	})
	m.tools.begin(t, c.messages[0])
	c.instructions = []string{m.tools.instructions()}
	for _, answer := range m.route(m.plans[job]) {
		answer = m.complete(t, strings.ReplaceAll(answer, "$URL", address), c.messages)
		time.Sleep(thinkingTime)
		began := time.Now()
		exchanges := m.tools.answer(t, strings.Split(strings.TrimSpace(answer), "\n"))
		took := time.Since(began)
		c.inTools += took
		c.toolCalls += len(exchanges)
		var message strings.Builder
		for _, e := range exchanges {
			message.WriteString(e.call + "\n" + e.result + "\n")
		}
		c.messages = append(c.messages, message.String())
		c.instructions = append(c.instructions, m.tools.instructions())
		if *trace {
			t.Logf("%v for %s", took.Round(time.Millisecond), answer)
		}
	}
}

var (
	refMark  = regexp.MustCompile(`<<(\w+) (.*?)(?: after (.*?))?>>`)
	nameMark = regexp.MustCompile(`\(\((.*?)\)\)`)
)

// complete puts in an answer's refs and names, which must be in the messages so far.
func (m *model) complete(t *testing.T, answer string, messages []string) string {
	answer = nameMark.ReplaceAllStringFunc(answer, func(mark string) string {
		name := nameMark.FindStringSubmatch(mark)[1]
		require.True(t, strings.Contains(strings.Join(messages, "\n"), name), "The model has not seen %q.", name)
		return name
	})
	return refMark.ReplaceAllStringFunc(answer, func(mark string) string {
		wanted := refMark.FindStringSubmatch(mark)
		name := strings.ReplaceAll(regexp.QuoteMeta(wanted[2]), `\*`, `[^\n\[\]]*?`)
		pattern := regexp.MustCompile(m.tools.refPattern(wanted[1], name))
		for _, message := range slices.Backward(messages) {
			_, text, _ := strings.Cut(readable.Replace(message), wanted[3])
			if match := pattern.FindStringSubmatch(text); match != nil {
				return match[1]
			}
		}
		t.Fatalf("The model has not seen %s.", mark)
		return ""
	})
}
