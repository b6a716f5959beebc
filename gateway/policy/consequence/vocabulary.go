package consequence

import (
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
)

//go:embed vocabulary/*.yaml
var files embed.FS

// vocabulary is the union of all the files. en.yaml says what each key means.
type vocabulary struct {
	deeds map[Kind]*deed

	fillers, agreeing, refusing, preparing, undoable, removing, messageBoxes phrases
	opening, postponing, tracking, signingIn, passwords, closing, uploading  phrases
	routine, reading, editing, creating, choosers, signatures                phrases
}

// deed is the words for one consequence.
type deed struct {
	alone, labels, verbs, objects, warnings, icons, states, flags phrases
	// fields are sets of fields: a request with one name from each list of a set implies the deed.
	fields [][]phrases
}

var known = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{deeds: map[Kind]*deed{}}
	for _, kind := range Kinds {
		v.deeds[kind] = &deed{}
	}
	names, _ := fs.Glob(files, "vocabulary/*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		if err := v.add(content); err != nil {
			panic(name + ": " + err.Error())
		}
	}
	return v
})

func (v *vocabulary) add(content []byte) error {
	var file struct {
		Deeds map[Kind]struct {
			Alone, Labels, Verbs, Objects, Warnings, Icons, States, Flags string
			Fields                                                        [][]string
		}
		Fillers, Agreeing, Refusing, Preparing, Undoable, Removing, Boxes string
		Opening, Postponing, Tracking, Passwords, Closing, Uploading      string
		SigningIn                                                         string `yaml:"signing in"`
		Routine, Reading, Editing, Creating, Choosers, Signatures         string
	}
	if err := yaml.UnmarshalWithOptions(content, &file, yaml.Strict()); err != nil {
		return err
	}
	for kind, from := range file.Deeds {
		d := v.deeds[kind]
		d.alone.add(from.Alone)
		d.labels.add(from.Labels)
		d.verbs.add(from.Verbs)
		d.objects.add(from.Objects)
		d.warnings.add(from.Warnings)
		d.icons.add(from.Icons)
		d.states.add(from.States)
		d.flags.add(from.Flags)
		for _, lists := range from.Fields {
			set := make([]phrases, len(lists))
			for i, list := range lists {
				set[i].add(list)
			}
			d.fields = append(d.fields, set)
		}
	}
	v.fillers.add(file.Fillers)
	v.agreeing.add(file.Agreeing)
	v.refusing.add(file.Refusing)
	v.preparing.add(file.Preparing)
	v.undoable.add(file.Undoable)
	v.removing.add(file.Removing)
	v.messageBoxes.add(file.Boxes)
	v.opening.add(file.Opening)
	v.postponing.add(file.Postponing)
	v.passwords.add(file.Passwords)
	v.closing.add(file.Closing)
	v.uploading.add(file.Uploading)
	v.tracking.add(file.Tracking)
	v.signingIn.add(file.SigningIn)
	v.routine.add(file.Routine)
	v.reading.add(file.Reading)
	v.editing.add(file.Editing)
	v.creating.add(file.Creating)
	v.choosers.add(file.Choosers)
	v.signatures.add(file.Signatures)
	return nil
}

// match is a phrase of the vocabulary that names a consequence.
type match struct {
	kind   Kind
	phrase string
}

// uses reports whether the match has one of the phrases.
func (m match) uses(p phrases) bool { return p.in(split(m.phrase)) }

// each returns what pick finds for each consequence.
func (v *vocabulary) each(pick func(*deed) string) (matches []match) {
	for _, kind := range Kinds {
		if phrase := pick(v.deeds[kind]); phrase != "" {
			matches = append(matches, match{kind, phrase})
		}
	}
	return matches
}

// named finds the deeds that are named by one of verbs, alone or with one of objects.
func (v *vocabulary) named(verbs, objects words) []match {
	return v.each(func(d *deed) string {
		if phrase := d.alone.find(verbs); phrase != "" {
			return phrase
		}
		verb := d.verbs.find(verbs)
		object := d.objects.findNoun(objects)
		if verb == "" || object == "" || strings.Contains(object, verb) {
			return ""
		}
		return verb + " " + object
	})
}
