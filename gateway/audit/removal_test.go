package audit

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/base/fault"
)

// pictured records a click with a picture, and returns both ids.
func pictured(t *testing.T, l *Log, actor string) (decision, picture int64) {
	e := click("Clicked for " + actor)
	e.Actor = actor
	decision = record(t, l, e)
	l.AttachPicture(Entry{Actor: actor, Coworker: e.Coworker, Decision: decision}, []byte("jpeg of "+actor))
	require.NoError(t, l.Flush(t.Context()))
	return decision, get(t, l, decision).Followed(PictureTaken).ID
}

func TestRetentionRemovesContentAndKeepsTheProof(t *testing.T) {
	l := open(t, dbtest.New(t), Config{RetentionDays: 90})
	ancient, _ := pictured(t, daysAgo(t, l, 91), "ada")
	old, _ := pictured(t, daysAgo(t, l, 31), "ada")
	_, fresh := pictured(t, daysAgo(t, l, 29), "ada")
	require.NoError(t, l.Seal(t.Context()))
	earlier := checkpoint(t, l)

	require.NoError(t, l.sweep(t.Context()))
	assert.True(t, get(t, l, ancient).Erased())
	assert.Equal(t, "Computer click on shop.example", get(t, l, ancient).Says())
	assert.False(t, get(t, l, old).Erased())
	assert.Equal(t, fresh, scalar(t, l, "SELECT min(event_id) FROM audit_pictures"))
	assert.Equal(t, Report{Rows: 8, Erased: 2, Pictures: 1, Checkpoint: checkpoint(t, l)}, verify(t, l, earlier))
}

func TestOneReplicaSweepsEachHour(t *testing.T) {
	l := newLog(t)
	hour := l.now()
	for range 2 {
		pictured(t, daysAgo(t, l, 400), "ada")
		replica := open(t, l.store, Config{})
		replica.now = func() time.Time { return hour }
		require.NoError(t, replica.sweep(t.Context()))
	}
	assert.Len(t, list(t, l, Filter{Types: []string{string(PicturesExpired)}}), 1)
	assert.EqualValues(t, 1, scalar(t, l, "SELECT count(*) FROM audit_pictures"))
	assert.Zero(t, verify(t, l, "").Erased, "content is kept for ever by default")
}

func TestErase(t *testing.T) {
	l := newLog(t)
	hers, _ := pictured(t, l, "ada")
	his, _ := pictured(t, l, "bob")
	about := record(t, l, Entry{
		Type: "person.role_changed", Actor: "bob", TargetType: "person",
		TargetID: "ada", Payload: Payload{Email: "ada@example.com"},
	})
	require.Error(t, l.Erase(t.Context(), "", "bob"))
	require.NoError(t, l.Erase(t.Context(), "ada", "bob"))
	later := sealed(t, l, 1)[0]

	for id, erased := range map[int64]bool{hers: true, about: true, his: false, later: false} {
		assert.Equal(t, erased, get(t, l, id).Erased())
	}
	assert.NotContains(t, bundleOf(t, l, true), "ada@example.com")
	assert.Equal(t, Report{Rows: 7, Erased: 3, Pictures: 1, Checkpoint: checkpoint(t, l)}, verify(t, l, ""))

	asOwner(t, l, "DELETE FROM audit_contents WHERE event_id = %d", later)
	assert.Equal(t, []Finding{{Removed, later, ""}}, verdicts(verify(t, l, "")), "an erasure excuses only earlier rows")
}

func TestPicturesAreProven(t *testing.T) {
	l := newLog(t)
	_, changed := pictured(t, l, "ada")
	_, removed := pictured(t, l, "ada")
	require.NoError(t, l.Seal(t.Context()))
	without, err := VerifyBundle(strings.NewReader(bundleOf(t, l, false)), l.keys.public, "")
	require.NoError(t, err)
	assert.Equal(t, Report{Rows: 4, Checkpoint: checkpoint(t, l)}, without)

	asOwner(t, l, "UPDATE audit_pictures SET jpeg = 'other'; DELETE FROM audit_pictures WHERE event_id = %d", removed)
	assert.Equal(t, []Finding{{Changed, changed, ""}, {Removed, removed, ""}}, verdicts(verify(t, l, "")))
}

func TestPicturesAreThePersonsOwn(t *testing.T) {
	l := newLog(t)
	_, picture := pictured(t, l, "ada")
	looks := func() []Event { return list(t, l, Filter{Types: []string{string(PictureViewed)}}) }

	for _, role := range []string{"user", "auditor"} {
		_, err := l.Picture(t.Context(), db.Person{ID: "bob", Role: role}, picture)
		assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	}
	jpeg, err := l.Picture(t.Context(), db.Person{ID: "ada", Role: "user"}, picture)
	require.NoError(t, err)
	assert.Equal(t, "jpeg of ada", string(jpeg))
	assert.Empty(t, looks())

	admin := db.Person{ID: "root", Role: "admin"}
	_, err = l.Picture(t.Context(), admin, picture)
	require.NoError(t, err)
	require.Len(t, looks(), 1)
	assert.Equal(t, []string{"root", "ada"}, []string{looks()[0].ActorID, looks()[0].TargetID})

	exec(t, l, "ALTER TABLE audit_events ADD CHECK (false) NOT VALID")
	jpeg, err = l.Picture(t.Context(), admin, picture)
	assert.Error(t, err, "a look that cannot be recorded is refused")
	assert.Nil(t, jpeg)
}
