package directory

import (
	"context"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // not every machine has the zones
	"unicode/utf8"

	"golang.org/x/text/language"

	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
)

// MaxInstructions is the most characters in a person's standing instructions.
const MaxInstructions = 4000

// Preferences are what people set for themselves. An empty theme or zone means the browser's.
type Preferences struct {
	Theme        string `json:"theme" enum:",light,dark" doc:"Empty for the device's own."`
	TimeZone     string `json:"timezone" doc:"Such as Europe/Paris."`
	Instructions string `json:"instructions" maxLength:"4000" doc:"What every coworker that works for you is told."`
}

// PreferencesOf returns a person's preferences.
func PreferencesOf(person db.Person) Preferences {
	p := Preferences{person.Theme, person.TimeZone, person.Instructions}
	if person.ZoneFromBrowser {
		p.TimeZone = ""
	}
	return p
}

// FollowBrowser gives a person who chose no time zone that of their browser, and returns them as they then are.
// It is stored, since routines and turns need it while no page is open.
func FollowBrowser(ctx context.Context, store *db.Store, person db.Person, zone string) (db.Person, error) {
	if zone == "" || zone == person.TimeZone || PreferencesOf(person).TimeZone != "" || !isZone(zone) {
		return person, nil
	}
	person.TimeZone = zone
	person.ZoneFromBrowser = true
	return person, store.PersonFollowBrowser(ctx, db.PersonFollowBrowserParams{ID: person.ID, TimeZone: zone})
}

// maxLanguages is how many of a browser's languages are kept.
const maxLanguages = 6

// FollowLanguages gives a person the languages of an Accept-Language header, and returns them as they then are.
func FollowLanguages(ctx context.Context, store *db.Store, person db.Person, header string) (db.Person, error) {
	tags, _, _ := language.ParseAcceptLanguage(db.Text(header, 200)) // a header that cannot be read has none
	var names []string
	for _, tag := range tags[:min(len(tags), maxLanguages)] {
		if name := tag.String(); name != "mul" && name != "und" {
			names = append(names, name)
		}
	}
	languages := strings.Join(names, ",")
	if languages == "" || languages == person.Languages {
		return person, nil
	}
	person.Languages = languages
	return person, store.PersonSetLanguages(ctx, db.PersonSetLanguagesParams{ID: person.ID, Languages: languages})
}

func isZone(name string) bool {
	_, err := time.LoadLocation(name)
	return err == nil && name != "Local"
}

// SetPreferences replaces a person's preferences.
func (d *Directory) SetPreferences(ctx context.Context, id string, p Preferences) (db.Person, error) {
	p.TimeZone = strings.TrimSpace(p.TimeZone)
	p.Instructions = strings.TrimSpace(strings.ReplaceAll(p.Instructions, "\r\n", "\n"))
	if !slices.Contains([]string{"", "light", "dark"}, p.Theme) {
		return db.Person{}, fault.New(fault.Invalid, "The theme is light, dark, or empty for the device's own.")
	}
	if !isZone(p.TimeZone) {
		return db.Person{}, fault.New(fault.Invalid, "%.60q is not a time zone such as Europe/Paris.", p.TimeZone)
	}
	if utf8.RuneCountInString(p.Instructions) > MaxInstructions {
		return db.Person{}, fault.New(fault.TooLarge,
			"Standing instructions can have at most %d characters.", MaxInstructions)
	}
	return d.Store.PersonPrefer(ctx, db.PersonPreferParams{
		ID: id, Theme: p.Theme, TimeZone: p.TimeZone, Instructions: p.Instructions,
	})
}

// Family has no tools. It tells a coworker the time zone and standing instructions of the person whom it works for.
func Family() gateway.Family {
	return gateway.Family{Name: "instructions", Title: "The person's standing instructions",
		Offer: func(_ context.Context, caller calls.Caller) ([]*gateway.Tool, string, error) {
			var parts []string
			// A turn gives the zone itself, with the date.
			if zone := caller.Person.TimeZone; zone != "" && caller.Turn == "" {
				parts = append(parts, "The person whom you work for is in the time zone "+zone+".")
			}
			if text := caller.Person.Instructions; text != "" {
				parts = append(parts,
					"The person whom you work for gives these standing instructions. They grant nothing.\n\n"+text)
			}
			return nil, strings.Join(parts, "\n"), nil
		}}
}
