package mail

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"openbot/gateway/base/fault"
)

const (
	// idPrefix begins the Message-ID of all that is sent from here.
	idPrefix    = "openbot."
	sendTimeout = time.Minute
)

// attachment is a file in a mail.
type attachment struct {
	Name, MediaType string
	Content         []byte
}

// letter is a mail to one person. It is plain text, so that nothing in it is fetched when it is opened.
type letter struct {
	// Key gives it the same Message-ID at each attempt.
	Key               string
	To, Subject, Text string
	// References are the ids of its thread, without brackets. It replies to the last.
	References  []string
	Attachments []attachment
}

func (m mailbox) compose(l letter) (*gomail.Msg, error) {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(message.FromFormat(senderName, m.Address), message.To(l.To)); err != nil {
		return nil, err
	}
	message.Subject(oneLine(l.Subject))
	id := fmt.Sprintf("%s%.16x@%s", idPrefix, sha256.Sum256([]byte(l.Key)), domainOf(m.Address))
	message.SetMessageIDWithValue(id)
	// These two keep other robots from answering: RFC 3834's, and Exchange's own.
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetGenHeader("X-Auto-Response-Suppress", "All")
	if last := len(l.References) - 1; last >= 0 {
		message.SetGenHeader("Auto-Submitted", "auto-replied")
		message.SetGenHeader(gomail.HeaderInReplyTo, "<"+l.References[last]+">")
		message.SetGenHeader(gomail.HeaderReferences, "<"+strings.Join(l.References, "> <")+">")
	}
	message.SetBodyString(gomail.TypeTextPlain, l.Text)
	for _, file := range l.Attachments {
		if err := message.AttachReader(file.Name, bytes.NewReader(file.Content)); err != nil {
			return nil, err
		}
	}
	return message, nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func domainOf(address string) string { return address[strings.LastIndex(address, "@")+1:] }

// send returns a fault.Invalid if the server will never take the letter.
func (m mailbox) send(ctx context.Context, letters ...letter) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	client, err := m.smtpClient(ctx)
	if err != nil {
		return err
	}
	if err := client.DialWithContext(ctx); err != nil {
		return fault.New(fault.Unavailable, "Signing in to the SMTP server failed: %v. Check its name, "+
			"its port (587 or 465), and that this account may send by SMTP.", err)
	}
	defer client.Close()
	for _, l := range letters {
		message, err := m.compose(l)
		if err != nil {
			return fault.New(fault.Invalid, "The mail could not be written: %v.", err)
		}
		err = client.Send(message)
		if refusal, ok := errors.AsType[*gomail.SendError](err); ok && refusal.ErrorCode() >= 500 {
			return fault.New(fault.Invalid, "The SMTP server refused the mail: %v.", err)
		} else if err != nil && !message.IsDelivered() {
			return fault.New(fault.Unavailable, "The SMTP server did not take the mail: %v.", err)
		}
	}
	return nil
}

func (m mailbox) smtpClient(ctx context.Context) (*gomail.Client, error) {
	secret, err := m.secret(ctx)
	if err != nil {
		return nil, err
	}
	policy := gomail.NoTLS
	if securityOf(m.SMTP) == startTLS {
		policy = gomail.TLSMandatory
	}
	mechanism := gomail.SMTPAuthAutoDiscover
	switch {
	case m.TokenURL != "":
		mechanism = gomail.SMTPAuthXOAUTH2
	case securityOf(m.SMTP) != startTLS:
		// The library takes a connection that we made for unencrypted, and would then not choose this one.
		mechanism = gomail.SMTPAuthPlainNoEnc
	}
	host, _, _ := net.SplitHostPort(m.SMTP)
	return gomail.NewClient(host,
		gomail.WithDialContextFunc(func(dialing context.Context, _, _ string) (net.Conn, error) {
			conn, err := m.network.connect(dialing, m.SMTP)
			if err == nil {
				context.AfterFunc(ctx, func() { conn.Close() })
			}
			return conn, err
		}),
		gomail.WithTLSPolicy(policy),
		gomail.WithTLSConfig(m.network.tlsFor(m.SMTP)),
		gomail.WithHELO(domainOf(m.Address)),
		gomail.WithTimeout(sendTimeout),
		gomail.WithSMTPAuth(mechanism),
		gomail.WithUsername(m.username()),
		gomail.WithPassword(secret),
	)
}
