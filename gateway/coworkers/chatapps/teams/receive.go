package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"html"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/chatapps"
)

type account struct {
	ID, Name    string
	AADObjectID string
}

type activity struct {
	Type, ID, Name, Text, TextFormat, ServiceURL, ChannelID string
	From, Recipient                                         account
	Conversation                                            struct{ ID, Name, ConversationType, TenantID string }
	ChannelData                                             struct{ Tenant, Team, Channel account }
	Entities                                                []struct {
		Type, Text string
		Mentioned  account
	}
	Attachments []struct {
		ContentType, ContentURL, Name string
		Content                       json.RawMessage
	}
	Value json.RawMessage
}

// Receive reads an activity that came with a token for serviceURL, and stores what coworkers take notice of.
func (a *Adapter) Receive(ctx context.Context, inbox chatapps.Inbox, serviceURL string, body io.Reader) error {
	var got activity
	if decode(body, &got) != nil {
		return fault.New(fault.Invalid, "The body is not an activity.")
	}
	if got.ServiceURL != serviceURL || got.ChannelID != channelID {
		return ErrUnsigned
	}
	if !strings.EqualFold(cmp.Or(got.Conversation.TenantID, got.ChannelData.Tenant.ID), a.tenant) || got.ID == "" {
		return nil
	}
	event := got.event()
	var value struct {
		Button, Answer, Action string
		Context                struct{ File string }
		UploadInfo             json.RawMessage
	}
	_ = json.Unmarshal(got.Value, &value) // Most activities have none.
	switch {
	case got.Type == "invoke" && got.Name == "fileConsent/invoke" && value.Action == "accept":
		event.Press = &chatapps.Press{Value: chatapps.AcceptFile(value.Context.File), Input: string(value.UploadInfo)}
	case got.Type != "message":
		return nil
	case value.Button != "":
		event.Press = &chatapps.Press{Value: value.Button, Input: value.Answer}
	}
	if event.Room != "" && event.Press == nil {
		event.RoomName = cmp.Or(a.channelName(ctx, got), event.RoomName)
	}
	return inbox.Receive(ctx, event)
}

// channelName looks up the name of a team's channel, which messages leave out. It is empty if that fails.
func (a *Adapter) channelName(ctx context.Context, got activity) string {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	team := got.ChannelData.Team.ID
	address := strings.TrimSuffix(got.ServiceURL, "/") + "/v3/teams/" + url.PathEscape(team) + "/conversations"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if team == "" || err != nil || a.authorize(request) != nil {
		return ""
	}
	response, err := a.client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	var list struct{ Conversations []account }
	_ = decode(response.Body, &list) // An error's body lists none.
	for _, channel := range list.Conversations {
		if channel.ID == got.ChannelData.Channel.ID {
			return "the channel " + cmp.Or(channel.Name, "General") // Only that one comes without a name.
		}
	}
	return ""
}

func (got activity) event() chatapps.Event {
	// An address is that of a conversation's activities, without the last segment.
	addressOf := func(conversation string) string {
		return strings.TrimSuffix(got.ServiceURL, "/") + "/v3/conversations/" + url.PathEscape(conversation)
	}
	event := chatapps.Event{
		ID: got.Conversation.ID + " " + got.ID, Account: got.From.AADObjectID, AccountName: got.From.Name,
		Conversation: got.Conversation.ID, ReplyTo: addressOf(got.Conversation.ID), Text: got.plainText(),
	}
	if got.Conversation.ConversationType == "personal" {
		event.Direct = event.ReplyTo
	} else {
		room, _, _ := strings.Cut(got.Conversation.ID, ";messageid=")
		event.Room = addressOf(room)
		event.RoomName = cmp.Or(got.ChannelData.Channel.Name, got.Conversation.Name, got.ChannelData.Team.Name,
			"the conversation "+room)
	}
	for _, attached := range got.Attachments {
		var file struct{ DownloadURL string }
		_ = json.Unmarshal(attached.Content, &file) // Other kinds have no such address.
		kind, _, _ := strings.Cut(attached.ContentType, "/")
		switch {
		case attached.ContentType == "application/vnd.microsoft.teams.file.download.info":
			event.Attachments = append(event.Attachments, chatapps.Attachment{
				Name: attached.Name, MediaType: mime.TypeByExtension(path.Ext(attached.Name)),
				Ref: "open " + file.DownloadURL,
			})
		case kind == "image" || kind == "audio":
			name := cmp.Or(attached.Name, "picture.png")
			if kind == "audio" {
				name = cmp.Or(attached.Name, "voice.m4a")
			}
			ref := "open " + attached.ContentURL
			if takesToken(attached.ContentURL, got.ServiceURL) {
				ref = "signed " + attached.ContentURL
			}
			event.Attachments = append(event.Attachments,
				chatapps.Attachment{Name: name, MediaType: attached.ContentType, Ref: ref})
		}
	}
	return event
}

// takesToken reports whether an address is one of those at which Teams keeps pasted pictures.
func takesToken(address, serviceURL string) bool {
	target, ok := web.Parse(address)
	service, isService := web.Parse(serviceURL)
	return ok && isService && target.Scheme == service.Scheme &&
		(target.Host == service.Host || strings.HasSuffix(target.Host, ".asm.skype.com"))
}

// plainText is the message without the mention of the app.
func (got activity) plainText() string {
	text := got.Text
	for _, entity := range got.Entities {
		if entity.Type != "mention" || entity.Text == "" {
			continue
		}
		name := "@" + entity.Mentioned.Name
		if entity.Mentioned.ID == got.Recipient.ID {
			name = ""
		}
		text = strings.ReplaceAll(text, entity.Text, name)
	}
	text = strings.NewReplacer("&nbsp;", " ", "\u00a0", " ", "\r\n", "\n").Replace(text)
	if got.TextFormat == "xml" {
		text = html.UnescapeString(text)
	}
	return strings.TrimSpace(text)
}

// Fetch downloads an attachment. A file's address carries its own permission, and a picture's takes the bot's token.
func (a *Adapter) Fetch(ctx context.Context, file chatapps.Attachment) (io.ReadCloser, error) {
	how, address, _ := strings.Cut(file.Ref, " ")
	refused := fault.New(fault.Unavailable,
		"Teams would not hand over %s, so the message was not taken. Send it again.", file.Name)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, refused
	}
	if how == "signed" {
		if err := a.authorize(request); err != nil {
			return nil, err
		}
	}
	response, err := a.client.Do(request)
	if err != nil {
		return nil, web.Cause(err)
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, refused
	}
	return response.Body, nil
}
