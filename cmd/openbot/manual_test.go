package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	codeInPage    = regexp.MustCompile("(?s)```.*?```")
	linkInPage    = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	headingInPage = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor   = regexp.MustCompile(`[^\w -]`)
)

func proseOf(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	return codeInPage.ReplaceAllString(string(text), "")
}

func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, heading := range headingInPage.FindAllStringSubmatch(proseOf(t, page), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhereAndTheREADMEListsEveryPage(t *testing.T) {
	const readme = "../../README.md"
	manual, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, manual)
	for _, page := range manual {
		assert.True(t, strings.Contains(proseOf(t, readme), "(docs/"+filepath.Base(page)+")"), page)
	}
	for _, page := range append(manual, readme, "../../CHANGELOG.md") {
		for _, link := range linkInPage.FindAllStringSubmatch(proseOf(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, page) && link[2] != "" {
				assert.Contains(t, anchorsOf(t, target), link[2], "%s links to %s", page, target)
			}
		}
	}
}
