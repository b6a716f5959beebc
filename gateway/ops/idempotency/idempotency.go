// Package idempotency keeps the API's Idempotency-Keys and their answers in the database, so that a
// request acts at most once on any replica. A key is claimed before the request acts, and the claim
// is never taken over: if its server dies, a retry learns that the outcome is unknown.
package idempotency

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/vault"
)

// renewEvery is well within the ten seconds that the table's busy_until gives.
const renewEvery = 2 * time.Second

var (
	// ErrReused is for a key that was first sent with another request.
	ErrReused = fault.New(fault.Conflict,
		"This Idempotency-Key was used for a different request. Use a new key for each new request.")
	// ErrUnknown is for a key whose first request ended without an answer.
	ErrUnknown = errors.New("the outcome of the first request is unknown")
)

// Keys is the store of keys.
type Keys struct {
	store *db.Store
	vault *vault.Vault
	// life ends when Run does.
	life context.Context
	end  context.CancelFunc
}

// New returns the store, which seals what it keeps with the vault's key.
func New(store *db.Store, v *vault.Vault) *Keys {
	life, end := context.WithCancel(context.Background())
	return &Keys{store: store, vault: v, life: life, end: end}
}

// Run deletes expired keys until the context ends.
func (k *Keys) Run(ctx context.Context) error {
	defer k.end()
	for tick := time.Tick(10 * time.Minute); ; {
		if err := k.store.IdempotencySweep(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("expired idempotency keys could not be deleted", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}

// Detach returns a context that outlives the client's connection, and ends with the server.
func (k *Keys) Detach(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(k.life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// Request is a request that carries a key.
type Request struct {
	// Caller is whose key it is. Person, if known, is whose erasure takes it.
	Caller, Person string
	Key            string
	// Hash tells a retry from another request.
	Hash []byte
}

// Begin returns a claim if the key is new. Otherwise it returns the first request's
// answer, for which it waits until there is one or hungUp is closed.
func (k *Keys) Begin(ctx context.Context, r Request, hungUp <-chan struct{}) (*Claim, []byte, error) {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(r.Caller+"\x00"+r.Key)))
	ended, unsubscribe := k.store.Subscribe(topic(id))
	defer unsubscribe()
	params := db.IdempotencyClaimParams{ID: id, PersonID: r.Person, Request: k.vault.Seal(r.Hash, requestPurpose+id)}
	for {
		claimed, err := k.store.IdempotencyClaim(ctx, params)
		if err != nil {
			return nil, nil, err
		}
		if claimed == 1 {
			return k.hold(id), nil, nil
		}
		if answer, err := k.answer(ctx, id, r.Hash); answer != nil || err != nil {
			return nil, answer, err
		}
		select {
		case <-ended:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-hungUp:
			return nil, nil, fault.New(fault.Unavailable, "The first request with this key is still running.")
		}
	}
}

const requestPurpose, answerPurpose = "idempotent request ", "idempotent answer "

func topic(id string) string { return "idempotency " + id }

// answer returns nothing while the first request runs, or if it has just released the key.
func (k *Keys) answer(ctx context.Context, id string, hash []byte) ([]byte, error) {
	row, err := k.store.IdempotencyGet(ctx, id)
	if db.Missing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	first, err := k.vault.Open(row.Request, requestPurpose+id)
	switch {
	case err != nil:
		return nil, err
	case !bytes.Equal(first, hash):
		return nil, ErrReused
	case row.Answer != nil:
		return k.vault.Open(row.Answer, answerPurpose+id)
	case row.Busy:
		return nil, nil
	}
	return nil, ErrUnknown
}

// Claim is the right to act on a key. It must end with Finish or Release.
type Claim struct {
	keys *Keys
	id   string
	// stopRenewing returns once no renewal is under way.
	stopRenewing func()
}

func (k *Keys) hold(id string) *Claim {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for tick := time.Tick(renewEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = k.store.IdempotencyRenew(ctx, id) // Until one succeeds, a retry is told "unknown", which is safe.
			}
		}
	}()
	return &Claim{keys: k, id: id, stopRenewing: func() {
		cancel()
		<-stopped
	}}
}

// Finish keeps the answer, which is erased with the person. A nil answer leaves the outcome unknown.
func (c *Claim) Finish(person string, answer []byte) {
	params := db.IdempotencyFinishParams{ID: c.id, PersonID: person}
	if answer != nil {
		params.Answer = c.keys.vault.Seal(answer, answerPurpose+c.id)
	}
	c.end(func(ctx context.Context) error { return c.keys.store.IdempotencyFinish(ctx, params) })
}

// Release frees the key of a request that has done nothing.
func (c *Claim) Release() {
	c.end(func(ctx context.Context) error { return c.keys.store.IdempotencyRelease(ctx, c.id) })
}

// end only logs a failure, since the first caller should still get its answer. The claim then lapses.
func (c *Claim) end(write func(context.Context) error) {
	c.stopRenewing()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if err := write(ctx); err != nil {
		slog.Warn("the answer to an Idempotency-Key could not be kept", "error", err)
	}
	c.keys.store.Publish(topic(c.id))
}
