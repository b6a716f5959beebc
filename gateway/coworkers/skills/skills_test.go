package skills_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/skills"
)

func TestOnlyTheStartOfAMessageNamesASkill(t *testing.T) {
	for text, want := range map[string]string{
		"/brief": "brief", " /Brief: now": "brief", "@Ops Lead /brief\nthis": "brief",
		"/etc/hosts": "", "cd /tmp": "", "/a": "", "and/or": "",
	} {
		assert.Equal(t, want, strings.Join(skills.InvokedSlug(text), ""), text)
	}
}

func TestParse(t *testing.T) {
	d, err := skills.Parse(strings.NewReader("\ufeff---\r\nname: PDF_Forms\r\ndescription: " +
		">\r\n  Fills\r\n  forms.\r\nlicense: MIT\r\n---\r\n\r\n# Filling forms\r\n---\r\nGo."))
	require.NoError(t, err)
	assert.Equal(t, skills.Draft{
		Slug: "pdf-forms", Title: "Filling forms", Summary: "Fills forms.", Instructions: "# Filling forms\n---\nGo.",
	}, d)

	for file, cause := range map[string]string{
		"# Only text": "two lines of ---", "---\ndescription: a\n---\nb": "no name",
		"---\nname: [\n---\nb":       "not valid YAML",
		"---\nname: caf\xe9\n---\nb": "UTF-8", "PK\x03\x04": "ZIP", strings.Repeat("a", 1_000_001): "1 MB",
	} {
		_, err := skills.Parse(strings.NewReader(file))
		assert.ErrorContains(t, err, cause)
	}
}

func TestAnyFileGivesADraftOrAReason(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, err := skills.Parse(strings.NewReader("---\nname: " +
			rapid.String().Draw(t, "head") + "\n---\n" + rapid.String().Draw(t, "body")))
		assert.True(t, err == nil || fault.CodeOf(err) != fault.Internal)
		assert.Regexp(t, `^[a-z0-9-]{0,40}$`, d.Slug)
	})
}
