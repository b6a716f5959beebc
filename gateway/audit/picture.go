package audit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"openbot/db"
	"openbot/gateway/base/fault"
)

const maxPicture = 4 << 20

// AttachPicture stores a picture of the page in the background. of.Decision is the decision that it follows, and
// of.Actor its owner. Coworker, Thread and Turn should be set too.
func (l *Log) AttachPicture(of Entry, jpeg []byte) {
	// Pictures are large and dispensable, so they are the first to go when the database falls behind.
	if len(jpeg) == 0 || len(jpeg) > maxPicture || len(l.notes) >= maxBatch {
		return
	}
	of.Type = PictureTaken
	of.Once = ""
	of.Tallies = nil
	of.Payload = picturePayload(jpeg)
	r := l.newRow(of)
	r.picture = jpeg
	l.enqueue(r)
}

func picturePayload(jpeg []byte) Payload {
	hash := sha256.Sum256(jpeg)
	return Payload{SHA256: hex.EncodeToString(hash[:])}
}

// Picture returns the JPEG of a picture's row to its own person, or to an administrator once that look is recorded.
func (l *Log) Picture(ctx context.Context, viewer db.Person, id int64) ([]byte, error) {
	missing := fault.New(fault.NotFound, "There is no such picture. It may have expired.")
	e, err := l.store.AuditGet(ctx, id)
	if err != nil && !db.Missing(err) {
		return nil, err
	}
	mayView := e.ActorID == viewer.ID || viewer.Role == "admin"
	if e.EventType != PictureTaken || !mayView {
		return nil, missing
	}
	jpeg, err := l.store.AuditPictureGet(ctx, id)
	if db.Missing(err) {
		return nil, missing
	} else if err != nil || e.ActorID == viewer.ID {
		return jpeg, err
	}
	_, err = l.Record(ctx, Entry{
		Type: PictureViewed, Actor: viewer.ID, Coworker: e.CoworkerID, TargetType: "person", TargetID: e.ActorID,
		Payload: Payload{
			Says: "Looked at a picture of another person's page", Picture: strconv.FormatInt(id, 10), Turn: e.TurnID,
		},
	})
	if err != nil {
		return nil, err
	}
	return jpeg, nil
}
