package approvals

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/wait"
	"openbot/gateway/base/web"
)

// Webhooks tells people, at an address of their choice, that something waits.
// A message holds a link and nothing of the action. It is signed as the Standard
// Webhooks specification says, and shaped for Slack's and Teams' incoming webhooks.
type Webhooks struct {
	Approvals *Service
	// Client must dial through the address guard.
	Client *http.Client
	// PublicURL is where people reach the product, with no trailing slash.
	PublicURL string
}

type webhook struct {
	URL string
	Key []byte
}

// Set sends a trial message to the address, stores it as the person's webhook if
// that is accepted, and returns the signing secret, which is shown only now.
func (w *Webhooks) Set(ctx context.Context, person db.Person, address string) (secret string, err error) {
	target, ok := web.Parse(strings.TrimSpace(address))
	if !ok {
		return "", fault.New(fault.Invalid, "A webhook's address starts with https://.")
	}
	hook := webhook{URL: target.String(), Key: make([]byte, 32)}
	_, _ = rand.Read(hook.Key)
	if err := w.post(ctx, hook, rand.Text(), "OpenBot will write here when something waits for you."); err != nil {
		return "", fault.New(fault.Invalid, "The trial message was not accepted: %v.", err)
	}
	private, err := json.Marshal(hook)
	if err != nil {
		return "", err
	}
	err = w.change(ctx, person, "webhook_set", "Set an inbox webhook at "+target.Host, func(q *db.Queries) error {
		sealed := w.Approvals.vault.Seal(private, "webhook "+person.ID)
		return q.WebhookSet(ctx, db.WebhookSetParams{PersonID: person.ID, Host: target.Host, Sealed: sealed})
	})
	return "whsec_" + base64.StdEncoding.EncodeToString(hook.Key), err
}

// Host returns the host of the person's webhook, or "" if there is none.
func (w *Webhooks) Host(ctx context.Context, person db.Person) (string, error) {
	return w.Approvals.store.WebhookHost(ctx, person.ID)
}

// Remove forgets the person's webhook.
func (w *Webhooks) Remove(ctx context.Context, person db.Person) error {
	return w.change(ctx, person, "webhook_removed", "Removed the inbox webhook", func(q *db.Queries) error {
		return q.WebhookDelete(ctx, person.ID)
	})
}

func (w *Webhooks) change(
	ctx context.Context, person db.Person, change, says string, write func(*db.Queries) error,
) error {
	entry := audit.Entry{
		Type: audit.ConfigurationChanged, Actor: person.ID, TargetType: "person", TargetID: person.ID,
		Payload: audit.Payload{Change: change, Says: says},
	}
	return w.Approvals.audit.Change(ctx, entry, write)
}

// Run announces each new approval once, until ctx ends.
func (w *Webhooks) Run(ctx context.Context) error {
	wake, cancel := w.Approvals.store.Subscribe(Topic)
	defer cancel()
	var sending sync.WaitGroup
	defer sending.Wait()
	for {
		news, err := w.Approvals.store.ApprovalAnnounce(ctx)
		if err != nil && ctx.Err() == nil {
			slog.Warn("could not look for approvals to announce", "error", err)
		}
		for _, item := range news {
			sending.Go(func() {
				if err := w.announce(ctx, item); err != nil && ctx.Err() == nil {
					slog.Warn("an inbox webhook failed", "person", item.PersonID, "error", err)
				}
			})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-wake:
		}
	}
}

func (w *Webhooks) announce(ctx context.Context, item db.ApprovalAnnounceRow) error {
	private, err := w.Approvals.vault.Open(item.Sealed, "webhook "+item.PersonID)
	if err != nil {
		return err
	}
	var hook webhook
	if err := json.Unmarshal(private, &hook); err != nil {
		return err
	}
	for _, delay := range []time.Duration{0, 5 * time.Second, time.Minute} {
		if err := wait.For(ctx, delay); err != nil {
			return err
		}
		if err = w.post(ctx, hook, item.ID, "A coworker is waiting for you."); err == nil {
			break
		}
	}
	return err
}

func (w *Webhooks) post(ctx context.Context, hook webhook, id, sentence string) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	body, err := json.Marshal(chatMessage(hook.URL, sentence, w.PublicURL+"/inbox"))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, hook.Key)
	fmt.Fprintf(mac, "%s.%s.%s", id, now, body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", now)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	response, err := w.Client.Do(request)
	if err != nil {
		return web.Cause(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}

// chatMessage is what Slack reads as text, and a Teams workflow as an Adaptive Card.
func chatMessage(address, sentence, link string) map[string]any {
	message := map[string]any{"text": sentence + " " + link}
	if strings.HasPrefix(address, "https://hooks.slack.com/") {
		return message // Slack has its own meaning for attachments
	}
	message["type"] = "message"
	message["attachments"] = []any{map[string]any{
		"contentType": "application/vnd.microsoft.card.adaptive",
		"content": map[string]any{
			"type": "AdaptiveCard", "version": "1.2",
			"body":    []any{map[string]any{"type": "TextBlock", "text": sentence, "wrap": true}},
			"actions": []any{map[string]any{"type": "Action.OpenUrl", "title": "Open the inbox", "url": link}},
		},
	}}
	return message
}
