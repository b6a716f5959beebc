//go:build apps && bench

package apps

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
)

// plan is a job in testdata/routes.yaml: what the person asks, and each side's answers.
type plan struct {
	Ask          string   `yaml:"ask"`
	OpenBot      []string `yaml:"OpenBot"`
	Playwright   []string `yaml:"Playwright MCP"`
	AgentBrowser []string `yaml:"agent-browser"`
}

// sides are OpenBot, and then its peers.
var sides = []struct {
	name  string
	start func(t *testing.T, chromium string) toolset
	route func(plan) []string
}{
	{"OpenBot", startOurs, func(p plan) []string { return p.OpenBot }},
	{"Playwright MCP", startPlaywright, func(p plan) []string { return p.Playwright }},
	{"agent-browser", startAgentBrowser, func(p plan) []string { return p.AgentBrowser }},
}

// TestBench has each side do the same jobs, one at a time, each side in new copies of the applications.
func TestBench(t *testing.T) {
	var plans map[string]plan
	require.NoError(t, yaml.Unmarshal([]byte(readFile(t, "testdata/routes.yaml")), &plans))
	chromium, err := browser.Find(os.Getenv("COMPUTER_BROWSER"), false)
	require.NoError(t, err)

	applications := map[string]func(*testing.T, workplace){
		"Gitea": workInGitea, "Wagtail": workInWagtail, "Roundcube": workInRoundcube, "Widgets": workInWidgets,
	}
	scores := map[string][]score{}
	var ran []string
	for _, side := range sides {
		t.Run(side.name, func(t *testing.T) {
			ran = append(ran, side.name)
			m := &model{route: side.route, tools: side.start(t, chromium), plans: plans}
			for _, name := range slices.Sorted(maps.Keys(applications)) {
				t.Run(name, func(t *testing.T) {
					applications[name](t, func(t *testing.T, site string) *office {
						return &office{t: t, site: site, contender: m}
					})
				})
			}
			if *trace {
				t.Log(m.tools.instructions())
			}
			for _, c := range m.conversations {
				scores[c.job] = append(scores[c.job], c.score(t))
			}
		})
	}
	printScores(ran, scores)
}

// score is what a job has cost one side.
type score struct {
	tokens     int // that the model was sent, over all its calls
	history    int // the share of those that is not tools and instructions
	modelCalls int
	toolCalls  int
	inTools    time.Duration
}

// score counts a request for each answer, and a last one in which the model reads the outcome.
func (c conversation) score(t *testing.T) score {
	counts := countTokens(t, slices.Concat(c.messages, c.instructions))
	s := score{modelCalls: len(c.messages), toolCalls: c.toolCalls, inTools: c.inTools}
	sent := 0
	for i := range c.messages {
		sent += counts[i]
		s.history += sent
		s.tokens += sent + counts[len(c.messages)+i]
	}
	return s
}

func peerFile(t *testing.T, path string) string {
	return filepath.Join(absolute(t, "../../../bench/peer"), path)
}

func countTokens(t *testing.T, texts []string) []int {
	encoded, err := json.Marshal(texts)
	require.NoError(t, err)
	counter := command(".", "node", peerFile(t, "tokens.cjs"))
	counter.Stdin = bytes.NewReader(encoded)
	return decode[[]int](t, run(t, counter))
}

// printScores leaves out a job unless every side that ran has done it.
func printScores(ran []string, scores map[string][]score) {
	maps.DeleteFunc(scores, func(_ string, each []score) bool { return len(each) < len(ran) })
	if len(scores) == 0 {
		return
	}
	fmt.Printf("\nEach cell has %s, and the first one's ratio to the best of the others.\n\n", strings.Join(ran, " / "))
	fmt.Println("| Job | Tokens sent | Model calls | Seconds in tools |\n|---|--:|--:|--:|")
	totals := make([]score, len(ran))
	for _, job := range slices.Sorted(maps.Keys(scores)) {
		printRow(job, scores[job])
		for i, s := range scores[job] {
			totals[i].tokens += s.tokens
			totals[i].history += s.history
			totals[i].modelCalls += s.modelCalls
			totals[i].toolCalls += s.toolCalls
			totals[i].inTools += s.inTools
		}
	}
	printRow("All", totals)
	fmt.Println("| Target | 3x | 2x | 3x |")
	fmt.Printf("\nTokens of tools and instructions, in each request: %s\n", compare(totals, "%.0f",
		func(s score) float64 { return float64(s.tokens-s.history) / float64(s.modelCalls) }))
	fmt.Printf("Tokens of history alone: %s\n", compare(totals, "%.0f",
		func(s score) float64 { return float64(s.history) }))
	fmt.Printf("Tool calls: %s\n\n", compare(totals, "%.0f", func(s score) float64 { return float64(s.toolCalls) }))
}

func printRow(job string, scores []score) {
	fmt.Printf("| %s | %s | %s | %s |\n", job,
		compare(scores, "%.0f", func(s score) float64 { return float64(s.tokens) }),
		compare(scores, "%.0f", func(s score) float64 { return float64(s.modelCalls) }),
		compare(scores, "%.2f", func(s score) float64 { return s.inTools.Seconds() }))
}

func compare(scores []score, format string, measure func(score) float64) string {
	var figures []float64
	var texts []string
	for _, s := range scores {
		figures = append(figures, measure(s))
		texts = append(texts, fmt.Sprintf(format, measure(s)))
	}
	if len(scores) == 1 {
		return texts[0]
	}
	return fmt.Sprintf("%s: %.1fx", strings.Join(texts, " / "), slices.Min(figures[1:])/figures[0])
}
