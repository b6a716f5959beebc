package audit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/base/fault"
)

func bundleOf(t testing.TB, l *Log, pictures bool) string {
	var bundle strings.Builder
	require.NoError(t, l.WriteBundle(t.Context(), &bundle, pictures))
	return bundle.String()
}

func TestTamperingByTheDatabasesOwner(t *testing.T) {
	// Each case is given fifteen rows in three seals, and returns what must be found.
	for name, tamper := range map[string]func(t *testing.T, l *Log, ids []int64) []Finding{
		"changed": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l, "UPDATE audit_events SET host = 'other.example' WHERE id = %d", ids[7])
			return []Finding{{Changed, ids[7], ""}}
		},
		"changed with its hash": func(t *testing.T, l *Log, ids []int64) []Finding {
			e := get(t, l, ids[5]).AuditEvent
			e.Verdict = "deny"
			hash := leafHash(&e)
			asOwner(t, l, `UPDATE audit_events SET verdict = 'deny' WHERE id = %d;
				UPDATE audit_seals SET leaves = overlay(leaves PLACING '\x%x' FROM 1) WHERE size = 10`, e.ID, hash[:])
			return []Finding{{Rewritten, 0, ""}, {Changed, e.ID, ""}}
		},
		"content changed": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l,
				"UPDATE audit_contents SET payload = '{\"says\":\n\t\"Nothing\"}' WHERE event_id = %d", ids[2])
			return []Finding{{Changed, ids[2], ""}}
		},
		"removed": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l, "DELETE FROM audit_events WHERE id = %d", ids[14])
			return []Finding{{Removed, ids[14], ""}}
		},
		"removed with its hash": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l, `DELETE FROM audit_events WHERE id = %d;
				UPDATE audit_seals SET leaves = substring(leaves FROM 33), event_ids = event_ids[2:] WHERE size = 10`,
				ids[5])
			return []Finding{{Removed, 0, ""}}
		},
		"a whole seal removed": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l, "DELETE FROM audit_events WHERE id BETWEEN %d AND %d; "+
				"DELETE FROM audit_seals WHERE size = 10", ids[5], ids[9])
			return []Finding{{Removed, 0, ""}}
		},
		"content removed": func(t *testing.T, l *Log, ids []int64) []Finding {
			exec(t, l, "SET LOCAL openbot.audit_erase = 'ada'; DELETE FROM audit_contents WHERE event_id = %d", ids[3])
			return []Finding{{Removed, ids[3], ""}}
		},
		"content removed under a forged notice": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l, `DELETE FROM audit_contents; INSERT INTO audit_events (id, created_at, event_type, target_id)
				VALUES (%d, now(), 'audit.person_erased', 'ada')`, ids[14]+1)
			return []Finding{{Inserted, ids[14] + 1, ""}}
		},
		"inserted": func(t *testing.T, l *Log, ids []int64) []Finding {
			exec(t, l, "INSERT INTO audit_events (id, created_at, event_type) VALUES (%d, now(), 'approval.approved')",
				ids[5]-1)
			return []Finding{{Inserted, ids[5] - 1, ""}}
		},
		"moved in time": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l, "UPDATE audit_events SET id = id - 3600000000, "+
				"created_at = created_at - interval '1 hour' WHERE id = %d", ids[8])
			return []Finding{{Moved, ids[8], ""}}
		},
		"swapped": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l,
				`UPDATE audit_events SET id = 1 WHERE id = %[1]d; UPDATE audit_events SET id = %[1]d WHERE id = %[2]d;
				UPDATE audit_events SET id = %[2]d WHERE id = 1`, ids[1], ids[12])
			return []Finding{{Moved, ids[1], ""}, {Moved, ids[12], ""}}
		},
		"moved in the log": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l, "UPDATE audit_seals SET event_ids = event_ids[5:] || event_ids[:4] WHERE size = 10")
			return []Finding{{Moved, ids[9], ""}}
		},
		"the last seal removed": func(t *testing.T, l *Log, ids []int64) []Finding {
			asOwner(t, l, "DELETE FROM audit_seals WHERE size = 15; DELETE FROM audit_events WHERE id > %d", ids[10])
			return []Finding{{Truncated, ids[10], ""}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLog(t)
			ids := sealed(t, l, 15)
			require.Empty(t, verify(t, l, "").Findings)
			want := tamper(t, l, ids)
			assert.ElementsMatch(t, want, verdicts(verify(t, l, "")))
			offline, err := VerifyBundle(strings.NewReader(bundleOf(t, l, false)), l.keys.public, "")
			require.NoError(t, err)
			assert.ElementsMatch(t, want, verdicts(offline))
		})
	}
}

