package detect

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// Keys are put together here so that no scanner takes this file for a leak.
var noise = strings.Repeat("aB3dE6gH9", 5)

var values = map[string]string{
	"4111111111111111": Card, "4111 1111 1111 1111": Card, "5555-5555-5555-4444": Card, "3782 822463 10005": Card,
	"2223003122003222": Card, "6011\u00a01111\u00a01111\u00a01117": Card,
	"4242%204242%204242%204242": Card, "30569309025904": Card,
	"DE89370400440532013000": IBAN, "GB82 WEST 1234 5698 7654 32": IBAN,
	"no9386011117947": IBAN, "GI75NWBK000000007099453": IBAN,
	"078-05-1120":      SSN,
	"sk-proj-" + noise: Secret, "ghp_" + noise: Secret, "github_pat_" + noise: Secret, "sk_live_" + noise: Secret,
	"AKIA" + "IOSFODNN7EXAMPLE": Secret, "AIza" + noise: Secret,
	"xoxb-12345-" + noise: Secret, "obot_agt_" + noise: Secret,
	"SG." + noise + "." + noise: Secret, "eyJ" + noise + ".eyJ" + noise + "." + noise: Secret, "ya29." + noise: Secret,
	"-----BEGIN RSA " + "PRIVATE KEY-----\n" + noise + "\n-----END RSA " + "PRIVATE KEY-----": Secret,
}

func TestValuesAreFoundAndScrubbedWhereverTheyStand(t *testing.T) {
	for value, kind := range values {
		for _, around := range [][2]string{
			{"", ""}, {"pay with ", ", thanks."}, {`{"v":"a\n`, `"}`},
			{"?q=my%20", "&x=1"}, {"qty 2 ", " 12/28"}, {"key=", "\n"},
		} {
			text := around[0] + value + around[1]
			assert.Equal(t, []string{kind}, Kinds(text), text)
			assert.Equal(t, around[0]+"["+kind+"]"+around[1], Scrub(text))
		}
	}
}

func TestOrdinaryTextPasses(t *testing.T) {
	for _, text := range []string{
		"4111111111111112", "order 1234567812345670", "112-4829301-5528410",
		"ORD4111111111111111", "0.4111111111111111",
		"+49 30 1234 5678", "+4915112345678906", "(415) 555-0132", "415-555-0132", "4006381333931", "1700000000000000",
		"9400 4111 1111 1111 1111 22", "41111111111111110000",
		"2027-01-02 11:30:00", "550e8400-e29b-41d4-a716-446655440000",
		"DE89370400440532013001", "XX89370400440532013000",
		"000-12-3456", "900-12-3456", "A-078-05-1120", "078-05-11201",
		"sk-learn-pipelines-for-beginners-2027", "task-" + noise, "ASIAN markets", "eyJ" + noise, "hf_hub_download",
		"-----BEGIN CERTIFICATE-----", "@handle", "a@b", "react@18.2.0", "logo@2x.png", "git@host.example:team/repo",
	} {
		assert.Empty(t, Kinds(text), text)
		assert.Equal(t, text, Scrub(text))
	}
}

func TestEmailIsFoundButKept(t *testing.T) {
	const text = "Write to jo.b+1@mail.sam.example. Card 4111111111111111 4242 4242 4242 4242"
	assert.Equal(t, []string{Card, Email}, Kinds(text))
	assert.Equal(t, "Write to jo.b+1@mail.sam.example. Card [card] [card]", Scrub(text))
}

func TestScanSeesAcrossItsWindows(t *testing.T) {
	for _, edge := range []int{60 << 10, 64 << 10} {
		for at := edge - 24; at < edge+4; at++ {
			for text, want := range map[string][]string{
				"4111 1111 1111 1111": {Card}, "41111111111111110000": nil, "99994111111111111111": nil,
			} {
				kinds, err := Scan(strings.NewReader(strings.Repeat(" ", at) + text + strings.Repeat(" ", 70<<10)))
				require.NoError(t, err)
				require.Equal(t, want, kinds, "%s at %d", text, at)
			}
		}
	}
}

func TestScanReadsUTF16AndReportsABrokenStream(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("card;4111111111111111\r\n")
	require.NoError(t, err)
	kinds, err := Scan(iotest.OneByteReader(strings.NewReader(wide)))
	require.NoError(t, err)
	assert.Equal(t, []string{Card}, kinds)

	for _, broken := range []error{errors.New("broken"), io.ErrUnexpectedEOF} {
		_, err = Scan(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken)))
		assert.ErrorIs(t, err, broken)
	}
}

func TestScrubChangesJustTheTextsThatHoldAValue(t *testing.T) {
	pieces := []string{
		"4111", "1111", " ", "-", "%20", "%", `\n`, "sk-", "eyJ", ".",
		"DE89", "-----BEGIN ", "078-05-", "é", noise, "4111111111111111",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		kinds := Kinds(text)
		scanned, err := Scan(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, kinds, scanned)
		assert.Equal(t, kinds == nil, Scrub(text) == text)
	})
}

func BenchmarkKinds(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "In March the team shipped 14 orders to well-known customers, " +
			"and wrote up what it had learned from them. ",
		"digits": "4111 1111-1112 ",
		"keys":   "eyJaB3dE6gH9-",
	} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(unit, 16<<10/len(unit))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Kinds(text)
			}
		})
	}
}
