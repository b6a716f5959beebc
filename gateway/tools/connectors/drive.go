package connectors

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/knowledge/drives"
)

// driveKey is the one connector that speaks REST, not MCP. Its tools are defined here.
const driveKey = "google-drive"

const (
	driveResults = 25
	driveFields  = "id,name,mimeType,modifiedTime,size,webViewLink,owners(displayName,emailAddress)"
)

var byFileID = json.RawMessage(`{"type":"object",` +
	`"properties":{"fileId":{"type":"string","pattern":"^[A-Za-z0-9_-]+$"}},"required":["fileId"]}`)

var driveTools = []Definition{{
	Name:        "search_files",
	Description: "Search the person's Google Drive by words in a file's name or text. Returns up to 25 files.",
	ReadOnly:    true,
	InputSchema: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string","minLength":1}},` +
		`"required":["query"]}`),
}, {
	Name:        "list_recent_files",
	Description: "List the 25 files in the person's Google Drive that changed last.",
	ReadOnly:    true,
	InputSchema: anyArguments,
}, {
	Name:        "get_file_metadata",
	Description: "Get the name, type, size, owners and link of a Google Drive file.",
	ReadOnly:    true,
	InputSchema: byFileID,
}, {
	Name: "read_file_content",
	Description: "Read a Google Drive file: Docs and Slides as text, " +
		"a Sheet's first tab as CSV, text files as they are.",
	ReadOnly:    true,
	InputSchema: byFileID,
}}

// driveExports gives the form in which each of Google's own types is read.
var driveExports = map[string]string{
	"application/vnd.google-apps.document":     "text/plain",
	"application/vnd.google-apps.presentation": "text/plain",
	"application/vnd.google-apps.spreadsheet":  "text/csv",
}

var textual = regexp.MustCompile(`^text/|[/+](json|xml|yaml|x-yaml|javascript)$`)

// drive is the Drive API, for one call by one person.
type drive struct{ drives.API }

func (c *toolCall) callDrive(parent context.Context) (answer, error) {
	ctx, cancel := withTimeout(parent, callTimeout)
	defer cancel()
	api := drive{
		drives.API{
			Provider: accounts.GoogleDrive, Person: c.call.Person.ID,
			Accounts: c.config.Accounts, Client: c.config.Client, Base: c.tool.Server.URL,
		},
	}
	result, err := api.run(ctx, c.tool.Name, c.args)
	if refusal, ok := errors.AsType[*drives.Refusal](err); ok {
		return answer{text: cmp.Or(refusal.Message, http.StatusText(refusal.Status)), failed: true}, nil
	} else if err != nil && ctx.Err() != nil {
		return answer{}, abortedError{context.Cause(ctx)}
	}
	return result, err
}

func (d drive) run(ctx context.Context, tool string, args map[string]any) (answer, error) {
	switch tool {
	case "search_files":
		return d.list(ctx, url.Values{
			"q": {"fullText contains " + drives.Quote(formatValue(args["query"])) + " and trashed = false"},
		})
	case "list_recent_files":
		return d.list(ctx, url.Values{"q": {"trashed = false"}, "orderBy": {"modifiedTime desc"}})
	}
	path := "/files/" + url.PathEscape(formatValue(args["fileId"]))
	metadata, err := d.get(ctx, path, url.Values{"fields": {driveFields}, "supportsAllDrives": {"true"}})
	if err != nil || tool == "get_file_metadata" {
		return answer{text: string(metadata)}, err
	}
	var file struct{ MimeType string }
	if err := json.Unmarshal(metadata, &file); err != nil {
		return answer{}, err
	}
	query := url.Values{"alt": {"media"}, "supportsAllDrives": {"true"}}
	if as := driveExports[file.MimeType]; as != "" {
		path += "/export"
		query = url.Values{"mimeType": {as}}
	} else if !textual.MatchString(file.MimeType) {
		return answer{text: "A file of the type " + file.MimeType + " cannot be read as text.", failed: true}, nil
	}
	content, err := d.get(ctx, path, query)
	if err == nil && !utf8.Valid(content) {
		return answer{text: "The file is not UTF-8 text.", failed: true}, nil
	}
	return answer{text: strings.TrimPrefix(string(content), "\ufeff")}, err
}

// list follows pages, since Drive may give a short or empty one before the end.
func (d drive) list(ctx context.Context, query url.Values) (answer, error) {
	query.Set("fields", "nextPageToken,incompleteSearch,files("+driveFields+")")
	query.Set("pageSize", formatValue(driveResults))
	query.Set("supportsAllDrives", "true")
	query.Set("includeItemsFromAllDrives", "true")
	query.Set("corpora", "allDrives") // By default, a shared drive's file is found only once the person has opened it.
	var files []json.RawMessage
	var incomplete bool
	for range driveResults {
		var page struct {
			NextPageToken    string
			IncompleteSearch bool
			Files            []json.RawMessage
		}
		if err := d.JSON(ctx, d.Base+"/files?"+query.Encode(), &page); err != nil {
			return answer{}, err
		}
		files = append(files, page.Files...)
		incomplete = incomplete || page.IncompleteSearch
		if len(files) >= driveResults || page.NextPageToken == "" {
			break
		}
		query.Set("pageToken", page.NextPageToken)
	}
	var lines []string
	if incomplete {
		lines = append(lines, "Google did not search all of the shared drives, so files may be missing here.")
	}
	if len(files) > 0 {
		lines = append(lines, string(encode(files[:min(len(files), driveResults)])))
	}
	return answer{text: strings.Join(lines, "\n")}, nil
}

func (d drive) get(ctx context.Context, path string, query url.Values) ([]byte, error) {
	body, err := d.Get(ctx, d.Base+path+"?"+query.Encode(), maxAnswer+1)
	if len(body) > maxAnswer {
		return nil, abortedError{errTooLarge}
	}
	return body, err
}
