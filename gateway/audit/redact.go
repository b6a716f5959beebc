package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"openbot/db"
)

const (
	maxKey     = 300       // bytes in a permanent field
	maxText    = 16 << 10  // bytes in a rule, or in one string of a payload
	maxPayload = 256 << 10 // bytes in a payload
)

// redacted holds the keys whose values are never kept, in lower case and without separators.
var redacted = map[string]bool{
	"token": true, "tokens": true, "secret": true, "secrets": true, "credential": true, "credentials": true,
	"password": true, "authorization": true, "content": true, "prompt": true, "result": true,
	"apikey": true, "accesstoken": true, "refreshtoken": true, "idtoken": true, "clientsecret": true,
	"encryptedvalue": true, "documentcontent": true, "toolarguments": true, "toolresult": true,
}

func isRedacted(name []byte) bool {
	folded := make([]byte, 0, 32)
	for _, c := range name {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != '_' && c != '-' {
			folded = append(folded, c)
		}
	}
	return redacted[string(folded)]
}

// clip makes text storable, and cuts it to about limit bytes.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// indexable makes text fit for an index. What had to be altered gets a hash, so distinct texts stay distinct.
func indexable(text string) string {
	if len(text) <= maxKey && utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text
	}
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s#%x", clip(text, maxKey/4), hash[:12])
}

// encodePayload returns redacted JSON of bounded size that PostgreSQL accepts, whatever the payload holds.
func encodePayload(payload *Payload) []byte {
	if encoded, err := db.JSON(payload); err == nil && isClean(encoded) {
		return encoded
	}
	plain := plainValue(payload)
	for limit := maxText; limit >= 16; limit /= 4 {
		if encoded, err := db.JSON(scrub(plain, "", limit, 0)); err == nil && len(encoded) <= maxPayload {
			return encoded
		}
	}
	encoded, _ := db.JSON(map[string]any{"says": clip(payload.Says, maxText), "cut": true})
	return encoded
}

// isClean spares most payloads a second encoding. It may wrongly say no, never yes.
func isClean(encoded []byte) bool {
	if len(encoded) > maxText || !utf8.Valid(encoded) || bytes.Contains(encoded, []byte(`\u`)) {
		return false
	}
	for before := range bytes.SplitSeq(encoded, []byte(`":`)) {
		if isRedacted(before[bytes.LastIndexByte(before, '"')+1:]) {
			return false
		}
	}
	return true
}

// plainValue turns any value into maps, lists and scalars.
func plainValue(value any) (plain any) {
	encoded, err := json.Marshal(value)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if err != nil || decoder.Decode(&plain) != nil {
		return "[UNREADABLE]"
	}
	return plain
}

// scrub copies the value found under parent, redacting keys and cutting strings and lists to limit.
func scrub(value any, parent string, limit, depth int) any {
	if depth > 32 {
		return "[TOO DEEP]"
	}
	switch value := value.(type) {
	case string:
		return clip(value, limit)
	case []any:
		list := make([]any, min(len(value), limit))
		for i := range list {
			list[i] = scrub(value[i], parent, limit, depth+1)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, member := range value {
			// The fact run.tokens is a count, which a replay of the policy needs.
			_, number := member.(json.Number)
			if isCount := number && parent == "run" && name == "tokens"; !isCount && isRedacted([]byte(name)) {
				member = "[REDACTED]"
			}
			object[indexable(name)] = scrub(member, name, limit, depth+1)
		}
		return object
	}
	return value
}
