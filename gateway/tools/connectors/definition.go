package connectors

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"openbot/db"
)

const (
	namePrefix = "mcp__"
	// maxName is the longest name of a tool that every model provider takes.
	maxName = 64
)

// Definition is a server's description of a tool. A grant is pinned to it.
type Definition struct {
	Name         string          `json:"name"`
	Title        string          `json:"title,omitempty"`
	Description  string          `json:"description,omitempty"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	// ReadOnly and Destructive are the server's own claims, which decide nothing.
	ReadOnly    bool  `json:"readOnlyHint,omitempty"`
	Destructive *bool `json:"destructiveHint,omitempty"`
}

// definitionOf has sorted keys throughout, so that a server's order of them changes no digest.
func definitionOf(tool *sdk.Tool) Definition {
	d := Definition{
		Name: tool.Name, Title: db.Text(tool.Title, 200),
		Description: strings.ReplaceAll(tool.Description, "\x00", ""), InputSchema: encode(tool.InputSchema),
	}
	if tool.OutputSchema != nil {
		d.OutputSchema = encode(tool.OutputSchema)
	}
	if hints := tool.Annotations; hints != nil {
		d.ReadOnly = hints.ReadOnlyHint
		d.Destructive = hints.DestructiveHint
	}
	return d
}

func (d Definition) digest() string { return fmt.Sprintf("%x", sha256.Sum256(encode(d))) }

// shape is the digest without the tool's title and description, which some vendors vary by person.
func (d Definition) shape() string {
	d.Title = ""
	d.Description = ""
	return d.digest()
}

var invalidNameChar = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// offeredName is mcp__<server>__<tool>.
// A name that model providers would refuse is cut, and ends in a hash of the whole.
func offeredName(server, tool string) string {
	name := namePrefix + server + "__" + tool
	if len(name) <= maxName && !invalidNameChar.MatchString(name) {
		return name
	}
	fit := invalidNameChar.ReplaceAllString(name, "_")
	sum := sha256.Sum256([]byte(tool))
	return fmt.Sprintf("%.*s_%x", maxName-9, fit, sum[:4])
}

// Change is one difference between two definitions. An empty side means that the part is not there.
type Change struct{ Path, Before, After string }

// Changes lists how the tool differs from what it was when it was granted.
func (t *Tool) Changes(grant db.ConnectorGrant) (changes []Change) {
	var before, after any
	_ = json.Unmarshal(grant.Definition, &before) // record wrote both
	_ = json.Unmarshal(encode(t.Definition), &after)
	var compare func(path []string, before, after any)
	compare = func(path []string, before, after any) {
		was, wasObject := before.(map[string]any)
		is, isObject := after.(map[string]any)
		if !wasObject || !isObject {
			change := Change{Before: formatValue(before), After: formatValue(after)}
			if change.Before != change.After {
				change.Path = strings.Join(path, ".")
				changes = append(changes, change)
			}
			return
		}
		both := maps.Clone(was)
		maps.Copy(both, is)
		for _, key := range slices.Sorted(maps.Keys(both)) {
			compare(append(path, key), was[key], is[key])
		}
	}
	compare(nil, before, after)
	return changes
}

// formatValue shows a JSON value to a person: a string as it is, and nothing for null.
func formatValue(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return string(encode(value))
}

// encode is for values that came from JSON, or are made of strings.
func encode(value any) json.RawMessage {
	encoded, _ := db.JSON(value)
	return encoded
}
