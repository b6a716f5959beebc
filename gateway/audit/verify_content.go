package audit

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"
)

// removals is what a bundle's header says was removed by retention or erasure.
// Each claim is the leaf of a notice, and stays unproven until that row is met in the log.
type removals struct {
	contentBelow, picturesBelow int64
	erased                      map[string]int64
	unproven                    map[tlog.Hash]int64
}

// subject is whom and what a leaf is about.
type subject struct {
	ID          int64
	EventType   string
	ActorUserID string
	TargetID    string
}

func (r *removals) claim(event []byte) bool {
	var notice subject
	if json.Unmarshal(event, &notice) != nil {
		return false
	}
	below, _ := strconv.ParseInt(notice.TargetID, 10, 64)
	switch Type(notice.EventType) {
	case ContentExpired:
		r.contentBelow = max(r.contentBelow, below)
	case PicturesExpired:
		r.picturesBelow = max(r.picturesBelow, below)
	case PersonErased:
		r.erased[notice.TargetID] = max(r.erased[notice.TargetID], notice.ID)
	default:
		return false
	}
	r.unproven[tlog.RecordHash(event)] = notice.ID
	return true
}

// accountFor reports whether a row's content or picture may be missing, given the id below which those have expired.
func (r *removals) accountFor(id, expiredBelow int64, event []byte) bool {
	var row subject
	return id < expiredBelow ||
		json.Unmarshal(event, &row) == nil && id < max(r.erased[row.ActorUserID], r.erased[row.TargetID])
}

// Quotes within a leaf's strings are escaped, so these can match only a key.
var (
	contentHashKey = []byte(`,"contentHash":"`)
	pictureType    = []byte(`,"eventType":"` + PictureTaken + `"`)
	rejectedType   = []byte(`,"eventType":"` + RowRejected + `"`)
)

// checkContent compares the erasable part of a row, whose leaf is proven, with the hash in that leaf.
func (v *verifier) checkContent(id int64, event, content []byte) {
	salt, content, _ := bytes.Cut(content, tab)
	payload, picture, _ := bytes.Cut(content, tab)
	_, want, hasContent := bytes.Cut(event, contentHashKey)
	salt, err := hex.AppendDecode(nil, salt)
	intact := err == nil && len(salt) == saltSize &&
		bytes.HasPrefix(want, hex.AppendEncode(nil, contentHash(salt, payload)))
	switch {
	case len(payload) > 0 && !intact:
		v.found(Changed, id, "has content that is not what was sealed")
	case len(payload) == 0 && hasContent && v.accountFor(id, v.contentBelow, event):
		v.report.Erased++
	case len(payload) == 0 && hasContent:
		v.found(Removed, id, "has lost its content, with no retention or erasure to account for it")
	}
	if len(picture) > 0 {
		v.report.Pictures++
		jpeg, err := base64.StdEncoding.AppendDecode(nil, picture)
		if err != nil || !bytes.Equal(payload, encodePayload(new(picturePayload(jpeg)))) {
			v.found(Changed, id, "has a picture that is not what was sealed")
		}
	} else if v.pictures && bytes.Contains(event, pictureType) && !v.accountFor(id, v.picturesBelow, event) {
		v.found(Removed, id, "has lost its picture, with no retention or erasure to account for it")
	}
	var notice subject
	if bytes.Contains(event, rejectedType) && json.Unmarshal(event, &notice) == nil {
		rejected, _ := strconv.ParseInt(notice.TargetID, 10, 64)
		v.suspect(Removed, rejected, "was refused by the sealer, and is no longer in the database")
	}
}
