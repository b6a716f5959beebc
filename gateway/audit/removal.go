package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"openbot/db"
	"openbot/gateway/base/fault"
)

const defaultPictureDays = 30

// Erase removes the content and pictures of every row so far that the person made or was the target of.
// The permanent parts stay, and so does the proof. by is the person who asked for it, if any.
func (l *Log) Erase(ctx context.Context, person, by string) error {
	if person == "" {
		return fault.New(fault.Invalid, "Name the person whose content is to be erased.")
	}
	if err := l.Flush(ctx); err != nil {
		return err
	}
	id, err := l.recordRemoval(ctx, Entry{Type: PersonErased, Actor: by, TargetType: "person", TargetID: person})
	if err != nil {
		return err
	}
	return l.store.Tx(ctx, func(q *db.Queries) error {
		if err := q.AuditErasureDeclare(ctx, indexable(person)); err != nil {
			return err
		}
		return q.AuditErase(ctx, db.AuditEraseParams{Person: indexable(person), Before: id})
	})
}

// recordRemoval seals the notice of a removal before anything is removed, so that verification can
// always account for it.
func (l *Log) recordRemoval(ctx context.Context, notice Entry) (int64, error) {
	id, err := l.Record(ctx, notice)
	if err != nil {
		return 0, err
	}
	return id, l.Seal(ctx)
}

func (l *Log) sweep(ctx context.Context) error {
	days := l.config.RetentionDays
	pictureDays := cmp.Or(l.config.PictureDays, defaultPictureDays)
	if days == 0 {
		return l.expire(ctx, PicturesExpired, pictureDays)
	}
	// A picture cannot outlive the content that holds its hash.
	if err := l.expire(ctx, PicturesExpired, min(days, pictureDays)); err != nil {
		return err
	}
	return l.expire(ctx, ContentExpired, days)
}

// expire removes pictures or content older than days. The replica that records this hour's notice does the work.
func (l *Log) expire(ctx context.Context, notice Type, days int) error {
	window := int32(min(days, 365_000))
	expired, err := l.store.AuditRetentionDeclare(ctx, window)
	what := "content"
	found := expired.Contents
	remove := (*db.Queries).AuditContentsExpire
	if notice == PicturesExpired {
		what = "pictures"
		found = expired.Pictures
		remove = (*db.Queries).AuditPicturesExpire
	}
	if err != nil || !found {
		return err
	}
	_, err = l.recordRemoval(ctx, Entry{
		Type: notice, TargetType: "ids_below", TargetID: strconv.FormatInt(expired.Cutoff, 10),
		Once:    string(notice) + " " + l.now().UTC().Truncate(time.Hour).Format(time.RFC3339),
		Payload: Payload{Says: fmt.Sprintf("Removed %s older than %d days", what, days), Days: days},
	})
	if errors.Is(err, ErrRepeated) {
		return nil
	}
	for removed := int64(1); removed > 0 && err == nil; {
		err = l.store.Tx(ctx, func(q *db.Queries) (err error) {
			if _, err = q.AuditRetentionDeclare(ctx, window); err == nil {
				removed, err = remove(q, ctx, expired.Cutoff)
			}
			return err
		})
	}
	return err
}
