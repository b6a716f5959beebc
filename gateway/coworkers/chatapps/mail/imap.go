package mail

import (
	"context"
	"errors"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"openbot/gateway/base/fault"
)

const (
	// maxMessage is the most bytes that are read of a message. It holds attachments of about 25 MB.
	maxMessage = 36 << 20
	// The mailbox is searched this often even if the server says nothing, which also finds a dead connection.
	searchInterval = time.Minute
	signInTimeout  = 30 * time.Second
	fetchTimeout   = 10 * time.Minute
)

// errLater leaves a message unread, to be handed over again after a minute.
var errLater = errors.New("the mail cannot be taken yet")

// xoauth2 is the SASL mechanism by which Google and Microsoft take an access token.
type xoauth2 struct{ username, token string }

func (x xoauth2) Start() (mechanism string, response []byte, err error) {
	return "XOAUTH2", []byte("user=" + x.username + "\x01auth=Bearer " + x.token + "\x01\x01"), nil
}

// Next answers the server's description of a failure, after which it refuses.
func (xoauth2) Next([]byte) ([]byte, error) { return []byte{}, nil }

// openInbox signs in and selects the inbox. It calls arrived when the server announces mail.
func (m mailbox) openInbox(ctx context.Context, arrived func()) (client *imapclient.Client, err error) {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	secret, err := m.secret(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := m.network.connect(ctx, m.IMAP)
	if err != nil {
		return nil, fault.New(fault.Unavailable,
			"The IMAP server could not be reached: %v. Check its name and port.", err)
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	options := &imapclient.Options{
		TLSConfig: m.network.tlsFor(m.IMAP),
		UnilateralDataHandler: &imapclient.UnilateralDataHandler{
			Mailbox: func(*imapclient.UnilateralDataMailbox) { arrived() },
		},
	}
	if securityOf(m.IMAP) != startTLS {
		client = imapclient.New(conn, options)
	} else if client, err = imapclient.NewStartTLS(conn, options); err != nil {
		conn.Close()
		return nil, fault.New(fault.Unavailable, "The IMAP server did not start TLS: %v. Try port 993.", err)
	}
	if m.TokenURL == "" {
		err = client.Login(m.username(), secret).Wait()
	} else {
		err = client.Authenticate(xoauth2{m.username(), secret})
	}
	if err == nil {
		_, err = client.Select("INBOX", nil).Wait()
	}
	if err != nil {
		client.Close()
		return nil, fault.New(fault.Unavailable, "Signing in to the IMAP server failed: %v. Check the username and "+
			"the secret; Google and Microsoft take only OAuth or an app password.", err)
	}
	return client, nil
}

// watch hands over each unread message, oldest first, until ctx ends or something fails. A message is marked as
// read only once take has succeeded, so take may get it twice. Of one that is too large it gets the header alone.
func (m mailbox) watch(ctx context.Context, connected func(), take func(raw []byte, whole bool) error) error {
	arrived := make(chan struct{}, 1)
	client, err := m.openInbox(ctx, func() {
		select {
		case arrived <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, func() { client.Close() })()
	connected()
	stalled := time.AfterFunc(fetchTimeout, func() { client.Close() })
	defer stalled.Stop()
	putOff := map[imap.UID]time.Time{}
	for {
		unread, err := client.UIDSearch(&imap.SearchCriteria{NotFlag: []imap.Flag{imap.FlagSeen}}, nil).Wait()
		if err != nil {
			return err
		}
		for _, uid := range unread.AllUIDs() {
			if time.Since(putOff[uid]) < searchInterval {
				continue
			}
			delete(putOff, uid)
			stalled.Reset(fetchTimeout)
			if err := handOver(client, imap.UIDSetNum(uid), take); errors.Is(err, errLater) {
				putOff[uid] = time.Now()
			} else if err != nil {
				return err
			}
		}
		stalled.Reset(2 * searchInterval)
		if err := await(ctx, client, arrived); err != nil {
			return err
		}
	}
}

func handOver(client *imapclient.Client, uid imap.UIDSet, take func([]byte, bool) error) error {
	found, err := client.Fetch(uid, &imap.FetchOptions{RFC822Size: true}).Collect()
	if err != nil || len(found) == 0 {
		return err
	}
	section := &imap.FetchItemBodySection{Peek: true}
	whole := found[0].RFC822Size <= maxMessage
	if !whole {
		section.Specifier = imap.PartSpecifierHeader
	}
	found, err = client.Fetch(uid, &imap.FetchOptions{BodySection: []*imap.FetchItemBodySection{section}}).Collect()
	if err != nil || len(found) == 0 {
		return err
	}
	if err := take(found[0].FindBodySection(section), whole); err != nil {
		return err
	}
	read := &imap.StoreFlags{Op: imap.StoreFlagsAdd, Flags: []imap.Flag{imap.FlagSeen}, Silent: true}
	return client.Store(uid, read, nil).Close()
}

// await returns when there may be new mail.
func await(ctx context.Context, client *imapclient.Client, arrived <-chan struct{}) error {
	resume := func() error { return client.Noop().Wait() }
	if client.Caps().Has(imap.CapIdle) {
		idle, err := client.Idle()
		if err != nil {
			return err
		}
		resume = func() error {
			if err := idle.Close(); err != nil {
				return err
			}
			return idle.Wait()
		}
	}
	select {
	case <-ctx.Done():
	case <-client.Closed():
	case <-arrived:
	case <-time.After(searchInterval):
	}
	return resume()
}