func TestAnEarlierCheckpointShowsTruncation(t *testing.T) {
	l := newLog(t)
	ids := sealed(t, l, 10)
	earlier := checkpoint(t, l)
	sealed(t, l, 3)
	assert.Empty(t, verify(t, l, "\uFEFF"+strings.ReplaceAll(earlier, "\n", "\r\n")).Findings)

	asOwner(t, l, "DELETE FROM audit_seals WHERE size > 5; DELETE FROM audit_events WHERE id > %d", ids[4])
	assert.Empty(t, verify(t, l, "").Findings, "a clean cut cannot be seen from inside")
	assert.Equal(t, []Finding{{Truncated, 0, ""}}, verdicts(verify(t, l, earlier)))

	restarted := open(t, l.store, Config{})
	sealed(t, restarted, 8)
	assert.Equal(t, []Finding{{Rewritten, 0, ""}}, verdicts(verify(t, restarted, earlier)))
}

func TestALogRebuiltWithAnotherKey(t *testing.T) {
	l := open(t, newLog(t).store, Config{Secret: bytes.Repeat([]byte{8}, 32)})
	sealed(t, l, 6)
	public := open(t, l.store, Config{}).keys.public
	report, err := VerifyBundle(strings.NewReader(bundleOf(t, l, true)), public, "")
	require.NoError(t, err)
	assert.Equal(t, []Finding{{Rewritten, 0, ""}}, verdicts(report))

	_, err = VerifyBundle(strings.NewReader(bundleOf(t, l, true)), public, checkpoint(t, l))
	assert.ErrorContains(t, err, "not signed with this key")
}

func TestUnusableInput(t *testing.T) {
	l := newLog(t)
	empty := bundleOf(t, l, true)
	for _, input := range [][3]string{
		{"", l.keys.public, ""}, {"id,time\n", l.keys.public, ""}, {strings.Repeat("x", maxLine+1), l.keys.public, ""},
		{empty, "key", ""}, {empty, l.keys.public, "checkpoint"},
	} {
		_, err := VerifyBundle(strings.NewReader(input[0]), input[1], input[2])
		assert.Equal(t, fault.Invalid, fault.CodeOf(err))
	}
	report, err := VerifyBundle(strings.NewReader("\uFEFF"+strings.ReplaceAll(empty, "\n", "\r\n")),
		l.keys.public+"\r\n", "")
	require.NoError(t, err)
	assert.Equal(t, Report{}, report)
}

func TestEveryEditOfABundleIsFound(t *testing.T) {
	l := newLog(t)
	sealed(t, l, 14)
	bundle := bundleOf(t, l, true)
	lines := slices.Collect(strings.Lines(bundle))
	var rows []int
	for i, line := range lines {
		if strings.HasPrefix(line, "row\t") {
			rows = append(rows, i)
		}
	}
	check := func(t *rapid.T, bundle string) Report {
		report, err := VerifyBundle(strings.NewReader(bundle), l.keys.public, "")
		require.NoError(t, err)
		return report
	}
	t.Run("rows", rapid.MakeCheck(func(t *rapid.T) {
		at := rapid.SampledFrom(rows).Draw(t, "row")
		to := rapid.SampledFrom(rows).Draw(t, "place")
		line := lines[at]
		edited := slices.Clone(lines)
		want := Finding{
			Kind: rapid.SampledFrom([]string{Changed, Removed, Inserted, Moved}).Draw(t, "edit"),
			Row:  idOf([]byte(line[4:])),
		}
		switch want.Kind {
		case Changed:
			edited[at] = strings.Replace(line,
				rapid.SampledFrom([]string{"ada", "Click", "shop"}).Draw(t, "word"), "eve", 1)
		case Removed:
			edited = slices.Delete(edited, at, at+1)
		case Inserted:
			edited = slices.Insert(edited, to, strings.Replace(line, fmt.Sprint(want.Row), "5", 1))
			want.Row = 5
		case Moved:
			if max(at-to, to-at) < 2 {
				t.Skip("either of two neighbours may be said to have moved")
			}
			edited = slices.Insert(slices.Delete(edited, at, at+1), to, line)
		}
		require.Equal(t, []Finding{want}, verdicts(check(t, strings.Join(edited, ""))))
	}))
	t.Run("cuts", rapid.MakeCheck(func(t *rapid.T) {
		require.NotEmpty(t, check(t, bundle[:rapid.IntRange(len(lines[0]), len(bundle)-2).Draw(t, "length")]).Findings)
	}))
	t.Run("bytes", rapid.MakeCheck(func(t *rapid.T) {
		edited := []byte(bundle)
		at := rapid.IntRange(len(lines[0]), len(bundle)-1).Draw(t, "offset")
		edited[at] = rapid.Byte().Draw(t, "byte")
		// Some bytes are only hints. Whatever passes must still say the same.
		if report := check(t, string(edited)); len(report.Findings) == 0 {
			require.EqualValues(t, len(rows), report.Rows)
			for _, row := range rows {
				fields := strings.Split(lines[row], "\t")
				require.Contains(t, string(edited), fields[1])
				require.Contains(t, string(edited), strings.TrimSpace(fields[3]))
			}
		}
	}))
}
