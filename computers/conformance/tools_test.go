//go:build containers || kubelet

package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func (d *deployment) hasTheTools(t *testing.T) {
	assert.Equal(t, "5", d.succeed(t, coworker, `python -c 'import pandas as p; p.DataFrame({"n": [2, 3]}).to_excel("a.xlsx"); print(p.read_excel("a.xlsx").n.sum())'`))
	d.succeed(t, coworker, "cat $SKILLS/*.md | sed -n '/^```python/,/^```$/{/```/!p}' | python - && bsdtar --version")
	assert.Contains(t, d.succeed(t, coworker, "pdftoppm -png letter.pdf | tesseract - - 2>/dev/null"), "Invoice 42")
	d.succeed(t, coworker, `git init -q repo && whoami && pdftotext -v && python -m venv venv`)
	for _, language := range []string{"ar", "he", "hi", "ja", "ko", "th", "zh-cn"} {
		assert.NotEmpty(t, d.succeed(t, coworker, "fc-list :lang="+language), language)
	}
	d.succeed(t, coworker, `mkdir hello && cd hello && echo '{"name": "hello", "version": "1.0.0", "bin": "hello.js"}' >package.json &&
		printf '#!/usr/bin/env node\nconsole.log("installed")' >hello.js && npm install --global --offline "$(npm pack --silent)"`)
	d.computer(t, "stop", coworker)
	assert.Equal(t, "installed", d.succeed(t, coworker, "hello"))

	d.call(t, "POST /admin/computers/"+otherCoworker+"/browser?browser=full", nil)
	d.computer(t, "stop", otherCoworker)
	assert.Contains(t, d.open(t, otherCoworker, "/"), "Cookies")
	assert.NotContains(t, d.open(t, otherCoworker, "/"), "Headless", "a coworker can have a full browser")
}
