package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheReferenceOfSettingsIsWhatTheBinaryPrints(t *testing.T) {
	t.Parallel()
	assert.Equal(t, newServer(t).run("settings"), readText(t, "../../../.env.example"), "run make generate")
}

func TestTheDocsNameOnlySettingsThatExist(t *testing.T) {
	t.Parallel()
	reference := readText(t, "../../../.env.example")
	// A name counts as a setting's if it begins as one of ours does.
	ours := regexp.MustCompile(`\b(OPENBOT|COMPUTER|AGENT|AUDIT|BOT|MANAGED|TENANT|DATABASE|KEY|INITIAL)_[A-Z0-9_]*[A-Z0-9]\b`)
	pages, err := filepath.Glob("../../../docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "../../../README.md") {
		if filepath.Base(page) == "moving.md" { // it lists those that are gone
			continue
		}
		for _, name := range ours.FindAllString(readText(t, page), -1) {
			assert.True(t, regexp.MustCompile(`\b`+name+`\b`).MatchString(reference), "%s names %s, which is no setting", page, name)
		}
	}
}

func TestTheReferenceListsEveryCommandAndNoOther(t *testing.T) {
	t.Parallel()
	_, table, _ := strings.Cut(readText(t, "../../../docs/configuration.md"), "| Command | Does |")
	table, _, _ = strings.Cut(table, "\n\n")
	var listed []string
	for _, match := range regexp.MustCompile("`openbot ([a-z]+(?: [a-z]+)?)\\b").FindAllStringSubmatch(table, -1) {
		listed = append(listed, match[1])
	}
	assert.ElementsMatch(t, newServer(t).commandNames(), listed)
}
