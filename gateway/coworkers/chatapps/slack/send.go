package slack

import (
	"context"
	"fmt"
	"strings"

	"github.com/slack-go/slack"

	"openbot/db"
	"openbot/gateway/coworkers/chatapps"
)

const (
	inputID = "answer"
	// Slack's limits on a section's text and a button's label.
	maxSection = 3000
	maxLabel   = 75
)

// escape disarms every mention, since Slack writes them all between angle brackets.
var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

var mrkdwn = chatapps.Markup{
	Escape: escape,
	Link: func(address, label string) string {
		// A picture inside a link would put one pair of brackets inside another.
		label = strings.NewReplacer("<", "", ">", "", "\n", " ").Replace(label)
		return "<" + escape(strings.ReplaceAll(address, "|", "%7C")) + "|" + label + ">"
	},
	Bold: "*%s*", Italic: "_%s_", Struck: "~%s~", Code: "`%s`", CodeBlock: "```\n%s\n```", Break: "\n",
}

// Send posts, replaces or deletes a message, or uploads a file.
func (a *adapter) Send(ctx context.Context, m chatapps.Outgoing) (ref string, err error) {
	channel, thread, _ := strings.Cut(m.To, "/")
	if len(m.Files) > 0 && m.Files[0].Bytes == 0 {
		m.Text = m.Files[0].Name + " is empty, and Slack takes no empty file."
		m.Link = m.Files[0].Link
		m.Files = nil
	}
	switch {
	case m.Remove:
		_, _, err = a.api.DeleteMessageContext(ctx, channel, m.Replaces)
	case len(m.Files) > 0:
		file := m.Files[0]
		_, err = a.api.UploadFileContext(ctx, slack.UploadFileParameters{
			Reader: file.Content, FileSize: int(file.Bytes), Filename: file.Name, Title: file.Name,
			Channel: channel, ThreadTimestamp: thread,
		})
	case m.Replaces != "":
		// An update cannot turn unfurling off, so its fallback text holds nothing to unfurl.
		_, ref, _, err = a.api.UpdateMessageContext(ctx, channel, m.Replaces,
			slack.MsgOptionText("Updated", false), slack.MsgOptionBlocks(blocksOf(m)...))
	default:
		options := []slack.MsgOption{
			slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(), slack.MsgOptionLinkNames(false),
		}
		if thread != "" {
			options = append(options, slack.MsgOptionTS(thread))
		}
		if m.Markdown != "" {
			options = append(options, slack.MsgOptionText(mrkdwn.Render(m.Markdown), false))
		} else {
			options = append(options,
				slack.MsgOptionText(escape(db.Text(m.Text, 200)), false), slack.MsgOptionBlocks(blocksOf(m)...))
		}
		_, ref, err = a.api.PostMessageContext(ctx, channel, options...)
	}
	return ref, explain(err, "bot token")
}

func blocksOf(m chatapps.Outgoing) (blocks []slack.Block) {
	for _, part := range sections(m.Text) {
		blocks = append(blocks, slack.NewSectionBlock(plain(part), nil, nil))
	}
	if m.Input != "" {
		box := slack.NewPlainTextInputBlockElement(nil, inputID)
		box.Multiline = true
		blocks = append(blocks, slack.NewInputBlock(inputID, plain(m.Input), nil, box))
	}
	var buttons []slack.BlockElement
	for i, b := range m.Buttons {
		button := slack.NewButtonBlockElement(fmt.Sprint("button-", i), b.Value, plain(db.Text(b.Label, maxLabel-1)))
		if b.Primary {
			button.Style = slack.StylePrimary
		} else if b.Danger {
			button.Style = slack.StyleDanger
		}
		buttons = append(buttons, button)
	}
	if len(buttons) > 0 {
		blocks = append(blocks, slack.NewActionBlock("buttons", buttons...))
	}
	if m.Link != "" {
		link := slack.NewTextBlockObject(slack.MarkdownType, mrkdwn.Link(m.Link, "Open its page"), false, true)
		blocks = append(blocks, slack.NewContextBlock("link", link))
	}
	return blocks
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

// sections escapes text, and cuts it into parts that each fit a section.
func sections(text string) (parts []string) {
	var part strings.Builder
	for _, r := range text {
		next := escape(string(r))
		if part.Len()+len(next) > maxSection {
			parts = append(parts, part.String())
			part.Reset()
		}
		part.WriteString(next)
	}
	return append(parts, part.String())
}
