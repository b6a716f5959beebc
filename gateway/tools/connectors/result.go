package connectors

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/pictures"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

// partSize is how many characters of JSON a part takes at most. With its frame it fits the 20,000 that a model gets.
const partSize = 19_000

// answer is what a tool said, as text.
type answer struct {
	text   string
	failed bool
	// picture is the first one in it that can be shown, as a JPEG.
	picture []byte
}

func answerOf(result *sdk.CallToolResult) answer {
	if result.NeedsInput() {
		return answer{text: "The tool wants further input in mid-call, which OpenBot does not give.", failed: true}
	}
	var parts []string
	var picture []byte
	addPicture := func(data []byte) {
		mark := "[image, not shown]"
		if picture == nil && !result.IsError {
			if picture, _ = pictures.ToJPEG(data); picture != nil {
				mark = "[image]"
			}
		}
		parts = append(parts, mark)
	}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.ImageContent:
			addPicture(content.Data)
		case *sdk.AudioContent:
			parts = append(parts, "[audio]")
		case *sdk.ResourceLink:
			parts = append(parts, "[resource_link] "+content.Name+" "+content.URI)
		case *sdk.EmbeddedResource:
			parts = append(parts, "[resource]")
			if content.Resource != nil && content.Resource.Text != "" {
				parts = append(parts, content.Resource.Text)
			} else if content.Resource != nil && strings.HasPrefix(content.Resource.MIMEType, "image/") {
				addPicture(content.Resource.Blob)
			}
		}
	}
	text := strings.Join(parts, "\n")
	if strings.TrimSpace(text) == "" && result.StructuredContent != nil {
		text = string(encode(result.StructuredContent))
	}
	return answer{text: text, failed: result.IsError, picture: picture}
}

// deliver makes a call's result. A tool's own text is never the reason for a failure, since the audit log keeps that.
func (c *toolCall) deliver(ctx context.Context, said answer) (calls.Fields, error) {
	if strings.TrimSpace(said.text) == "" && !said.failed {
		said.text = "The tool ran and returned nothing. If it was a search, nothing was found."
	}
	c.call.Image = said.picture
	fields, err := c.firstPart(ctx, said.text)
	if err == nil && said.failed {
		err = &calls.Stop{Status: calls.Failed, Reason: c.tool.Server.Title + " reported an error.", More: fields}
	}
	return fields, err
}

// firstPart returns a server's text for the coworker. A long text is stored, and only its first part returned.
func (c *toolCall) firstPart(ctx context.Context, text string) (calls.Fields, error) {
	server := c.tool.Server.ID
	text = db.Text(text, maxAnswer)
	if err := c.call.Read(ctx, policy.Seen{Servers: []string{server}}, &text); err != nil {
		return nil, err
	}
	parts := split(text)
	if len(parts) == 1 {
		return page("", text, 1, 1), nil
	}
	row := db.ConnectorResultPartsPutParams{
		ID: uuid.NewString(), ThreadID: c.call.Thread, ServerID: server, Tool: c.tool.Name,
	}
	for _, part := range parts {
		row.Sealed = append(row.Sealed, c.config.Vault.Seal([]byte(part), "result "+row.ID))
	}
	fields := page(row.ID, parts[0], 1, len(parts))
	if err := c.store.ConnectorResultPartsPut(ctx, row); err != nil {
		fields["note"] = "This result is cut, and the server could not keep the rest."
	}
	return fields, nil
}

func page(id, text string, part, parts int) calls.Fields {
	fields := calls.Fields{"text": text, "untrusted": calls.Untrusted}
	if parts > 1 {
		fields["resultId"], fields["part"], fields["parts"], fields["truncated"] = id, part, parts, part < parts
	}
	if part < parts {
		fields["note"] = fmt.Sprintf("This is part %d of %d. For more, call %s with this resultId.",
			part, parts, toolname.ReadToolResult)
	}
	return fields
}

// split cuts text into parts that each take at most partSize characters as a JSON string.
func split(text string) (parts []string) {
	start, size := 0, 0
	for at, r := range text {
		width := 1
		switch {
		case strings.ContainsRune("\"\\\n\r\t", r):
			width = 2
		case r < ' ' || r == '\u2028' || r == '\u2029':
			width = 6
		}
		size += width
		if size > partSize {
			parts = append(parts, text[start:at])
			start = at
			size = width
		}
	}
	return append(parts, text[start:])
}

type partArgs struct {
	ResultID string `json:"resultId"`
	Part     int32  `json:"part" jsonschema:"from 1"`
}

// newPartTool returns read_tool_result. Rules see it as a read of the tool that gave the result.
func (s *Service) newPartTool() *gateway.Tool {
	tool := gateway.NewTool(toolname.ReadToolResult,
		"Read another part of a connector's result that was cut. This does not call the connector again.", s.readPart)
	tool.Events = auditEvents("")
	tool.Connector = true
	return tool
}

func (s *Service) readPart(ctx context.Context, call *gateway.Call, args partArgs) (fields calls.Fields, err error) {
	var kept db.ConnectorResultPart
	err = call.Step(ctx, gateway.Step{
		Resolve: func(ctx context.Context, plan *calls.Plan) (err error) {
			kept, err = s.resolvePart(ctx, call, args, plan)
			return err
		},
		Act: func(context.Context) error {
			text, err := s.config.Vault.Open(kept.Sealed, "result "+kept.ID)
			fields = page(kept.ID, call.Secrets().Scrub(string(text)), int(kept.Part), int(kept.Parts))
			return err
		},
	})
	return fields, err
}

func (s *Service) resolvePart(
	ctx context.Context, call *gateway.Call, args partArgs, plan *calls.Plan,
) (db.ConnectorResultPart, error) {
	kept, err := s.store.ConnectorResultPartGet(ctx, db.ConnectorResultPartGetParams{
		ID: db.Text(args.ResultID, 64), Part: args.Part, ThreadID: call.Thread,
	})
	if err != nil && !db.Missing(err) {
		return kept, err
	}
	tool := s.registry.Get().tools[offeredName(kept.ServerID, kept.Tool)]
	if tool == nil {
		return kept, calls.Stopf(calls.Invalid,
			"There is no such part of a result in this conversation. Results are kept for a day.")
	}
	origin := toolCall{Service: s, tool: tool, call: call}
	origin.describe(plan, Read)
	plan.Do = fmt.Sprintf("Read part %d of a result from %s", kept.Part, tool.Server.Title)
	if stop := origin.checkGrant(); stop != nil {
		return kept, stop
	}
	return kept, nil
}
