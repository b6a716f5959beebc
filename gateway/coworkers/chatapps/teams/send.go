package teams

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/chatapps"
)

type object = map[string]any

// markup is the HTML that Teams shows. A mention would need an entity beside the text, and none is ever sent.
var markup = chatapps.Markup{
	Escape: html.EscapeString,
	Link: func(address, label string) string {
		return `<a href="` + html.EscapeString(address) + `">` + label + "</a>"
	},
	Bold: "<b>%s</b>", Italic: "<i>%s</i>", Struck: "<s>%s</s>",
	Code: "<code>%s</code>", CodeBlock: "<pre>%s</pre>", Break: "<br>",
}

// Send posts, replaces or deletes a message. A file is first offered, and uploaded once the person accepts it.
func (a *Adapter) Send(ctx context.Context, m chatapps.Outgoing) (ref string, err error) {
	activities := m.To + "/activities"
	if m.Remove {
		_, err := a.call(ctx, http.MethodDelete, activities+"/"+url.PathEscape(m.Replaces), nil)
		if fault.CodeOf(err) != fault.Invalid {
			return "", err
		}
		// What cannot be deleted at least loses its button.
		m.Text = "Ended."
	}
	message := activityOf(m)
	if len(m.Files) > 0 && m.Files[0].Consent != "" {
		if message, err = a.upload(ctx, m.Files[0]); err != nil {
			return "", err
		}
	}
	if m.Replaces != "" {
		message["id"] = m.Replaces
		_, err = a.call(ctx, http.MethodPut, activities+"/"+url.PathEscape(m.Replaces), message)
		return m.Replaces, err
	}
	return a.call(ctx, http.MethodPost, activities, message)
}

func activityOf(m chatapps.Outgoing) object {
	if len(m.Files) > 0 && m.Files[0].Bytes == 0 {
		m = chatapps.Outgoing{Text: m.Files[0].Name + " is empty.", Link: m.Files[0].Link}
	}
	switch {
	case len(m.Files) > 0:
		file := m.Files[0]
		return carrying(object{
			"contentType": "application/vnd.microsoft.teams.card.file.consent", "name": file.Name,
			"content": object{
				"description": "A coworker gives you this file.", "sizeInBytes": file.Bytes,
				"acceptContext": object{"file": file.ID}, "declineContext": object{},
			},
		})
	case len(m.Buttons) > 0:
		return carrying(object{"contentType": "application/vnd.microsoft.card.adaptive", "content": cardOf(m)})
	}
	text := markup.Render(m.Markdown) + strings.ReplaceAll(html.EscapeString(m.Text), "\n", markup.Break)
	if m.Link != "" {
		text += " " + markup.Link(m.Link, "Open its page")
	}
	return object{"type": "message", "textFormat": "xml", "text": text}
}

func carrying(attachment object) object {
	return object{"type": "message", "attachments": []object{attachment}}
}

// cardOf makes an Adaptive Card. Its text is in text runs, in which Markdown has no effect.
func cardOf(m chatapps.Outgoing) object {
	var body, actions []object
	for line := range strings.SplitSeq(m.Text, "\n") {
		run := object{"type": "TextRun", "text": line}
		body = append(body, object{"type": "RichTextBlock", "spacing": "Small", "inlines": []object{run}})
	}
	if m.Input != "" {
		body = append(body, object{"type": "Input.Text", "id": "answer", "label": m.Input, "isMultiline": true})
	}
	for _, button := range m.Buttons {
		action := object{"type": "Action.Submit", "title": button.Label, "data": object{"button": button.Value}}
		actions = append(actions, action)
	}
	if m.Link != "" {
		actions = append(actions, object{"type": "Action.OpenUrl", "title": "Open its page", "url": m.Link})
	}
	return object{"type": "AdaptiveCard", "version": "1.4", "body": body, "actions": actions}
}

// upload puts a file into the place in OneDrive that the person's consent names, and returns the card that shows it.
func (a *Adapter) upload(ctx context.Context, file chatapps.File) (object, error) {
	var place struct{ Name, UploadURL, ContentURL, UniqueID, FileType string }
	_ = json.Unmarshal([]byte(file.Consent), &place) // Without an address, the request cannot be made.
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, place.UploadURL, file.Content)
	if err != nil || place.UploadURL == "" {
		return nil, fault.New(fault.Invalid, "Teams named no place for the file.")
	}
	request.ContentLength = file.Bytes
	request.Header.Set("Content-Range", fmt.Sprintf("bytes 0-%d/%d", file.Bytes-1, file.Bytes))
	if _, err := a.do(request); err != nil {
		return nil, err
	}
	return carrying(object{
		"contentType": "application/vnd.microsoft.teams.card.file.info",
		"contentUrl":  place.ContentURL,
		"name":        place.Name,
		"content":     object{"uniqueId": place.UniqueID, "fileType": place.FileType},
	}), nil
}

// call makes a request of the connector service, and returns the id of the activity.
func (a *Adapter) call(ctx context.Context, method, address string, message object) (id string, err error) {
	var body []byte
	if message != nil {
		message["from"] = object{"id": "28:" + a.appID}
		body, _ = json.Marshal(message) // plain data
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return "", fault.New(fault.Invalid, "The conversation has no usable address.")
	}
	request.Header.Set("Content-Type", "application/json")
	if err := a.authorize(request); err != nil {
		return "", err
	}
	return a.do(request)
}

func (a *Adapter) authorize(request *http.Request) error {
	token, err := a.accessToken(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	return err
}

// do sorts an answer by whether to try again: Microsoft asks for that after 412, 429, 502 and 504.
func (a *Adapter) do(request *http.Request) (id string, err error) {
	response, err := a.client.Do(request)
	if err != nil {
		return "", unreachable(err)
	}
	defer response.Body.Close()
	var answer struct {
		ID    string
		Error struct{ Message string }
	}
	_ = decode(response.Body, &answer) // Some answers have no body.
	switch status := response.StatusCode; {
	case status/100 == 2:
		return answer.ID, nil
	case status == http.StatusTooManyRequests:
		return "", chatapps.RateLimited{Wait: web.RetryAfter(response.Header.Get("Retry-After"))}
	case status == http.StatusUnauthorized && request.Header.Get("Authorization") != "":
		return "", fault.New(fault.Conflict, "Teams refused the bot's token. Check that the bot is Single Tenant.")
	case status == http.StatusPreconditionFailed, status >= 500 && status != http.StatusNotImplemented:
		return "", fault.New(fault.Unavailable, "Teams is not working just now (%s).", response.Status)
	}
	return "", fault.New(fault.Invalid, "Teams refused it (%s). %.200s", response.Status, answer.Error.Message)
}
