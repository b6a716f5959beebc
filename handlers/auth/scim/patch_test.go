package scim

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/gateway/base/fault"
)

func TestAnyPatchGivesAUserOrAFault(t *testing.T) {
	operation := rapid.Custom(func(t *rapid.T) (o Operation) {
		o.Op = rapid.SampledFrom([]string{"Add", "replace", "remove"}).Draw(t, "op")
		o.Path = rapid.StringMatching(`(urn:a:User:?)?(emails|NAME|active|userName)?(\[type eq "(work|<nil>)"\])?(\.value)?`).Draw(t, "path")
		value := rapid.SampledFrom([]string{`null`, `"a@b.test"`, `false`, `[1, null, {}]`, `{"value": {}}`, `{"emails": 1}`}).Draw(t, "value")
		require.NoError(t, json.Unmarshal([]byte(value), &o.Value))
		return o
	})
	rapid.Check(t, func(t *rapid.T) {
		user := resourceOf(db.Person{Email: "a@example.test"}, nil)
		err := user.patch(rapid.SliceOfN(operation, 1, 4).Draw(t, "operations"))
		if err == nil {
			_, err = user.settle()
		}
		if err != nil {
			require.Equal(t, fault.Invalid, fault.CodeOf(err))
		} else {
			require.IsType(t, true, user["active"])
		}
	})
}

func TestAFilterFindsTheValueThatItQuotes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`(["\\ aé]| eq ){1,6}`).Draw(t, "value")
		quoted, _ := json.Marshal(value)
		which, err := parseFilter("externalId EQ " + string(quoted))
		require.NoError(t, err)
		require.Equal(t, value, which.ExternalID)
	})
}
