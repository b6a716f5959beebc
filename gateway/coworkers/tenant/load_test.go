package tenant_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/tenant"
)

type files map[string]string

var sample = files{
	"brand.yaml": "tenant:\n  id: acme\n  product_name: Acme Büro\nskin:\n  stylesheet: theme.css\n",
	"agents.yaml": `agents:
  - &desk
    id: desk
    name: Desk
    title: Front desk
    role_description: Answers questions.
    type: built-in
    system_prompt: >-
      Be brief.
      Be kind.
    skills: [find-it]
    not_a_known_key: ignored
  - id: risk
    name: Risk
    title: "Risk & Compliance"
    role_description: Checks controls.
    avatar_seed: shield
    type: remote-ag-ui
    endpoint: ${RISK_URL:-}
  - <<: *desk
    id: night-desk
`,
	"agents/notes.yaml": "id: notes\nname: Notes\ntitle: Minutes\nrole_description: " +
		"Takes notes.\ntype: built-in\nsystem_prompt: |\n  One.\n  Two.\n",
	"agents/README.md":    "Not a coworker.",
	"agents/._notes.yaml": "\x00\x05",
	"channels.yaml": "channels:\n  - id: ops\n    name: Operations\n    description: " +
		"Daily work.\n    permitted_agents: [desk, risk]\n    allowed_groups: [all]\n",
	"model.yaml": "model:\n  provider: openai\n  credential_secret_ref: " +
		"main-key\n  default_model: ${MODEL:-vendor/small:free}\n",
	"knowledge.yaml": "sources:\n  - type: google-drive\n    roots: [Policies]\n",
	"skills.yaml": "skills:\n  - slug: find-it\n    title: Find it\n    summary: " +
		"Finds.\n    instructions: Search first.\n    tools: [drive/search]\n",
	"theme.css": "/* Brand;\n colours { } */\n:root { --primary: " +
		"oklch(0.5 0.2 270 / 90%); --radius: 4px }\n.dark {\n  --sidebar-accent-foreground: #fff;\n}\n",
}

// load reads the sample with some files replaced, or removed where the text is empty.
func load(changes files, env map[string]string) (*tenant.Package, error) {
	fsys := fstest.MapFS{}
	for _, set := range []files{sample, changes} {
		for name, text := range set {
			fsys[name] = (&fstest.MapFile{Data: []byte(text)})
			if text == "" {
				delete(fsys, name)
			}
		}
	}
	return tenant.Load(fsys, func(name string) (string, bool) { value, ok := env[name]; return value, ok })
}

func edit(name, old, with string) files {
	return files{name: strings.Replace(sample[name], old, with, 1)}
}

func TestAMisspeltListOpensNothing(t *testing.T) {
	for _, key := range []string{"allowedGroups", "allowed-groups", "Allowed_group", "allowed_grooups"} {
		_, err := load(edit("channels.yaml", "allowed_groups", key), nil)
		assert.ErrorContains(t, err, "channels.yaml:6: "+key+" is not a key; write allowed_groups")
	}
}

func TestWithheldToolsAreReadOrRefusedByName(t *testing.T) {
	with := func(line string) (*tenant.Package, error) {
		return load(edit("agents.yaml", "not_a_known_key: ignored", line), nil)
	}
	for _, key := range []string{"withheld", "withheld_tools"} {
		p, err := with(key + ": [shell]")
		require.NoError(t, err)
		assert.Equal(t, []string{"shell"}, p.Coworkers[0].Withheld)
	}
	for _, key := range []string{
		"witheld", "Withheld", "withhled", "withheldTools", "withhold", "disabled_tools", "tools", "deny", //nolint:misspell
		"visiblity", "private", "allowed_groups",
	} {
		_, err := with(key + ": [shell]\n    withheld_tools: []")
		assert.ErrorContains(t, err, "agents.yaml:12: "+key+" is not a key")
	}
	_, err := load(edit("channels.yaml", "allowed_groups", "groups"), nil)
	assert.ErrorContains(t, err, "groups is not a key; write allowed_groups")
	_, err = load(files{"knowledge.yaml": sample["knowledge.yaml"] + "    raeders: [hr]\n"}, nil)
	assert.ErrorContains(t, err, "raeders is not a key; write readers")
}

