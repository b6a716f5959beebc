package chat

import (
	"testing"

	"github.com/a-h/templ"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFoundWordsAreMarkedAndStayText(t *testing.T) {
	html, err := templ.ToGoHTML(t.Context(), marked("An <b>Order</b> & (amp", wordsOf(" order  <B> (amp \xff")))
	require.NoError(t, err)
	assert.EqualValues(t, "An <mark>&lt;b&gt;</mark><mark>Order</mark>&lt;/b&gt; &amp; <mark>(amp</mark>", html)
}
