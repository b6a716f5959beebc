// Package notify tells people, in the one way that each has chosen, that something waits for them or that a turn
// has finished. A notice names the coworker and links to the page; a chat app shows an approval itself. Notices
// wait in the database until they are delivered, so quiet hours, failures and restarts only delay them.
package notify

import (
	"context"
	"crypto/ecdh"
	"net/http"
	"slices"
	"time"

	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

// Push is the name of the way that needs no set-up by an administrator.
const Push = "push"

// choicesTopic is published when somebody changes how they are told.
const choicesTopic = "notification choices"

// Notice is what a person is told.
type Notice struct {
	// ID is the same each time that this notice is tried.
	ID    string `json:"tag"`
	Title string `json:"title"`
	Body  string `json:"body"`
	Link  string `json:"link"`
	// IsApproval says that ID is an approval's.
	IsApproval bool `json:"-"`
	// Lasts is how long it is worth delivering.
	Lasts time.Duration `json:"-"`
}

// Way is a way to tell people besides push, such as a chat app.
type Way struct{ Name, Title string }

// Apps are the chat apps and mail.
type Apps struct {
	// Linked lists those in which a person has linked an account.
	Linked func(ctx context.Context, person string) ([]Way, error)
	// Send delivers a notice to the person's account in one of them, once for its ID.
	Send func(ctx context.Context, person, way string, notice Notice) error
	// Carry reports whether one of them already shows the person what happens in a turn.
	Carry func(ctx context.Context, turn string) (bool, error)
}

// Config is what the service needs.
type Config struct {
	Store *db.Store
	Audit *audit.Log
	Vault *vault.Vault
	// Client must dial through the address guard.
	Client *http.Client
	// PublicURL is where people reach the product, with no trailing slash.
	PublicURL string
	// Secret has 32 bytes and never changes, since browsers bind their subscriptions to the key made from it.
	Secret []byte
	// Apps may be nil.
	Apps *Apps
	Now  func() time.Time
}

// Service keeps people's choices and devices, and delivers notices while Run runs.
type Service struct {
	config Config
	store  *db.Store
	key    *ecdh.PrivateKey
}

// New returns the service.
func New(config Config) (*Service, error) {
	key, err := ecdh.P256().NewPrivateKey(config.Secret)
	return &Service{config: config, store: config.Store, key: key}, err
}

// Ways lists the ways in which a person can be told.
func (s *Service) Ways(ctx context.Context, person string) ([]Way, error) {
	ways := []Way{{Name: Push, Title: "On my devices"}}
	if s.config.Apps == nil {
		return ways, nil
	}
	linked, err := s.config.Apps.Linked(ctx, person)
	return append(ways, linked...), err
}

func has(ways []Way, name string) bool {
	return slices.ContainsFunc(ways, func(way Way) bool { return way.Name == name })
}

// Choice returns how a person is told. Its Way is empty if they are not.
func (s *Service) Choice(ctx context.Context, person string) (db.NotificationChoice, error) {
	choice, err := s.store.NotificationChoiceGet(ctx, person)
	if db.Missing(err) {
		return db.NotificationChoice{PersonID: person, OfTurns: true}, nil
	}
	return choice, err
}

// Choose replaces a person's choice.
func (s *Service) Choose(ctx context.Context, choice db.NotificationChoice) error {
	ways, err := s.Ways(ctx, choice.PersonID)
	if err != nil {
		return err
	}
	if choice.Way != "" && !has(ways, choice.Way) {
		return fault.Field("way", "Link your account in that app first.")
	}
	if err := checkQuietHours(choice); err != nil {
		return err
	}
	defer s.store.Publish(choicesTopic)
	return s.store.Tx(ctx, func(q *db.Queries) error {
		if err := q.NotificationChoiceSet(ctx, db.NotificationChoiceSetParams(choice)); err != nil {
			return err
		}
		return q.NotificationsRetime(ctx, choice.PersonID)
	})
}
