package knowledge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"openbot/db"
	"openbot/gateway/people/accounts"
)

const (
	everybody = "all"
	// accessTimeout limits the wait for a vendor to say whether a file may be opened.
	accessTimeout = 10 * time.Second
)

// accessCheck decides what a person may open during one search or read. Nothing is cached beyond that.
type accessCheck struct {
	*Service
	person db.Person
	// open are the sources that name the person, by id.
	open map[string]db.KnowledgeSource

	mu       sync.Mutex
	verdicts map[string]bool
	// notes tell the person what could not be searched.
	notes []string
}

// newAccessCheck reads the person and the sources again, since either may change during a turn.
func (s *Service) newAccessCheck(ctx context.Context, person string) (*accessCheck, error) {
	who, err := s.store.PersonGet(ctx, person)
	if err != nil {
		return nil, err
	}
	sources, err := s.store.SourceList(ctx)
	a := &accessCheck{Service: s, person: who, open: map[string]db.KnowledgeSource{}, verdicts: map[string]bool{}}
	for _, source := range sources {
		if isReader(source, who) {
			a.open[source.ID] = source
		}
	}
	return a, err
}

// isReader reports whether a source's readers include a person.
// Being an administrator is not enough, and "all" leaves auditors out.
func isReader(source db.KnowledgeSource, person db.Person) bool {
	return person.RemovedAt == nil && slices.ContainsFunc(source.Readers, func(reader string) bool {
		same := func(name string) bool { return strings.EqualFold(name, reader) }
		if strings.Contains(reader, "@") && same(person.Email) {
			return true
		}
		return (same(everybody) && person.Role != "auditor") || slices.ContainsFunc(person.Groups, same)
	})
}

// mayOpen checks the source's readers, then asks the vendor as the person. No answer counts as a refusal.
func (a *accessCheck) mayOpen(ctx context.Context, document db.KnowledgeDocument) bool {
	source, named := a.open[document.SourceID]
	if !named || !AtVendor(source.Kind) {
		return named
	}
	a.mu.Lock()
	may, known := a.verdicts[document.ID]
	a.mu.Unlock()
	if known {
		return may
	}
	ctx, cancel := context.WithTimeout(ctx, accessTimeout)
	defer cancel()
	may, err := a.drive(source.Kind, a.person.ID).MayOpen(ctx, document.Key)
	if errors.Is(err, accounts.ErrNotConnected) {
		a.note(a.notConnected(source.Kind))
	} else if err != nil {
		a.note(Titles[source.Kind] +
			" did not say whether some files may be opened, so they are left out. Try again shortly.")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.verdicts[document.ID] = may
	return may
}

func (a *accessCheck) notConnected(kind string) string {
	return fmt.Sprintf("Files in %s are left out until the person connects their account "+
		"at <%s/settings/connected-accounts/%s>.", Titles[kind], a.config.PublicURL, kind)
}

func (a *accessCheck) note(text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Contains(a.notes, text) {
		a.notes = append(a.notes, text)
	}
}

// searchable returns the ids of the sources worth searching: those at a vendor only if the person has an account there.
func (a *accessCheck) searchable(ctx context.Context) (ids []string) {
	for id, source := range a.open {
		if AtVendor(source.Kind) {
			if source.ListedAt == nil {
				a.note(fmt.Sprintf("The source %s has not been synced yet. "+
					"An administrator can see why at <%s/admin/connectors>.", source.Name, a.config.PublicURL))
				continue
			}
			if account, err := a.config.Accounts.Get(ctx, a.person.ID, source.Kind); err != nil ||
				account.ConnectedAt == nil {
				a.note(a.notConnected(source.Kind))
				continue
			}
		}
		ids = append(ids, id)
	}
	return ids
}
