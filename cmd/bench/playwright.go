package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// playwright is Playwright MCP over stdio, at its fastest setting for waits.
type playwright struct {
	dir     string
	args    []string
	session *mcp.ClientSession // nil until the next call starts it
}

func newPlaywright(dir, executable string, flags []string) (*playwright, error) {
	cli, err := filepath.Abs("cmd/bench/peer/node_modules/@playwright/mcp/cli.js")
	args := []string{
		cli, "--headless", "--isolated", "--no-sandbox", "--timeout-settle", "0",
		"--viewport-size", "1280x800", "--executable-path", executable,
	}
	return &playwright{dir: dir, args: append(args, flags...)}, err
}

func (p *playwright) close() {
	if p.session != nil {
		_ = p.session.Close()
		p.session = nil
	}
}

func (p *playwright) call(ctx context.Context, tool string, args map[string]any) (text string, err error) {
	if p.session == nil {
		command := exec.Command("node", p.args...)
		command.Dir = p.dir
		client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
		if p.session, err = client.Connect(ctx, &mcp.CommandTransport{Command: command}, nil); err != nil {
			return "", err
		}
	}
	result, err := p.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return "", err
	}
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text += part.Text
		}
	}
	if result.IsError {
		return "", fmt.Errorf("%s: %s", tool, text)
	}
	return text, nil
}

// see takes two calls, since browser_navigate answers with the name of a file and not with the page.
func (p *playwright) see(ctx context.Context, url string) (string, error) {
	if url != "" {
		if _, err := p.call(ctx, "browser_navigate", map[string]any{"url": url}); err != nil {
			return "", err
		}
	}
	return p.call(ctx, "browser_snapshot", map[string]any{})
}

func (p *playwright) seeAll(ctx context.Context, url string) (string, error) { return p.see(ctx, url) }

func (*playwright) ref(page, role, name string) string {
	return firstGroup(role+` "`+name+`"[^\n]*?\[ref=(\w+)\]`, page)
}

func (p *playwright) click(ctx context.Context, ref string) (string, error) {
	return p.call(ctx, "browser_click", map[string]any{"target": ref})
}

func (p *playwright) enter(ctx context.Context, ref, text string) (string, error) {
	return p.call(ctx, "browser_type", map[string]any{"target": ref, "text": text})
}

func (p *playwright) submit(ctx context.Context, fields []field, button string) (string, error) {
	var values []map[string]any
	for _, f := range fields {
		values = append(values, map[string]any{"target": f.ref, "name": f.name, "type": f.role, "value": f.value})
	}
	if _, err := p.call(ctx, "browser_fill_form", map[string]any{"fields": values}); err != nil {
		return "", err
	}
	if _, err := p.click(ctx, button); err != nil {
		return "", err
	}
	return p.see(ctx, "")
}

func (p *playwright) stop(ctx context.Context, wholly bool) error {
	_, err := p.call(ctx, "browser_close", map[string]any{})
	if wholly {
		p.close()
	}
	return err
}

func firstGroup(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
