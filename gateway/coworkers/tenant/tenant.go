// Package tenant reads a tenant package: the folder of YAML files that gives a deployment its
// name, theme, coworkers, channels, skills and default model. It reports every mistake with its
// file and line.
package tenant

// Package is a tenant package that has been checked.
type Package struct {
	ID          string
	ProductName string
	// Theme is theme.css: only known variables, in :root and .dark blocks. It is safe to serve.
	Theme     string
	Coworkers []Coworker
	Channels  []Channel
	Skills    []Skill
	Model     Model
	Knowledge []Source
	// SHA256 covers the files as written, in hexadecimal.
	SHA256 string
}

// Coworker is a coworker that the package declares. With no Endpoint it is built in, and has a SystemPrompt.
type Coworker struct {
	ID              string
	Name            string
	Title           string
	RoleDescription string
	AvatarSeed      string
	SystemPrompt    string
	Endpoint        string
	Skills          []string
	// Model, if set, replaces the deployment's. Withheld are the families of tools that it does not get.
	Model    string
	Withheld []string
	// Private keeps it for administrators.
	Private bool
	// Computer is "personal" or "shared", and Browser "headless" or "full". Empty leaves an administrator's choice.
	Computer, Browser string
}

// Channel is a channel that the package declares.
type Channel struct {
	ID          string
	Name        string
	Description string
	// PermittedCoworkers are ids in Package.Coworkers. It is empty if all of them were dropped.
	PermittedCoworkers []string
	AllowedGroups      []string
}

// Skill is a set of instructions that a person calls by its slug.
type Skill struct {
	Slug         string
	Title        string
	Summary      string
	Instructions string
	Tools        []string
}

// Model is the default for built-in coworkers.
type Model struct {
	Provider string
	// CredentialSecretRef is the key id of the stored model credential.
	CredentialSecretRef string
	DefaultModel        string
}

// Source is a place that holds the organisation's documents.
type Source struct {
	Name  string // may be empty
	Type  string
	Roots []string
	// Readers are "all", groups and email addresses.
	Readers []string
	// Encoding is that of the text files that show none. It may be empty.
	Encoding string
}
