package policy

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/db/dbtest"
	"openbot/gateway/audit"
)

var rewrite = flag.Bool("rewrite", false, "write the table of fields into docs/rules.md")

func TestTheManualHasTheTableOfFields(t *testing.T) {
	const manual, heading = "../../docs/rules.md", "| Field | Type | Meaning |\n"
	table := heading + "|---|---|---|\n"
	for _, field := range Fields {
		values := ""
		if len(field.Values) > 5 {
			values = " See below."
		} else if field.Values != nil {
			values = " One of `" + strings.Join(field.Values, "`, `") + "`."
		}
		table += fmt.Sprintf("| `%s` | %s | %s%s |\n", field.Name, field.Type, field.Meaning, values)
	}
	page, err := os.ReadFile(manual)
	require.NoError(t, err)
	found := regexp.MustCompile(regexp.QuoteMeta(heading) + `(\|.*\n)*`).FindString(string(page))
	require.NotEmpty(t, found)
	if *rewrite {
		require.NoError(t, os.WriteFile(manual, []byte(strings.Replace(string(page), found, table, 1)), 0o600))
		return
	}
	assert.Equal(t, table, found, "run make generate")
}

// A field whose member the audit log drops or redacts would replay as empty, unless its declaration says so.
func TestEveryFieldComesBackFromItsAuditRow(t *testing.T) {
	k := open(t, dbtest.New(t), Config{})
	for _, field := range Fields {
		facts := &Facts{}
		assert.Equal(t, celTypes[field.Type].TypeName(), field.value(facts).Type().TypeName(), field.Name)
		if field.derived() {
			continue
		}
		require.NoError(t, json.Unmarshal([]byte(samples[field.Type]), field.get(facts)), field.Name)
		entry := audit.Entry{Type: audit.ActionAllowed, Payload: audit.Payload{Facts: []Facts{facts.Recorded()}}}
		row, err := k.audit.Get(t.Context(), record(t, k, entry))
		require.NoError(t, err)
		var was recorded
		require.NoError(t, json.Unmarshal(row.Payload, &was), field.Name)
		if field.redaction != nil && field.redaction.withhold != nil {
			assert.NotEmpty(t, field.redaction.caveat, field.Name)
			assert.Equal(t, Facts{}, was.Facts[0], field.Name)
			continue
		}
		assert.Equal(t, field.get(facts), field.get(&was.Facts[0]), field.Name)
	}
}
