package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
	"openbot/gateway/coworkers/chatapps"
)

// lookupTimeout leaves time to acknowledge an event, which Slack wants within three seconds.
const lookupTimeout = time.Second

// Listen keeps a Socket Mode connection. The library connects again when Slack asks for that, or the line drops.
func (a *adapter) Listen(ctx context.Context, inbox chatapps.Inbox) error {
	self, err := a.api.AuthTestContext(ctx)
	if err != nil {
		return explain(err, "bot token")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	socket := socketmode.New(a.api, socketmode.OptionDialer(a.dialer))
	ended := make(chan error, 1)
	go func() { ended <- socket.RunContext(ctx) }()
	for {
		select {
		case err := <-ended:
			return explain(err, "app-level token")
		case got := <-socket.Events:
			if failure, ok := got.Data.(*slack.ConnectionErrorEvent); ok {
				inbox.Report(ctx, explain(failure.ErrorObj, "app-level token"))
			} else if got.Type == socketmode.EventTypeHello {
				inbox.Report(ctx, nil)
			} else if request := requestOf(got); request.EnvelopeID != "" {
				// Slack sends again what is not acknowledged, and the inbox knows a repeat.
				if inbox.Receive(ctx, a.translate(ctx, self.UserID, request)) == nil {
					_ = socket.AckCtx(ctx, request.EnvelopeID, nil)
				}
			}
		}
	}
}

// requestOf returns an event's envelope, also where the library could not read all that is in it.
func requestOf(got socketmode.Event) (request socketmode.Request) {
	if bad, ok := got.Data.(*socketmode.ErrorBadMessage); ok {
		_ = json.Unmarshal(bad.Message, &request) // What is no envelope has no id, and is passed over.
	} else if got.Request != nil {
		request = *got.Request
	}
	return request
}

type message struct {
	Type, Subtype, User, Text, Channel, TS string
	ThreadTS                               string `json:"thread_ts"`
	ChannelType                            string `json:"channel_type"`
	BotID                                  string `json:"bot_id"`
	Files                                  []struct {
		Name, Mimetype, Subtype string
		URL                     string `json:"url_private_download"`
	}
}

type interaction struct {
	Type    string
	User    struct{ ID string }
	Actions []struct {
		Value string
		TS    string `json:"action_ts"`
	}
	State struct {
		Values map[string]map[string]struct{ Value string }
	}
}

// translate returns the event in an envelope, or an empty one for what coworkers take no notice of.
func (a *adapter) translate(ctx context.Context, self string, request socketmode.Request) chatapps.Event {
	var callback struct{ Event message }
	var pressed interaction
	switch {
	case request.Type == socketmode.RequestTypeEventsAPI && json.Unmarshal(request.Payload, &callback) == nil:
		return a.eventOf(ctx, self, callback.Event)
	case request.Type == socketmode.RequestTypeInteractive && json.Unmarshal(request.Payload, &pressed) == nil:
		if pressed.Type != "block_actions" || len(pressed.Actions) == 0 {
			break
		}
		action := pressed.Actions[0]
		return chatapps.Event{
			ID: "press " + pressed.User.ID + " " + action.TS, Account: pressed.User.ID,
			Press: &chatapps.Press{Value: action.Value, Input: pressed.State.Values[inputID][inputID].Value},
		}
	}
	return chatapps.Event{}
}

func (a *adapter) eventOf(ctx context.Context, self string, m message) chatapps.Event {
	direct := m.Type == "message" && m.ChannelType == "im"
	mention := m.Type == "app_mention" && !strings.HasPrefix(m.Channel, "D")
	written := m.Subtype == "" || m.Subtype == "file_share" || m.Subtype == "thread_broadcast"
	if !direct && !mention || !written || m.BotID != "" || m.User == self {
		return chatapps.Event{}
	}
	event := chatapps.Event{
		ID: m.Channel + " " + m.TS, Account: m.User, AccountName: m.User, Text: plainText(m.Text, self),
		Conversation: m.Channel, ReplyTo: addressOf(m.Channel, m.ThreadTS), Direct: m.Channel,
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if mention {
		event.ReplyTo = addressOf(m.Channel, cmp.Or(m.ThreadTS, m.TS))
		event.Conversation = event.ReplyTo
		event.Direct = ""
		event.Room = m.Channel
		event.RoomName = "the channel " + m.Channel
		room, err := a.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: m.Channel})
		if err == nil && room.Name != "" {
			event.RoomName = "#" + room.Name
		}
	} else if chatapps.HasLinkCode(event.Text) {
		if user, err := a.api.GetUserInfoContext(ctx, m.User); err == nil {
			event.AccountName = cmp.Or(user.RealName, user.Name, m.User)
		}
	}
	for _, file := range m.Files {
		attachment := chatapps.Attachment{Name: file.Name, MediaType: file.Mimetype, Ref: cmp.Or(file.URL, "none")}
		// Slack labels some of its voice clips as video.
		if file.Subtype == "slack_audio" {
			attachment.MediaType = strings.Replace(file.Mimetype, "video/", "audio/", 1)
		}
		event.Attachments = append(event.Attachments, attachment)
	}
	return event
}

// An address is a channel's id, and after a slash perhaps a thread's.
func addressOf(channel, thread string) string { return strings.TrimSuffix(channel+"/"+thread, "/") }

var reference = regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`)

// plainText undoes Slack's markup of links and mentions, and drops the mention of the app.
func plainText(text, self string) string {
	text = reference.ReplaceAllStringFunc(text, func(whole string) string {
		parts := reference.FindStringSubmatch(whole)
		target, label := parts[1], parts[2]
		switch {
		case target == "@"+self:
			return ""
		case strings.HasPrefix(target, "#") && label != "":
			return "#" + label
		case label == "":
			return target
		case strings.HasPrefix(target, "http") && !strings.HasSuffix(target, label):
			return label + " (" + target + ")"
		}
		return label
	})
	return strings.TrimSpace(html.UnescapeString(text))
}

// Fetch downloads a file. The token goes only to Slack's own hosts.
func (a *adapter) Fetch(ctx context.Context, file chatapps.Attachment) (io.ReadCloser, error) {
	address, ok := web.Parse(file.Ref)
	if !ok || address.Scheme != a.apiURL.Scheme || !strings.HasSuffix("."+address.Host, "."+a.apiURL.Host) {
		return nil, fault.New(fault.Invalid, "%s is not kept in this Slack workspace. Attach a copy.", file.Name)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.botToken)
	response, err := a.client.Do(request)
	if err != nil {
		return nil, web.Cause(err)
	}
	// Without the scope, Slack redirects to its sign-in page.
	signIn := response.Request.URL.Query().Has("redir")
	if response.StatusCode != http.StatusOK || signIn {
		response.Body.Close()
		return nil, fault.New(fault.Unavailable, "Slack would not hand over %s, so the message was not taken. "+
			"Send it again. If that fails, the app lacks the scope files:read.", file.Name)
	}
	return response.Body, nil
}