func TestLoad(t *testing.T) {
	p, err := load(nil, map[string]string{"RISK_URL": "https://risk.example/run", "MODEL": ""})
	require.NoError(t, err)
	desk := tenant.Coworker{
		ID: "desk", Name: "Desk", Title: "Front desk", RoleDescription: "Answers questions.",
		AvatarSeed: "desk", SystemPrompt: "Be brief. Be kind.", Skills: []string{"find-it"},
	}
	night := desk
	night.ID = "night-desk"
	night.AvatarSeed = "night-desk"
	assert.Len(t, p.SHA256, 64)
	assert.Equal(t, &tenant.Package{
		ID: "acme", ProductName: "Acme Büro", SHA256: p.SHA256,
		Theme: ":root {\n  --primary: oklch(0.5 0.2 270 / 90%);\n  --radius: " +
			"4px;\n}\n.dark {\n  --sidebar-accent-foreground: #fff;\n}\n",
		Coworkers: []tenant.Coworker{
			desk,
			{
				ID: "risk", Name: "Risk", Title: "Risk & Compliance", RoleDescription: "Checks controls.",
				AvatarSeed: "shield", Endpoint: "https://risk.example/run",
			},
			night,
			{
				ID: "notes", Name: "Notes", Title: "Minutes", RoleDescription: "Takes notes.",
				AvatarSeed: "notes", SystemPrompt: "One.\nTwo.",
			},
		},
		Channels: []tenant.Channel{
			{
				ID: "ops", Name: "Operations", Description: "Daily work.",
				PermittedCoworkers: []string{"desk", "risk"}, AllowedGroups: []string{"all"},
			},
		},
		Skills: []tenant.Skill{
			{
				Slug: "find-it", Title: "Find it", Summary: "Finds.",
				Instructions: "Search first.", Tools: []string{"drive/search"},
			},
		},
		Model:     tenant.Model{Provider: "openai", CredentialSecretRef: "main-key", DefaultModel: "vendor/small:free"},
		Knowledge: []tenant.Source{{Type: "google-drive", Roots: []string{"Policies"}, Readers: []string{}}},
	}, p)

	changed, err := load(edit("agents/notes.yaml", "One", "Uno"), nil)
	require.NoError(t, err)
	assert.NotEqual(t, p.SHA256, changed.SHA256)
}

func TestRemoteAgentWithoutEndpoint(t *testing.T) {
	p, err := load(nil, nil)
	require.NoError(t, err)
	assert.Len(t, p.Coworkers, 3)
	assert.Equal(t, []string{"desk"}, p.Channels[0].PermittedCoworkers)

	fallback := edit("agents.yaml", "    avatar_seed: shield", "    fallback_prompt: Check.")
	p, err = load(fallback, nil)
	require.NoError(t, err)
	assert.Equal(t, "Check.", p.Coworkers[1].SystemPrompt)
	assert.Equal(t, []string{"desk", "risk"}, p.Channels[0].PermittedCoworkers)

	p, err = load(fallback, map[string]string{"RISK_URL": "http://risk.example"})
	require.NoError(t, err)
	assert.Empty(t, p.Coworkers[1].SystemPrompt)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, err := load(nil, nil)
	require.NoError(t, err)
	for name, save := range map[string]func(string) string{
		"BOM and CRLF": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"mastra": strings.NewReplacer("type: remote-ag-ui",
			"type: remote-mastra\n    remote_agent_id: planner").Replace,
		"comments": strings.NewReplacer("    skills:", "    # A note: \"quoted\" — and\n    #\n    skills:",
			"    system_prompt:", "    # Why.\n    system_prompt:",
			"  - id: risk", "  # Another's.\n  - id: risk", "${RISK_URL:-}", "${RISK_URL:-} # optional").Replace,
		"no last break": strings.TrimSpace,
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		saved := files{}
		for file, text := range sample {
			saved[file] = save(text)
		}
		got, err := load(saved, nil)
		require.NoError(t, err, name)
		got.SHA256 = want.SHA256
		assert.Equal(t, want, got, name)
	}
}

