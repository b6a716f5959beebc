package detect_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/gateway/policy/detect"
)

func TestInFields(t *testing.T) {
	for values, want := range map[string][]detect.Span{
		"Ada|4242|4242|4242|4242|12|2030|123": {{Kind: detect.Card, First: 1, Last: 4}},
		"2030|4111|1111||1111| 1111 ":         {{Kind: detect.Card, First: 1, Last: 5}},
		"3782|822463|10005":                   {{Kind: detect.Card, First: 0, Last: 2}},
		"3782|8224|6310|005":                  {{Kind: detect.Card, First: 0, Last: 3}},
		"4|1|1|1|1|1|1|1|1|1|1|1|1|1|1|1":     {{Kind: detect.Card, First: 0, Last: 15}},
		"x|4111 1111 1111 1111":               {{Kind: detect.Card, First: 1, Last: 1}},
		"de|89|3704 0044|0532013000|123|45|6789": {
			{Kind: detect.IBAN, First: 0, Last: 3}, {Kind: detect.SSN, First: 4, Last: 6},
		},
		"4242|4242|4242|4243":                           nil,
		"4242|4242|4242":                                nil,
		"42|42424|2|42424242":                           nil,
		"415|555|0123":                                  nil,
		"DE89|3704|0044|0532|0130|01":                   nil,
		"4242|4242|a note, and not a number|4242|4242|": nil,
	} {
		assert.Equal(t, want, detect.InFields(strings.Split(values, "|")), values)
	}
}

func TestAnIBANIsFoundHoweverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		values := []string{"Ada Lovelace", ""}
		for rest := "GB82WEST12345698765432"; rest != ""; {
			size := 1 + random.IntN(min(len(rest), 8))
			values = append(values, rest[:size])
			rest = rest[size:]
		}
		want := []detect.Span{{Kind: detect.IBAN, First: 2, Last: len(values) - 1}}
		assert.Equal(t, want, detect.InFields(append(values, "100")), values)
	}
}
