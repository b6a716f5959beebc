package channels_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/gateway/coworkers/channels"
)

func mentioned(text string) string {
	names := []string{"Ops", "Ops Lead", "Sam", "Zoë", "助手"}
	if i := channels.Mentioned(text, names, func(name string) []string { return []string{name} }); i >= 0 {
		return names[i]
	}
	return ""
}

func TestWhoIsMentioned(t *testing.T) {
	for text, want := range map[string]string{
		"@Ops Lead look":           "Ops Lead",
		"@ops leader":              "Ops",
		"ask (@SAM).":              "Sam",
		"@Sam. Then @Ops":          "Sam",
		"@nobody, @Ops":            "Ops",
		"@Zoe\u0308":               "Zoë",
		"请@助手看看":                   "助手",
		"jo@sam.com":               "",
		"@sam.com":                 "",
		"@Samuel":                  "",
		"@ops-team":                "",
		"https://social.test/@sam": "",
		"@":                        "",
		"Sam":                      "",
	} {
		assert.Equal(t, want, mentioned(text), text)
	}
}

func TestAnAddressMentionsNobody(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[^@]{0,20}[a-z0-9]`).Draw(t, "before") +
			"@Sam" + rapid.StringMatching(`[^@]{0,20}`).Draw(t, "after")
		assert.Empty(t, mentioned(text))
		assert.Equal(t, "Ops", mentioned(text+" @Ops"))
	})
}

func TestACoworkerAnswersWhereverItIsNamedAmongPeople(t *testing.T) {
	channel := channels.Channel{
		Coworkers: []db.Coworker{
			{ID: "first", Name: "Default"}, {ID: "ops", Name: "Ops"}, {ID: "own", Name: "Private"},
		},
		Closed: map[string]bool{"own": true},
		People: []db.ChannelPeopleRow{
			{ID: "ann", Name: "Ann"}, {ID: "bob", Name: "Bob Stone"}, {ID: "lead", Name: "Ops Lead"},
		},
	}
	const nobody = ""
	for text, want := range map[string]string{
		"Can @Bob and @Ops check":    "ops",
		"@Bob Stone and @Ops, check": "ops",
		"@Private or @Ops":           "ops",
		"@Ann @Bob look":             nobody,
		"Tell @Bob":                  "first",
		"@Bob look":                  nobody,
		"@Ops Lead look":             nobody,
		"@Ann note":                  "first",
	} {
		to, err := channel.Address(text, "")
		assert.NoError(t, err)
		answers := to.Coworkers[0].ID
		if to.ForColleagues("ann", text, "") {
			answers = nobody
		}
		assert.Equal(t, want, answers, text)
	}
}
