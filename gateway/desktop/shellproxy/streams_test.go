package shellproxy

import (
	"encoding/base64"
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// inPieces returns a reader that gives a text in pieces of any size.
func inPieces(t *rapid.T, text string) io.Reader {
	var pieces []io.Reader
	for text != "" {
		size := rapid.IntRange(1, len(text)).Draw(t, "size")
		pieces = append(pieces, strings.NewReader(text[:size]))
		text = text[size:]
	}
	return io.MultiReader(pieces...)
}

func TestAStreamIsScrubbedHoweverItIsCut(t *testing.T) {
	const key = "k3y-Zq81/vT+77aB"
	s := newScrubber([]Key{{Value: key}})
	around := rapid.StringMatching(`([xyz]{0,300}[ \n"]?){0,3}`)
	spellings := []string{key, url.QueryEscape(key), base64.StdEncoding.EncodeToString([]byte(key)), ""}
	rapid.Check(t, func(t *rapid.T) {
		text := around.Draw(t, "before") + rapid.SampledFrom(spellings).Draw(t, "key") + around.Draw(t, "after")
		scrubbed, err := io.ReadAll(s.reader(inPieces(t, text)))
		require.NoError(t, err)
		// A key that lies across a cut leaves a mask on each side.
		unmask := strings.NewReplacer("[REDACTED]", "")
		require.Equal(t, unmask.Replace(s.text(text)), unmask.Replace(string(scrubbed)))
	})
}

func TestARequestLineIsKnownOnlyWhenItIsWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringMatching(`[A-Z]{1,10} /[!-~é]{0,40} HTTP/1\.[01]\r\n`).Draw(t, "line")
		_, known := classify([]byte(line[:rapid.IntRange(1, len(line)-1).Draw(t, "cut")]))
		require.False(t, known)
		spoken, _ := classify([]byte(line))
		require.Equal(t, plainHTTP, spoken)
	})
	for _, first := range []string{"SSH-2.0-OpenSSH", "PRI * HTTP/2.0\r\n", "GET key\r\n", "\x00\x00\x00\x08"} {
		spoken, known := classify([]byte(first))
		require.True(t, known && spoken == other, "%q", first)
	}
}
