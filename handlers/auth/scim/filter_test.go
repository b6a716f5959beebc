package scim

import (
	"encoding/json"
	"testing"

	"github.com/elimity-com/scim/filter"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAFilterFindsExactlyTheValueThatItNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`(["\\ aé\[\]()<]| eq | and ){1,6}`).Draw(t, "value")
		quoted, _ := json.Marshal(value)
		written := string(quoted)
		if rapid.Bool().Draw(t, "unquoted") {
			value = rapid.StringMatching(`[0-9a-f@.+&\\-]{1,8}`).Draw(t, "word")
			written = value
		}
		name := rapid.SampledFrom([]string{
			"title", "emails", "EMAILS.value", `emails[type eq work].value`,
		}).Draw(t, "name")
		validator, err := filter.NewValidator(standardFilter(name+" EQ "+written+` and active eq "True"`), userSchema)
		require.NoError(t, err)
		unescape(validator.GetFilter())
		user := func(value string) attributes {
			emails := []any{map[string]any{"type": "work", "value": value}}
			return attributes{"active": true, "title": value, "emails": emails}
		}
		require.True(t, passes(validator, user(value)))
		require.False(t, passes(validator, user(value+"x")))
	})
}
