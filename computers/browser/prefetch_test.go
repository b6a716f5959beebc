package browser_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARefusedPathIsNotPrefetched(t *testing.T) {
	const rules = `{"prefetch": [{"urls": ["/denied"]}], "prerender": [{"urls": ["/denied"]}]}`
	const link = `<a href=/denied>Go</a><script>fetch("/slow")</script>`
	s := newSite(t, pages{
		"/written": `<script type=speculationrules>` + rules + `</script>` + link,
		"/added": link + `<script>document.head.append(Object.assign(document.createElement("script"),
			{type: "speculationrules", textContent: JSON.stringify(` + rules + `)}))</script>`,
		"/header": file("text/html", link, "Speculation-Rules", `"/rules"`),
		"/rules":  file("application/speculationrules+json", rules),
		"/slow":   slowly(file("text/plain", "")),
		"/denied": private,
	})
	s.url = "http://localhost:" + s.port // prefetching needs a secure context
	b := shared.coworker(t, s)
	b.deny("/denied")
	for _, path := range []string{"/written", "/added", "/header"} {
		b.open(path)
		assert.Contains(t, notes(b.click("Go")), refusal, path)
		assert.Zero(t, b.hits("/denied"), path)
	}
	b.deny()
	assert.Contains(t, b.click("Go").Text, "Payroll")
}
