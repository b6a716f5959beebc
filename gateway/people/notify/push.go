package notify

import (
	"context"
	"crypto/ecdh"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
)

const (
	maxDevices  = 20
	pushTimeout = 15 * time.Second
	// Some push services take less than the 4,096 bytes to which a message is otherwise padded.
	recordSize = 2048
)

var (
	errGone     = errors.New("the browser has ended this subscription")
	errNoDevice = fault.New(fault.NotFound, "No device of yours takes notifications. Add this one first.")
)

// PublicKey is the applicationServerKey with which a browser subscribes.
func (s *Service) PublicKey() string {
	return base64.RawURLEncoding.EncodeToString(s.key.PublicKey().Bytes())
}

// Devices lists a person's devices.
func (s *Service) Devices(ctx context.Context, person string) ([]db.PushDevice, error) {
	return s.store.PushDeviceList(ctx, person)
}

// AddDevice sends a trial notice to a browser's PushSubscription, which is given as JSON, and stores it if the push
// service accepts that. A person who had chosen no way is told by push from then on.
func (s *Service) AddDevice(ctx context.Context, person, name, encoded string) error {
	subscription, host, err := parseSubscription(encoded)
	if err != nil {
		return err
	}
	id := fmt.Sprintf("%.16x", sha256.Sum256([]byte(subscription.Endpoint)))
	devices, err := s.Devices(ctx, person)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(devices, func(device db.PushDevice) bool { return device.ID == id })
	if len(others) >= maxDevices {
		return fault.New(fault.Conflict, "You have %d devices, which is the limit. Remove one first.", maxDevices)
	}
	trial := Notice{
		ID: id, Title: "Notifications are on", Body: "You will be told here when a coworker needs you.",
		Link: s.config.PublicURL + "/inbox", Lasts: time.Minute,
	}
	if _, err := s.post(ctx, subscription, trial); err != nil {
		return fault.New(fault.Unavailable, "The trial notification was not accepted: %s. "+
			"The server must be able to reach %s.", strings.TrimSuffix(err.Error(), "."), host)
	}
	device := db.PushDevicePutParams{
		ID: id, PersonID: person, Name: db.Text(name, 80),
		Sealed: s.config.Vault.Seal([]byte(encoded), "push device "+id),
	}
	defer s.store.Publish(choicesTopic)
	entry := auditEntry(person, "push_device_added", "Added a device for notifications, at "+host)
	return s.config.Audit.Change(ctx, entry, func(q *db.Queries) error {
		if err := q.PushDevicePut(ctx, device); err != nil {
			return err
		}
		return q.NotificationChoiceSuggest(ctx, db.NotificationChoiceSuggestParams{PersonID: person, Way: Push})
	})
}

func parseSubscription(encoded string) (subscription webpush.Subscription, host string, err error) {
	invalid := fault.New(fault.Invalid, "That is not a browser's push subscription. Reload the page and try again.")
	if len(encoded) > 4096 || json.Unmarshal([]byte(encoded), &subscription) != nil {
		return subscription, "", invalid
	}
	address, ok := web.Parse(subscription.Endpoint)
	point, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(subscription.Keys.P256dh, "="))
	if _, err := ecdh.P256().NewPublicKey(point); err != nil || !ok || address.Scheme != "https" {
		return subscription, "", invalid
	}
	return subscription, address.Host, nil
}

// RemoveDevice forgets one of a person's devices.
func (s *Service) RemoveDevice(ctx context.Context, person, id string) error {
	entry := auditEntry(person, "push_device_removed", "Removed a device for notifications")
	return s.config.Audit.Change(ctx, entry, func(q *db.Queries) error {
		removed, err := q.PushDeviceDelete(ctx, db.PushDeviceDeleteParams{ID: id, PersonID: person})
		if err == nil && removed == 0 {
			return fault.New(fault.NotFound, "There is no such device.")
		}
		return err
	})
}

func auditEntry(person, change, says string) audit.Entry {
	return audit.Entry{
		Type: audit.ConfigurationChanged, Actor: person, TargetType: "person", TargetID: person,
		Payload: audit.Payload{Change: change, Says: says},
	}
}

// push sends a notice to those of a person's devices that it has not reached, and adds them to reached.
// wait is the longest Retry-After.
func (s *Service) push(
	ctx context.Context, person string, notice Notice, reached *[]string,
) (wait time.Duration, err error) {
	devices, err := s.Devices(ctx, person)
	if err != nil {
		return 0, err
	}
	devices = slices.DeleteFunc(devices, func(d db.PushDevice) bool { return slices.Contains(*reached, d.ID) })
	waits := make([]time.Duration, len(devices))
	failures := make([]error, len(devices))
	var sending sync.WaitGroup
	for i, device := range devices {
		sending.Go(func() { waits[i], failures[i] = s.pushTo(ctx, device, notice) })
	}
	sending.Wait()
	for i, device := range devices {
		switch {
		case failures[i] == nil:
			*reached = append(*reached, device.ID)
		case !errors.Is(failures[i], errGone):
			wait = max(wait, waits[i])
			err = fault.New(fault.Unavailable, "%s was not reached: %v.", device.Name, failures[i])
		}
	}
	if err == nil && len(*reached) == 0 {
		err = errNoDevice
	}
	return wait, err
}

func (s *Service) pushTo(ctx context.Context, device db.PushDevice, notice Notice) (wait time.Duration, err error) {
	encoded, err := s.config.Vault.Open(device.Sealed, "push device "+device.ID)
	if err != nil {
		return 0, err
	}
	subscription, _, err := parseSubscription(string(encoded))
	if err != nil {
		return 0, err
	}
	wait, err = s.post(ctx, subscription, notice)
	if errors.Is(err, errGone) {
		// If this fails, the next notice finds the device gone again.
		_, _ = s.store.PushDeviceDelete(ctx, db.PushDeviceDeleteParams{ID: device.ID, PersonID: device.PersonID})
	}
	return wait, err
}

func (s *Service) post(ctx context.Context, to webpush.Subscription, notice Notice) (wait time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	message, err := json.Marshal(notice)
	if err != nil {
		return 0, err
	}
	// Push services want a contact that is an https address or a mailbox.
	contact := s.config.PublicURL
	if !strings.HasPrefix(contact, "https:") {
		contact = "openbot@example.com"
	}
	response, err := webpush.SendNotificationWithContext(ctx, message, &to, &webpush.Options{
		HTTPClient: s.config.Client,
		RecordSize: recordSize,
		Subscriber: contact,
		// A second attempt replaces the first while the push service still holds that.
		Topic:           fmt.Sprintf("%.16x", sha256.Sum256([]byte(notice.ID))),
		TTL:             int(max(notice.Lasts, time.Minute).Seconds()),
		Urgency:         webpush.UrgencyHigh,
		VAPIDPublicKey:  s.PublicKey(),
		VAPIDPrivateKey: base64.RawURLEncoding.EncodeToString(s.key.Bytes()),
	})
	if err != nil {
		return 0, web.Cause(err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status/100 == 2:
		return 0, nil
	case status == http.StatusNotFound || status == http.StatusGone:
		return 0, errGone
	}
	wait = web.RetryAfter(response.Header.Get("Retry-After"))
	return wait, fmt.Errorf("its push service answered %s", response.Status)
}
