package policy

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var anyCondition = rapid.Custom(func(t *rapid.T) string {
	atom := rapid.SampledFrom([]string{
		`true`, `false`, `form.submits`, `intent == "type"`,
		`under(page.host, "a.example")`, `contains(element.name, "PAY")`,
		`"card" in data.kinds`, `args.amount > 5`, `10 / run.actions > 2`, `seen.hosts.exists(h, h == page.host)`,
	})
	joined := atom.Draw(t, "first") + rapid.SampledFrom([]string{" && ", " || ", " && true == !(false) && "}).Draw(t,
		"joint") + atom.Draw(t, "second")
	return rapid.SampledFrom([]string{joined, "!(" + joined + ")", atom.Draw(t, "alone")}).Draw(t, "shape")
})

var anyRule = rapid.Custom(func(t *rapid.T) Rule {
	return Rule{When: anyCondition.Draw(t, "when"), Name: rapid.SampledFrom([]string{"", "a", `<"é">`}).Draw(t, "name")}
})

var anyDocument = rapid.Custom(func(t *rapid.T) Document {
	doc := Document{Mode: Enforce}
	for _, name := range Lists {
		*doc.List(name) = append(*doc.List(name), rapid.SliceOfN(anyRule, 0, 3).Draw(t, name)...)
	}
	for i := range doc.Ask {
		doc.Ask[i].Approver = rapid.SampledFrom([]string{"", "admin"}).Draw(t, "approver")
	}
	return doc
})

var anyFacts = rapid.Custom(func(t *rapid.T) *Facts {
	host := rapid.SampledFrom([]string{"", "a.example", "www.a.example:8080", "b.example"})
	return &Facts{
		Intent: rapid.SampledFrom(Intents).Draw(t, "intent"), Page: Page{Host: host.Draw(t, "host")},
		Form:      Form{Submits: rapid.Bool().Draw(t, "submits")},
		Element:   Element{Name: rapid.SampledFrom([]string{"", "Pay now"}).Draw(t, "label")},
		DataKinds: rapid.SliceOfN(rapid.SampledFrom(kinds), 0, 2).Draw(t, "kinds"),
		Seen:      Seen{Hosts: rapid.SliceOfN(host, 0, 2).Draw(t, "seen")},
		Args:      rapid.SampledFrom([]map[string]any{nil, {"amount": 9.0}, {"amount": "nine"}}).Draw(t, "args"),
		Spent:     Spent{Actions: rapid.Int64Range(0, 5).Draw(t, "actions")},
	}
})

// property checks a claim over generated policies and actions.
func property(t *testing.T, claim func(t *rapid.T, doc Document, decide func(Document) Decision)) {
	rapid.Check(t, func(t *rapid.T) {
		facts := anyFacts.Draw(t, "facts")
		p := new(Policy)
		claim(t, anyDocument.Draw(t, "policy"), func(doc Document) Decision {
			var err error
			p, err = p.Recompile(doc)
			require.NoError(t, err)
			return p.Decide(t.Context(), facts)
		})
	})
}

func TestNothingIsPermittedByDefault(t *testing.T) {
	property(t, func(t *rapid.T, doc Document, decide func(Document) Decision) {
		doc.Allow = nil
		d := decide(doc)
		assert.Equal(t, Deny, d.Verdict)
		assert.False(t, d.CarriedOut)
	})
}

func TestDenyBeatsAllow(t *testing.T) {
	property(t, func(t *rapid.T, doc Document, decide func(Document) Decision) {
		doc.Deny = append(doc.Deny, doc.Allow...)
		assert.Equal(t, Deny, decide(doc).Verdict)
	})
}

func TestOrderIsIrrelevant(t *testing.T) {
	property(t, func(t *rapid.T, doc Document, decide func(Document) Decision) {
		before, shuffled := decide(doc), doc
		for _, name := range Lists {
			*shuffled.List(name) = rapid.Permutation(*doc.List(name)).Draw(t, name)
		}
		after := decide(shuffled)
		assert.Equal(t, []string{before.Verdict, before.Source, before.Approver}, []string{
			after.Verdict, after.Source, after.Approver,
		})
		assert.ElementsMatch(t, before.Asks, after.Asks)
		assert.Empty(t, Diff(doc, shuffled))
	})
}

func TestADenyOrAskNeverPermitsMore(t *testing.T) {
	property(t, func(t *rapid.T, doc Document, decide func(Document) Decision) {
		before := decide(doc)
		list := doc.List(rapid.SampledFrom([]string{Deny, Ask}).Draw(t, "list"))
		*list = slices.Insert(*list, rapid.IntRange(0, len(*list)).Draw(t, "at"), anyRule.Draw(t, "rule"))
		after := decide(doc)
		assert.GreaterOrEqual(t, strictness[after.Verdict], strictness[before.Verdict])
		if after.Verdict == Ask {
			assert.Subset(t, after.Asks, before.Asks)
		}
	})
}

func TestADryRunJudgesAlikeAndCarriesOut(t *testing.T) {
	property(t, func(t *rapid.T, doc Document, decide func(Document) Decision) {
		enforced := decide(doc)
		doc.Mode = DryRun
		dry := decide(doc)
		assert.Equal(t, []any{enforced.Verdict, enforced.Rule, true}, []any{dry.Verdict, dry.Rule, dry.CarriedOut})
	})
}

func TestDocumentsSurviveJSONAndTheirDiff(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := anyDocument.Draw(t, "a")
		b := anyDocument.Draw(t, "b")
		written, err := json.Marshal(a)
		require.NoError(t, err)
		carried := Apply(a, Diff(a, b))
		read, err := Parse(written)
		require.NoError(t, err)
		assert.Equal(t, a, read)
		for _, name := range Lists {
			assert.Subset(t, *b.List(name), *carried.List(name))
			assert.Subset(t, *carried.List(name), *b.List(name))
		}
	})
}

func TestBuiltRulesTreatAnyValueAsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "<" + rapid.String().Draw(t, "value") + ">"
		when, err := Names(nil).Build([]Clause{{"element.name", "is", value}}, true)
		require.NoError(t, err)
		p, err := Compile(denying(when))
		require.NoError(t, err)
		assert.Equal(t, Deny, p.Decide(t.Context(), &Facts{Element: Element{Name: value}}).Verdict)
		assert.Equal(t, Allow, p.Decide(t.Context(), &Facts{}).Verdict)
	})
}
