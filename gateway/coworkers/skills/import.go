package skills

import (
	"cmp"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/tenant"
)

const maxFrontMatter = 8000

var (
	frontMatter = regexp.MustCompile(`(?s)^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)`)
	heading     = regexp.MustCompile(`^# +(.+)`)
	notInSlug   = regexp.MustCompile(`[^a-z0-9]+`)
)

// Parse reads a SKILL.md: YAML with a name and a description between two lines of ---, then the instructions.
func Parse(file io.Reader) (Draft, error) {
	raw, err := io.ReadAll(io.LimitReader(file, tenant.MaxFile+1))
	if err != nil {
		return Draft{}, err
	}
	text := tenant.Decode(raw)
	parts := frontMatter.FindStringSubmatch(text)
	switch {
	case len(raw) > tenant.MaxFile:
		return Draft{}, fault.New(fault.TooLarge, "The file is larger than the limit of 1 MB.")
	case strings.HasPrefix(text, "PK\x03\x04"):
		return Draft{}, fault.New(fault.Invalid, "This is a ZIP archive. Unpack it and import the SKILL.md inside.")
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return Draft{}, fault.New(fault.Invalid, "The file is not UTF-8 text. Save it as UTF-8.")
	case parts == nil:
		return Draft{}, fault.New(fault.Invalid,
			"A SKILL.md starts with its name and description between two lines of ---. This file does not.")
	case len(parts[1]) > maxFrontMatter:
		return Draft{}, fault.New(fault.TooLarge,
			"The part between the lines of --- is over the limit of %d bytes.", maxFrontMatter)
	}
	var head struct{ Name, Description string }
	if err := yaml.Unmarshal([]byte(parts[1]), &head); err != nil {
		return Draft{}, fault.New(fault.Invalid, "The part between the lines of --- is not valid YAML: %.200s. "+
			"Put a text that has a colon in quotes.", yaml.FormatError(err, false, false))
	}
	if strings.TrimSpace(head.Name) == "" {
		return Draft{}, fault.New(fault.Invalid, "The file gives no name between its lines of ---.")
	}
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(head.Name), "-"), "-")
	d := Draft{
		Slug:         strings.TrimRight(slug[:min(len(slug), maxSlug)], "-"),
		Summary:      db.Text(strings.Join(strings.Fields(head.Description), " "), maxSummary-1),
		Instructions: strings.TrimSpace(text[len(parts[0]):]),
	}
	if title := heading.FindStringSubmatch(d.Instructions); title != nil {
		d.Title = title[1]
	}
	d.Title = db.Text(cmp.Or(d.Title, head.Name), maxTitle-1)
	return d, nil
}
