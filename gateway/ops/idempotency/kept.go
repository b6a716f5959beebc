package idempotency

import (
	"context"
	"crypto/rand"

	"openbot/db"
)

// Keep holds the page that answers a person's form for a minute, sealed, so that any replica can show it.
func (k *Keys) Keep(ctx context.Context, person string, page []byte) (id string, err error) {
	id = rand.Text()
	return id, k.store.IdempotencyKeep(ctx, db.IdempotencyKeepParams{
		ID: id, PersonID: person,
		Request: k.vault.Seal([]byte(id), requestPurpose+id), Answer: k.vault.Seal(page, answerPurpose+id),
	})
}

// Take returns and deletes what Keep holds for a person. It is nil if there is nothing.
func (k *Keys) Take(ctx context.Context, person, id string) ([]byte, error) {
	if len(id) != len(rand.Text()) {
		return nil, nil
	}
	sealed, err := k.store.IdempotencyTake(ctx, db.IdempotencyTakeParams{ID: id, PersonID: person})
	if db.Missing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return k.vault.Open(sealed, answerPurpose+id)
}
