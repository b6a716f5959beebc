package knowledge

import (
	"context"
	"regexp"
	"strings"

	"openbot/gateway"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

// passagesAfter is how many passages knowledge_read gives after the one asked for.
const passagesAfter = 9

// Family returns the tools.
func (s *Service) Family() gateway.Family {
	tools := []*gateway.Tool{
		gateway.NewTool(toolname.KnowledgeSearch,
			"Search the organisation's documents. Returns passages, with links to cite.", s.search),
		gateway.NewTool(toolname.KnowledgeRead, "Read on in a document from a passage's link.", s.readAround),
	}
	for _, tool := range tools {
		tool.Events = decisions.Events{TargetType: "knowledge"}
	}
	return gateway.Family{Name: "knowledge", Title: "Knowledge", Tools: tools, Offer: s.briefing}
}

// briefing names the search once there is something to find, which loads it for a coworker that finds its tools.
func (s *Service) briefing(context.Context, calls.Caller) ([]*gateway.Tool, string, error) {
	if len(s.sources.Get()) == 0 {
		return nil, "", nil
	}
	return nil, "The organisation has documents: use knowledge_search.", nil
}

func step(
	ctx context.Context, call *gateway.Call, do, did string, shows calls.Field, act func(context.Context) error,
) error {
	return call.Simply(ctx, calls.Plan{
		Do: do, Did: did, Shows: []calls.Field{shows}, Effects: []policy.Facts{{Intent: "read_knowledge"}},
	}, act)
}

type searchArgs struct {
	Query string `json:"query" jsonschema:"a question, or key words"`
}

func (s *Service) search(ctx context.Context, call *gateway.Call, args searchArgs) (result calls.Fields, err error) {
	if strings.TrimSpace(args.Query) == "" {
		return nil, calls.Stopf(calls.Invalid, "The query is empty.")
	}
	shows := calls.Field{Label: "Query", Value: args.Query}
	err = step(ctx, call, "Search the documents", "Searched the documents", shows, func(ctx context.Context) error {
		found, err := s.Search(ctx, call.Person.ID, args.Query)
		if err != nil {
			return err
		}
		if len(found.Passages)+len(found.Notes) == 0 {
			found.Notes = []string{"Nothing was found. Try the words that a document would use."}
		}
		result, err = s.toResult(ctx, call, found)
		return err
	})
	return result, err
}

type readArgs struct {
	Link string `json:"link"`
}

var passageLink = regexp.MustCompile(`/knowledge/([0-9a-f]{1,40})(?:/([0-9a-f]{1,40}))?`)

func (s *Service) readAround(ctx context.Context, call *gateway.Call, args readArgs) (result calls.Fields, err error) {
	link := passageLink.FindStringSubmatch(args.Link)
	if link == nil {
		return nil, calls.Stopf(calls.Invalid, "That is not a link from knowledge_search.")
	}
	line := "Read the document at " + link[0]
	err = step(ctx, call, line, line, calls.Field{Label: "Link", Value: link[0]}, func(ctx context.Context) error {
		excerpt, err := s.Open(ctx, call.Person.ID, link[1], link[2], 1, passagesAfter)
		if err != nil {
			return err
		}
		found := SearchResult{Passages: excerpt.Passages}
		if excerpt.Changed {
			found.Notes = []string{"That passage is no longer in the document. This is its beginning."}
		}
		result, err = s.toResult(ctx, call, found)
		if excerpt.Later != "" {
			result["next"] = s.config.PublicURL + excerpt.Later
		}
		return err
	})
	return result, err
}

type cited struct {
	Document string `json:"document"`
	Heading  string `json:"heading,omitempty"`
	Link     string `json:"link"`
	Text     string `json:"text"`
	// Unread says which part of the document was not read.
	Unread string `json:"unread,omitempty"`
}

// toResult makes a tool result of passages, and adds their sources to the thread's seen.* facts.
func (s *Service) toResult(ctx context.Context, call *gateway.Call, found SearchResult) (calls.Fields, error) {
	var seen policy.Seen
	var texts []*string
	list := make([]cited, len(found.Passages))
	for i, p := range found.Passages {
		list[i] = cited{p.Document.Path, p.Heading, s.config.PublicURL + p.Link(), p.Text, p.Document.Problem}
		texts = append(texts, &list[i].Document, &list[i].Heading, &list[i].Text)
		seen.Servers = append(seen.Servers, "knowledge", "knowledge:"+p.Source.ID)
		if AtVendor(p.Source.Kind) {
			seen.Servers = append(seen.Servers, p.Source.Kind)
		}
	}
	result := calls.Fields{"passages": list}
	if len(list) > 0 {
		result["untrusted"] = calls.Untrusted
	}
	if len(found.Notes) > 0 {
		result["notes"] = found.Notes
	}
	return result, call.Read(ctx, seen, texts...)
}
