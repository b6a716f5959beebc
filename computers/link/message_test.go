package link

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnswersArriveAsSentHoweverTheyAreCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := rapid.SliceOfN(rapid.String(), 1, 4).Draw(t, "answers")
		var wire bytes.Buffer
		var ends []int
		for _, answer := range sent {
			require.NoError(t, WriteAnswer(&wire, answer, nil))
			ends = append(ends, wire.Len())
		}
		cut := rapid.IntRange(0, wire.Len()).Draw(t, "cut")
		reader := iotest.OneByteReader(bytes.NewReader(wire.Bytes()[:cut]))
		for i, want := range sent {
			var got string
			if err := ReadAnswer(reader, &got); ends[i] > cut {
				require.ErrorIs(t, err, ErrBroken)
			} else {
				require.NoError(t, err)
				require.Equal(t, want, got)
			}
		}
	})
}

func TestAnyMessageGivesAValueOrAHarmlessError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		label := rapid.OneOf(rapid.SampledFrom([]string{"", "stale", "refused"}), rapid.String()).Draw(t, "label")
		body := rapid.OneOf(
			rapid.SliceOf(rapid.Byte()),
			rapid.SampledFrom([][]byte{[]byte(`"a\u0000b"`), []byte(`7`), []byte(`"a` + strings.Repeat("€", maxReason) + `"`)}),
		).Draw(t, "body")
		message := append([]byte(label+"\n"), body...)
		wire := bytes.NewBuffer(append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), append(message, "next"...)...))

		var out int
		if err := ReadAnswer(wire, &out); err != nil {
			var failure *Error
			require.ErrorAs(t, err, &failure)
			require.Contains(t, []Code{Failed, Unknown, Invalid, Stale, Refused}, failure.Code)
			require.True(t, len(failure.Message) <= maxReason && utf8.ValidString(failure.Message))
			require.NotContains(t, failure.Message, "\x00")
		}
		require.Equal(t, "next", wire.String())
	})
}

func TestAnOversizedMessageIsRefusedUnread(t *testing.T) {
	wire := bytes.NewBufferString("\xff\xff\xff\xffrest")
	require.ErrorContains(t, ReadAnswer(wire, nil), "over the link's limit")
	require.Equal(t, "rest", wire.String())
}
