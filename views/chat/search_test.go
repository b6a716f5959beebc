package chat

import (
	"testing"

	"github.com/a-h/templ"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/search"
)

func TestFoundWordsAreMarkedAndStayText(t *testing.T) {
	html, err := templ.ToGoHTML(t.Context(), marked("An <b>Order</b> & (amp", search.Parse(" ÓRDER (amp \xff")))
	require.NoError(t, err)
	assert.EqualValues(t, "An &lt;b&gt;<mark>Order</mark>&lt;/b&gt; &amp; (<mark>amp</mark>", html)
}
