package mail

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/chatapps"
	"openbot/gateway/coworkers/speech"
)

const (
	senderName = "Coworkers"
	// maxAttached keeps a mail, once encoded, within the 25 MB that most servers take.
	maxAttached = 18_000_000
	// maxHourly mails are taken from one person. It ends a loop with a robot that does not say that it is one.
	maxHourly = 30
)

type adapter struct {
	mailbox
	trigger Trigger
	// limits has a *rate.Limiter for each linked address that has written.
	limits sync.Map
}

// address is where a mail goes: always to the verified From, and never to a Reply-To or a Cc.
type address struct {
	To         string
	Subject    string   `json:",omitempty"`
	References []string `json:",omitempty"`
}

func (a address) String() string {
	encoded, _ := json.Marshal(a) // plain data
	return string(encoded)
}

func replyAddress(r received) address {
	subject := r.Subject
	if !strings.HasPrefix(strings.ToLower(subject), "re:") {
		subject = "Re: " + cmp.Or(subject, "your mail")
	}
	return address{To: r.From, Subject: subject, References: r.References}
}

func (a *adapter) Test(ctx context.Context) (string, error) {
	client, err := a.openInbox(ctx, func() {})
	if err != nil {
		return "", err
	}
	client.Close()
	return "Signed in to IMAP and SMTP as " + a.username() + ".", a.send(ctx)
}

func (a *adapter) Listen(ctx context.Context, inbox chatapps.Inbox) error {
	connected := func() { inbox.Report(ctx, nil) }
	return a.watch(ctx, connected, func(raw []byte, whole bool) error {
		r, err := a.read(raw)
		if err != nil {
			slog.Info("skipped a mail whose header cannot be read")
			return nil //nolint:nilerr // one such mail must not hold up the rest
		}
		r.Damaged = r.Damaged || !whole
		return a.take(ctx, inbox, r)
	})
}

// take gives a mail to a routine, or to the person whose it is, or drops it. No stranger is ever answered.
func (a *adapter) take(ctx context.Context, inbox chatapps.Inbox, r received) error {
	switch {
	case r.AutomaticReply || r.From == lowerASCII(a.Address):
		return nil
	case r.Tag != "":
		return a.startRoutine(ctx, r)
	case r.MachineSent || !r.Addressed || r.From == "":
		return nil
	}
	event := eventOf(r)
	linked, err := inbox.Linked(ctx, r.From)
	if err != nil || !linked && !chatapps.HasLinkCode(event.Text) {
		return err
	}
	if !r.Verified {
		inbox.Report(ctx, fmt.Errorf("a mail from the domain %s was ignored, since its topmost Authentication-Results "+
			"header is not from %s, or does not say dmarc=pass for that domain", domainOf(r.From), a.Verifier))
		return nil
	}
	inbox.Report(ctx, nil)
	if linked && !a.allows(r.From) {
		slog.Warn("ignored a mail, since its sender is over the hourly limit", "limit", maxHourly)
		return nil
	}
	if linked && r.Damaged {
		return a.refuse(ctx, r)
	}
	return inbox.Receive(ctx, event)
}

func (a *adapter) allows(sender string) bool {
	limiter, _ := a.limits.LoadOrStore(sender, rate.NewLimiter(rate.Every(time.Hour/maxHourly), maxHourly))
	return limiter.(*rate.Limiter).Allow()
}

func eventOf(r received) chatapps.Event {
	event := chatapps.Event{
		ID: r.From + " " + r.ID, Account: r.From, AccountName: r.From, Conversation: r.References[0],
		ReplyTo: replyAddress(r).String(), Direct: address{To: r.From}.String(), Text: r.Text,
	}
	isVoiceNote := false
	for _, file := range r.Attachments {
		isVoiceNote = isVoiceNote || r.Text == "" && speech.IsAudio(file.MediaType)
		event.Attachments = append(event.Attachments,
			chatapps.Attachment{Name: file.Name, MediaType: file.MediaType, Data: file.Content})
	}
	if !r.IsReply && !isVoiceNote {
		event.Text = strings.TrimSpace(r.Subject + "\n\n" + r.Text)
	}
	return event
}

// refuse says that a mail was not taken, so that a part of it never passes for the whole.
func (a *adapter) refuse(ctx context.Context, r received) error {
	_, err := a.Send(ctx, chatapps.Outgoing{
		Key: "unreadable/" + r.ID, To: replyAddress(r).String(),
		Text: "Your mail is damaged, or has over 25 MB of attachments, so nothing was done. Send it again in parts.",
	})
	if fault.CodeOf(err) == fault.Unavailable {
		return errLater
	}
	return nil
}

// startRoutine passes anybody's mail, as data, to the routine that asked for mail at its address.
func (a *adapter) startRoutine(ctx context.Context, r received) error {
	var payload strings.Builder
	fmt.Fprintf(&payload, "From: %s\nThe sender's domain passed DMARC: %t\nSubject: %s\n",
		r.From, r.Verified, r.Subject)
	for _, file := range r.Attachments {
		fmt.Fprintf(&payload, "Attachment, which is not passed on: %q\n", file.Name)
	}
	if r.Damaged {
		payload.WriteString("The mail is damaged or too large, so some or all of its text is missing.\n")
	}
	payload.WriteString("\n" + r.Text)
	err := a.trigger(ctx, r.Tag, r.From+" "+r.ID, payload.String())
	switch fault.CodeOf(err) {
	case fault.Internal:
		return err
	case fault.TooMany, fault.Unavailable:
		return errLater
	}
	return nil
}

func (a *adapter) Send(ctx context.Context, message chatapps.Outgoing) (ref string, err error) {
	var to address
	if err := json.Unmarshal([]byte(message.To), &to); err != nil {
		return "", fault.New(fault.Invalid, "The mail has no address.")
	}
	text := cmp.Or(message.Markdown, message.Text)
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	l := letter{
		Key: message.Key, To: to.To, Subject: cmp.Or(to.Subject, fmt.Sprintf("%.80s", firstLine)),
		Text: strings.TrimSpace(text + "\n\n" + message.Link), References: to.References,
	}
	room := int64(maxAttached)
	for _, file := range message.Files {
		if file.Bytes > room {
			l.Text += "\n\n" + file.Name + " is too large to attach: " + file.Link
			continue
		}
		room -= file.Bytes
		content, err := io.ReadAll(file.Content)
		if err != nil {
			return "", err
		}
		l.Attachments = append(l.Attachments, attachment{Name: file.Name, Content: content})
	}
	return "", a.send(ctx, l)
}

// Fetch is never called, since an attachment comes with its mail.
func (a *adapter) Fetch(context.Context, chatapps.Attachment) (io.ReadCloser, error) {
	return nil, fault.New(fault.NotFound, "The attachment is gone.")
}