func TestMistakes(t *testing.T) {
	for want, changes := range map[string]files{
		"agents.yaml:13: endpoint is missing": edit("agents.yaml",
			"endpoint:", "url:"),
		"model.yaml:2: this is not valid YAML: the line has a no-break space": edit("model.yaml",
			": openai", ":\u00a0openai"),
		"model.yaml:2: this is not valid YAML: the line is indented with a tab": edit("model.yaml",
			"  provider", "\tprovider"),
		"brand.yaml:1001: a mapping has more than the limit of 1000 keys": {
			"brand.yaml": strings.Repeat("key: value\n", 80_000),
		},
		"model.yaml: the file is missing": {"model.yaml": ""},
		"Skills.yml: rename it to skills.yaml": {
			"skills.yaml": "", "Skills.yml": "skills: []",
		},
		"brand.yaml: the file is larger than the limit of 1 MB": {
			"brand.yaml": strings.Repeat("#", tenant.MaxFile+1),
		},
		"brand.yaml:3: this is not UTF-8 text": edit("brand.yaml", "ü", "\xfc"),
		"brand.yaml:1: product_name is missing": edit("brand.yaml",
			"product_name", "name"),
		"brand.yaml:2: id must be text; put it in quotes": edit("brand.yaml", "acme", "2024"),
		"brand.yaml:2: id may not hold a NUL":             edit("brand.yaml", "acme", `"a\0"`),
		"brand.yaml:1: tenant is missing":                 {"brand.yaml": "# nothing yet\n"},
		"brand.yaml:1: the file must be a set of keys":    {"brand.yaml": "- tenant\n"},
		"brand.yaml:5: a second YAML document": edit("brand.yaml",
			"skin:", "---\nskin:"),
		"model.yaml:4: the variable MODEL is not set": edit("model.yaml",
			":-vendor/small:free", ""),
		`model.yaml:2: provider is "acme"; it must be one of`: edit("model.yaml", "openai", "acme"),
		"model.yaml:3: this is not valid YAML": edit("model.yaml",
			"credential_secret_ref", "provider"),
		"agents.yaml:15: this is not valid YAML": edit("agents.yaml",
			`Compliance"`, "Compliance"),
		`agents.yaml:18: type is "remote"`: edit("agents.yaml",
			"remote-ag-ui", "remote"),
		"agents.yaml:19: endpoint must be an address": edit("agents.yaml",
			"${RISK_URL:-}", "risk.example:8000"),
		`agents.yaml:13: id "policy" is reserved`: edit("agents.yaml",
			"id: risk", "id: policy"),
		`agents.yaml:13: id "../x" must be at most 64`: edit("agents.yaml",
			"id: risk", "id: ../x"),
		`agents/notes.yaml:1: id "desk" is already used at agents.yaml:3`: edit("agents/notes.yaml",
			"id: notes", "id: desk"),
		"agents/notes.yaml:1: system_prompt is missing": edit("agents/notes.yaml",
			"system_prompt", "prompt"),
		`agents/notes.yaml:2: an entry of skills is "lost"`: edit("agents/notes.yaml",
			"name:", "skills: [lost]\nname:"),
		`channels.yaml:5: an entry of permitted_agents is "rsk"`: edit("channels.yaml", "risk", "rsk"),
		"channels.yaml:5: permitted_agents must be a list": edit("channels.yaml",
			"[desk, risk]", "desk"),
		`knowledge.yaml:2: type is "dropbox"`: edit("knowledge.yaml",
			"google-drive", "dropbox"),
		"skills.yaml:2: slug must be 2 to 40": edit("skills.yaml",
			"find-it", "Find-"),
		"theme.css:5: a theme may not use @import or url()":          edit("theme.css", "#fff", "URL (x)"),
		`theme.css:5: the value of --sidebar-accent-foreground must`: edit("theme.css", "#fff", `u\72l(x)`),
		`theme.css:3: "--font" is not one of the theme's variables`: edit("theme.css",
			"--radius", "--font"),
		`theme.css:4: a theme may hold only :root { } and .dark { }`: edit("theme.css", ".dark", "body"),
		"theme.css:4: this block has no closing }":                   edit("theme.css", ";\n}", ";"),
	} {
		_, err := load(changes, nil)
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "\n", "one mistake is reported once")
			assert.Equal(t, fault.Invalid, fault.CodeOf(err))
		}
	}
}

