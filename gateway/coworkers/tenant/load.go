package tenant

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
	"openbot/gateway/base/web"
)

var (
	coworkerID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
	skillSlug  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,38}[a-z0-9]$`)
)

// IsSlug reports whether name is a valid slug for a skill.
func IsSlug(name string) bool { return skillSlug.MatchString(name) }

// Load reads and checks the package in fsys, replacing ${NAME} from lookupEnv.
// Its error is a fault with one "file:line: mistake" per line.
func Load(fsys fs.FS, lookupEnv func(string) (string, bool)) (*Package, error) {
	if _, err := fs.ReadDir(fsys, "."); err != nil {
		return nil, fault.New(fault.Invalid,
			"the tenant package's folder cannot be read: %v", cmp.Or(errors.Unwrap(err), err))
	}
	l := &loader{fsys: fsys, lookupEnv: lookupEnv, sum: sha256.New()}
	p := &Package{}

	brand := l.yaml("brand.yaml", true).key("tenant")
	p.ID = brand.key("id").text()
	p.ProductName = brand.key("product_name").text()
	l.channels(p, l.coworkers(p, l.skills(p)))
	model := l.yaml("model.yaml", true).key("model")
	p.Model = Model{
		Provider:            model.key("provider").oneOf("openai", "anthropic", "google", "xai"),
		CredentialSecretRef: model.key("credential_secret_ref").text(),
		DefaultModel:        model.key("default_model").text(),
	}
	for _, v := range l.yaml("knowledge.yaml", true).key("sources").list() {
		p.Knowledge = append(p.Knowledge, readSource(v))
	}
	p.Theme = l.theme()

	if len(l.mistakes) > 0 {
		return nil, fault.New(fault.Invalid, "%s", strings.Join(l.mistakes, "\n"))
	}
	p.SHA256 = hex.EncodeToString(l.sum.Sum(nil))
	return p, nil
}

func readSource(v *value) Source {
	v.refuseMisspelt(sourceKeys, sourceRestrictions)
	source := Source{
		Name:     v.key("name").optionalText(),
		Type:     v.key("type").oneOf("google-drive", "microsoft-onedrive", "folder"),
		Roots:    texts(v.key("roots").list()),
		Readers:  v.key("readers").restrictionList(),
		Encoding: v.key("encoding").optionalText(),
	}
	if source.Type == "folder" && len(source.Readers) == 0 {
		v.key("readers").fail("must name who may read the folder: groups, email addresses, or [all]")
	}
	return source
}

// skills returns the slugs declared, or nil if a mistake hides some of them.
func (l *loader) skills(p *Package) map[string]*value {
	before := len(l.mistakes)
	slugs := map[string]*value{}
	for _, v := range l.yaml("skills.yaml", false).key("skills").optionalList() {
		slug := v.key("slug")
		skill := Skill{
			Slug:         slug.unique(slugs),
			Title:        v.key("title").text(),
			Summary:      v.key("summary").text(),
			Instructions: v.key("instructions").text(),
			Tools:        texts(v.key("tools").optionalList()),
		}
		if !IsSlug(skill.Slug) {
			slug.fail("must be 2 to 40 of a-z, 0-9 and -, with no - at either end")
		}
		p.Skills = append(p.Skills, skill)
	}
	if len(l.mistakes) > before {
		return nil
	}
	return slugs
}

// coworkers returns the ids declared, dropped ones too, or nil if a mistake hides some of them.
func (l *loader) coworkers(p *Package, skills map[string]*value) map[string]*value {
	before := len(l.mistakes)
	ids := map[string]*value{}
	list := l.yaml("agents.yaml", true).key("agents").list()
	entries, err := fs.ReadDir(l.fsys, "agents")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.mistake("agents", 0, "%v", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		ext := strings.ToLower(path.Ext(name))
		if entry.IsDir() || name[0] == '.' || ext != ".yaml" && ext != ".yml" {
			continue
		}
		file := l.yaml("agents/"+name, true)
		if file.has("agents") {
			list = append(list, file.key("agents").list()...)
		} else {
			list = append(list, file)
		}
	}
	for _, v := range list {
		if coworker, kept := readCoworker(v, ids, skills); kept {
			p.Coworkers = append(p.Coworkers, coworker)
		}
	}
	if len(l.mistakes) > before {
		return nil
	}
	return ids
}

func readCoworker(v *value, ids, skills map[string]*value) (c Coworker, kept bool) {
	id := v.key("id")
	c.ID = id.unique(ids)
	if c.ID == "policy" || c.ID == "fleet" {
		id.fail("%q is reserved", c.ID)
	} else if !coworkerID.MatchString(c.ID) {
		id.fail("%.80q must be at most 64 letters, digits, _ and -, starting with a letter or digit", c.ID)
	}
	switch v.key("type").oneOf("built-in", "remote-ag-ui", "remote-mastra") {
	case "built-in":
		c.SystemPrompt = v.key("system_prompt").text()
	case "remote-ag-ui", "remote-mastra":
		endpoint := v.key("endpoint")
		if !v.has("endpoint") {
			endpoint.fail("is missing")
		}
		c.Endpoint = endpoint.optionalText()
		if c.Endpoint != "" {
			if _, ok := web.Parse(c.Endpoint); !ok {
				endpoint.fail("must be an address that starts with http:// or https://")
			}
			c.SystemPrompt = v.key("system_prompt").optionalText()
		} else if c.SystemPrompt = v.key("fallback_prompt").optionalText(); c.SystemPrompt == "" {
			// Its other keys may come from variables that are unset too.
			return c, false
		}
	}
	c.Name = v.key("name").text()
	c.Title = v.key("title").optionalText()
	c.RoleDescription = v.key("role_description").text()
	c.AvatarSeed = cmp.Or(v.key("avatar_seed").optionalText(), c.ID)
	c.Model = v.key("model").optionalText()
	v.refuseMisspelt(coworkerKeys, coworkerRestrictions)
	c.Withheld = slices.Concat(v.key("withheld_tools").restrictionList(), v.key("withheld").restrictionList())
	c.Private = v.key("visibility").optionalOneOf("public", "private") == "private"
	c.Computer = v.key("computer").optionalOneOf("personal", "shared")
	c.Browser = v.key("browser").optionalOneOf("headless", "full")
	c.Skills = references(v.key("skills").optionalList(), skills, "a skill in skills.yaml")
	return c, true
}

func (l *loader) channels(p *Package, declared map[string]*value) {
	ids := map[string]*value{}
	kept := map[string]bool{}
	for _, coworker := range p.Coworkers {
		kept[coworker.ID] = true
	}
	for _, v := range l.yaml("channels.yaml", true).key("channels").list() {
		v.refuseMisspelt(channelKeys, channelRestrictions)
		channel := Channel{
			ID:            v.key("id").unique(ids),
			Name:          v.key("name").text(),
			Description:   v.key("description").optionalText(),
			AllowedGroups: v.key("allowed_groups").restrictionList(),
		}
		for _, id := range references(v.key("permitted_agents").list(),
			declared, "the id of an agent in this package") {
			if kept[id] {
				channel.PermittedCoworkers = append(channel.PermittedCoworkers, id)
			}
		}
		p.Channels = append(p.Channels, channel)
	}
}

// references reads a list of names, each once, that declared must have unless it is nil.
func references(list []*value, declared map[string]*value, what string) (names []string) {
	seen := map[string]bool{}
	for _, item := range list {
		name := item.text()
		if declared != nil && declared[name] == nil {
			item.fail("is %.80q, which is not %s", name, what)
		}
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}
