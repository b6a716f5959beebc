package scripted

import (
	"fmt"
	"slices"
	"strings"

	"openbot/gateway/coworkers/agui"
)

const quotedPassages = 3

// Quote takes the latest user message for a question, searches the documents, and quotes
// the best passages with their links.
func Quote(history []agui.Message) Reply {
	question, results := latest(history)
	r := &replay{results: results}
	if err := r.do("knowledge_search", args{"query": question}); r.next.Name != "" {
		return Reply{Call: r.next}
	} else if err != nil {
		return Reply{Text: "I could not search: " + err.Error()}
	}
	parts := slices.Clone(r.last.Notes)
	for _, p := range r.last.Passages[:min(len(r.last.Passages), quotedPassages)] {
		title := escape(strings.TrimSuffix(p.Document+" · "+p.Heading, " · "))
		parts = append(parts, fmt.Sprintf("**[%s](%s)**\n\n> %s", title, p.Link,
			escape(strings.Join(strings.Fields(p.Text), " "))))
	}
	return Reply{
		Text: strings.Join(append(parts,
			"*No model is set up yet, so I quote the best passages as they are. The demo's handbook covers leave, "+
				"expenses, purchasing and security.*"), "\n\n"),
	}
}