func TestMistakesAreReportedTogether(t *testing.T) {
	_, err := load(files{"model.yaml": "", "knowledge.yaml": "sources: 3"}, nil)
	assert.EqualError(t, err, "model.yaml: the file is missing\nknowledge.yaml:1: sources must be a list ([] for none)")

	_, err = tenant.Load(os.DirFS(filepath.Join(t.TempDir(), "absent")), os.LookupEnv)
	assert.ErrorContains(t, err, "folder cannot be read")
}

func TestAliasesDoNotMultiply(t *testing.T) {
	text := sample["brand.yaml"] + "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	_, err := load(files{"brand.yaml": text}, nil)
	assert.NoError(t, err)
}

func TestAFileThatWouldCostFarMoreThanItsSizeIsRefused(t *testing.T) {
	merges := "a0: &a0 {x: 1}\n"
	lists := "a0: &a0 [x]\n"
	for i := 1; i < 60; i++ {
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i, i-1)
		lists += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	texts := []string{merges, lists + "*a59 : x\n", strings.Repeat("k", 201) + ": x"}
	for _, opening := range []string{"[", "{a: ", "- ", "? ", "!a\n", "&a ", "- &a ", "a: "} {
		texts = append(texts, strings.Repeat(opening, 2000))
	}
	for _, text := range texts {
		_, err := load(files{"brand.yaml": text}, nil)
		assert.ErrorContains(t, err, "than the limit of", text[:20])
	}

	wide := strings.Repeat(`{"a": 1, "b": [{"c": 2}]},`+"\n", 2000) + strings.Repeat(`{"a": 1}, `, 2000)
	_, err := load(files{
		"brand.yaml": sample["brand.yaml"] + "json: [\n  " + strings.ReplaceAll(wide, "\n", "\n  ") +
			"]\nlist:\n" + strings.Repeat("- - !!str a\n", 2000),
	}, nil)
	assert.NoError(t, err)
}

func TestAnyEditLoadsOrNamesAFile(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"", "\n", "\t", " ", ":", "- ", "[", "}", "{", `"`, "*x", "&x ",
		"${", "!!", "<", `\`, "/*", "url(", ";", "|", "? ", "---\n", "\x00",
	})
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"agents.yaml", "channels.yaml", "model.yaml", "theme.css"}).Draw(t, "file")
		text := sample[name]
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			text = text[:at] + pieces.Draw(t, "piece") + text[min(len(text), at+rapid.IntRange(0, 6).Draw(t, "cut")):]
		}
		if p, err := load(files{name: text}, nil); err != nil {
			assert.Regexp(t, `^\w+\.(yaml|css)(:\d+)?: `, err.Error())
		} else {
			assert.NotRegexp(t, `(?i)[<\\"'@]|url\(`, p.Theme)
		}
	})
}

func BenchmarkLoadLargestFile(b *testing.B) {
	var text strings.Builder
	text.WriteString(sample["agents.yaml"])
	for i := 0; text.Len() < tenant.MaxFile-200; i++ {
		fmt.Fprintf(&text, "  - id: a%d\n    name: A\n    title: "+
			"T\n    role_description: R\n    type: built-in\n    system_prompt: P\n", i)
	}
	for b.Loop() {
		_, err := load(files{"agents.yaml": text.String()}, nil)
		require.NoError(b, err)
	}
}
