package mail

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"slices"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // mail comes in every encoding
	"github.com/emersion/go-message/mail"

	"openbot/db"
)

// maxReferences is how many ids of a thread are kept: its first, and its latest.
const maxReferences = 10

// received is a mail that has arrived.
type received struct {
	ID string
	// From is in lower case. It is empty unless the mail has exactly one author.
	From string
	// Verified says that From's domain passed DMARC.
	Verified bool
	// Addressed says that the author wrote to this mailbox. Anybody can pass on what was signed for somebody else.
	Addressed bool
	// Tag is what follows a + in the mailbox's address, as the mail has it.
	Tag                         string
	AutomaticReply, MachineSent bool
	// References end with ID.
	References    []string
	Subject, Text string
	Attachments   []attachment
	// IsReply says that it answers a mail from here.
	IsReply bool
	// Damaged says that some part of it could not be read.
	Damaged bool
}

func (a Account) read(raw []byte) (received, error) {
	entity, err := message.Read(bytes.NewReader(raw))
	if entity == nil {
		return received{}, err
	}
	header := mail.Header{Header: entity.Header}
	r := received{AutomaticReply: isAutomaticReply(header), MachineSent: isMachineSent(header)}
	if authors, _ := header.AddressList("From"); len(authors) == 1 && len(header.Values("From")) == 1 {
		r.From = lowerASCII(authors[0].Address)
		r.Verified = passedDMARC(header, a.Verifier, r.From)
	}
	r.Tag, r.Addressed = a.tagIn(header, "To", "Cc")
	r.Addressed = r.Addressed && len(header.Values("To")) <= 1 && len(header.Values("Cc")) <= 1
	if !r.Addressed {
		r.Tag, _ = a.tagIn(header, "Delivered-To", "X-Original-To")
	}
	subject, _ := header.Subject()
	r.Subject = db.Text(oneLine(subject), 300)
	r.ID, _ = header.MessageID()
	if !isUsableID(r.ID) {
		r.ID = fmt.Sprintf("%.16x@unnamed.invalid", sha256.Sum256(raw))
	}
	r.References = append(referencesOf(header), r.ID)
	r.readBody(entity)
	return r, nil
}

// lowerASCII leaves other letters alone, since some of them have an ASCII letter as their lower case.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}

func (a Account) tagIn(header mail.Header, fields ...string) (tag string, found bool) {
	for _, field := range fields {
		addresses, _ := header.AddressList(field)
		for _, address := range addresses {
			local, domain, _ := strings.Cut(lowerASCII(address.Address), "@")
			local, detail, _ := strings.Cut(local, "+")
			if local+"@"+domain == lowerASCII(a.Address) {
				tag = cmp.Or(tag, detail)
				found = true
			}
		}
	}
	return tag, found
}

func isUsableID(id string) bool {
	return id != "" && len(id) <= 250 && !strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' })
}

func referencesOf(header mail.Header) []string {
	ids, _ := header.MsgIDList("References")
	if len(ids) == 0 {
		ids, _ = header.MsgIDList("In-Reply-To")
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !isUsableID(id) })
	if len(ids) > maxReferences {
		ids = slices.Delete(ids, 1, len(ids)-maxReferences+1)
	}
	return ids
}

func (r *received) readBody(entity *message.Entity) {
	var plain, rich []string
	err := entity.Walk(func(_ []int, part *message.Entity, err error) error {
		mediaType, parameters, _ := part.Header.ContentType()
		if strings.HasPrefix(mediaType, "multipart/") {
			return nil
		}
		content, readErr := io.ReadAll(part.Body)
		disposition, _, _ := part.Header.ContentDisposition()
		name, _ := (&mail.AttachmentHeader{Header: part.Header}).Filename()
		name = cmp.Or(name, parameters["name"])
		isText := name == "" && disposition != "attachment"
		switch {
		case strings.HasSuffix(mediaType, "-signature"):
		case isText && (mediaType == "text/plain" || mediaType == ""):
			plain = append(plain, string(content))
		case isText && mediaType == "text/html":
			rich = append(rich, string(content))
		default:
			r.Attachments = append(r.Attachments, attachment{cmp.Or(name, nameFor(mediaType)), mediaType, content})
		}
		return errors.Join(err, readErr)
	})
	r.Damaged = err != nil
	// What is quoted in a reply to us is in the channel already. In any other mail it may be the very point.
	r.IsReply = slices.ContainsFunc(r.References, func(id string) bool { return strings.HasPrefix(id, idPrefix) })
	r.IsReply = r.IsReply && !forwardPrefix.MatchString(r.Subject)
	text := strings.Join(plain, "\n")
	if strings.TrimSpace(text) == "" {
		text = textOfHTML(strings.Join(rich, "\n"), r.IsReply)
	}
	text = strings.ReplaceAll(db.Text(text, maxMessage), "\r\n", "\n")
	if r.IsReply {
		text = withoutHistory(text)
	}
	r.Text = strings.TrimSpace(text)
}

func nameFor(mediaType string) string {
	if mediaType == "message/rfc822" {
		return "message.eml"
	}
	extensions, _ := mime.ExtensionsByType(mediaType)
	return "attachment" + cmp.Or(extensions...)
}
