package charset_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/computers/shell/charset"
)

func TestTextIsReadRightlyOrNotAtAll(t *testing.T) {
	words := map[string][]string{
		"windows-1251": {"Привет", "счёт"}, "koi8-r": {"Привет", "мир"}, "Shift-JIS": {"請求書", "こんにちは"},
		"iso-2022-jp": {"請求書"}, "gbk": {"发票", "你好"}, "euc-kr": {"안녕하세요"}, "iso-8859-1": {"Café", "Grüße"},
	}
	declarations := []string{
		"", `<meta charset=NAME>`, `<?xml version="1.0" encoding='NAME'?>`,
		"\n<html><!-- <meta charset=big5> --><META HTTP-EQUIV=Content-Type CONTENT=\"text/html; charset=NAME\">",
	}
	for name, list := range words {
		set, err := charset.Named(name)
		require.NoError(t, err)
		rapid.Check(t, func(t *rapid.T) {
			declaration := strings.ReplaceAll(rapid.SampledFrom(declarations).Draw(t, "declaration"), "NAME", name)
			padding := strings.Repeat(" ", rapid.SampledFrom([]int{0, 1, 63_000}).Draw(t, "padding"))
			want := declaration + padding + strings.Join(rapid.SliceOfN(rapid.SampledFrom(list), 1, 9).Draw(t, "words"), " ")
			encoded, err := set.Encode(want)
			require.NoError(t, err)
			if declaration == "" {
				_, err := charset.Text([]byte(encoded), charset.Charset{})
				require.ErrorIs(t, err, charset.ErrUnknown)
			}
			fallback := set
			if declaration != "" {
				fallback, _ = charset.Named("big5")
			}
			for _, content := range []string{encoded, want} {
				text, err := charset.Text([]byte(content), fallback)
				require.NoError(t, err)
				got, _ := io.ReadAll(text)
				require.Equal(t, want, string(got))
			}
		})
	}
}
