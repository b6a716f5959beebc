package builtin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/gateway/coworkers/builtin"
)

func TestAPagesTextFollowsItsResultWithNoEscapes(t *testing.T) {
	assert.Equal(t, `{"ok":true}`+builtin.TextHeading+"[e1 link \"a\"]\n\"}",
		builtin.PlainResult(`{"ok":true,"text":"[e1 link \"a\"]\n\"}","untrusted":"yes"}`))
	assert.Equal(t, `{}`+builtin.TextHeading+`[e1 link "a"]`, builtin.PlainResult(`{"text":"[e1 link \"a\"]","untrusted":"yes"}`))
	for _, same := range []string{
		"", "plain\nwords", `{"text":"a\nb"}`, `{"text":"one line","untrusted":"yes"}`, `{"untrusted":"yes","text":"cut\nshort`,
	} {
		assert.Equal(t, same, builtin.PlainResult(same))
	}
}
