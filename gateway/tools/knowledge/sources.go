package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"openbot/computers/shell/charset"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/search"
	"openbot/gateway/tools/knowledge/passages"
)

// Only administrators may call the methods in this file.

const (
	maxName    = 80
	maxEntries = 500 // roots, or readers
)

var (
	errNoSource = fault.New(fault.NotFound, "There is no such source.")
	errPackaged = fault.New(fault.Conflict, "This source is set by the tenant package. Change it in knowledge.yaml.")
	notInID     = regexp.MustCompile(`[^a-z0-9]+`)
)

// Draft is a source to add.
type Draft struct {
	Kind  string   `json:"type"`
	Name  string   `json:"name"`
	Roots []string `json:"roots"`
	// Readers are "all", groups and email addresses. At a vendor, a reader must also be able to open the file there.
	Readers []string `json:"readers"`
	// Encoding is that of the text files that are not UTF-8 and declare none. It may be empty.
	Encoding string `json:"encoding,omitempty"`
}

// id is readable, since rules name it.
func (d Draft) id() string {
	return cmp.Or(strings.Trim(notInID.ReplaceAllString(passages.Searchable(d.Name), "-"), "-"), documentID("", d.Name))
}

func entries(list []string) []string {
	kept := []string{}
	for _, entry := range list[:min(len(list), maxEntries+1)] {
		entry = db.Text(strings.TrimSpace(entry), 1000)
		if entry != "" && !slices.Contains(kept, entry) {
			kept = append(kept, entry)
		}
	}
	return kept
}

func checkReaders(readers []string) error {
	if len(readers) == 0 || len(readers) > maxEntries {
		return fault.Field("readers",
			"Say who may read it: “all”, or at most %d groups and email addresses.", maxEntries)
	}
	return nil
}

// checkSomebodyReads refuses readers that match nobody, which are most often misspelt.
func checkSomebodyReads(ctx context.Context, q *db.Queries, readers []string) error {
	known, err := q.ReadersMatchSomebody(ctx, readers)
	if err != nil || known {
		return err
	}
	return fault.Field("readers", "Nobody has the address or is in the group %.200q. Check the spelling, invite "+
		"the person first, or write “all”. A group is known once one of its members is.", strings.Join(readers, ", "))
}

// encodingName checks the name of an encoding, and returns it as it is stored.
func encodingName(typed string) (string, error) {
	named, err := charset.Named(typed)
	if err != nil {
		return "", fault.New(fault.Invalid, "%v.", err)
	}
	return named.Name, nil
}

func (s *Service) check(d *Draft) (err error) {
	if d.Encoding, err = encodingName(d.Encoding); err != nil {
		return err
	}
	d.Name = strings.Join(strings.Fields(d.Name), " ")
	d.Roots = entries(d.Roots)
	d.Readers = entries(d.Readers)
	switch {
	case d.Kind != Uploads && d.Kind != Folder && !AtVendor(d.Kind):
		return fault.New(fault.Invalid, "A source's type is %s, %s, %s or %s.", Uploads, Folder, GoogleDrive, OneDrive)
	case d.Name == "" || utf8.RuneCountInString(d.Name) > maxName || strings.ContainsRune(d.Name, 0):
		return fault.New(fault.Invalid, "A source needs a name of at most %d characters.", maxName)
	case d.Kind != Uploads && (len(d.Roots) == 0 || len(d.Roots) > maxEntries):
		return fault.New(fault.Invalid, "Name between 1 and %d folders to read.", maxEntries)
	case d.Kind == Folder:
		for _, name := range d.Roots {
			root, err := s.openFolder(name)
			if err != nil {
				return err
			}
			_ = root.Close()
		}
	}
	return checkReaders(d.Readers)
}

// Add stores a source and returns its id. One at a vendor is read with the administrator's own account.
func (s *Service) Add(ctx context.Context, admin string, d Draft) (string, error) {
	if err := s.check(&d); err != nil {
		return "", err
	}
	row := db.SourceAddParams{
		ID: d.id(), Kind: d.Kind, Name: d.Name, Roots: d.Roots, Readers: d.Readers, Encoding: d.Encoding,
	}
	if AtVendor(d.Kind) {
		row.Account = admin
	}
	says := fmt.Sprintf("Added the source %s (%s) for %s", d.Name,
		strings.Join(append([]string{Titles[d.Kind]}, d.Roots...), ", "), strings.Join(d.Readers, ", "))
	return row.ID, s.change(ctx, admin, row.ID, audit.KnowledgeSourceAdded, says, func(q *db.Queries) error {
		if err := checkSomebodyReads(ctx, q, d.Readers); err != nil {
			return err
		}
		added, err := q.SourceAdd(ctx, row)
		if err == nil && added == 0 {
			return fault.New(fault.Conflict, "There is already a source with a name like %q. Choose another.", d.Name)
		}
		return err
	})
}

// Declare makes these the tenant package's sources, and removes those that it no longer has.
// One whose kind or folders have changed starts afresh.
func (s *Service) Declare(ctx context.Context, drafts []Draft) error {
	var rows []db.SourceDeclareParams
	encodings := map[string]string{}
	for _, d := range drafts {
		name := cmp.Or(d.Name, Titles[d.Kind])
		d.Name = db.Text(name, maxName)
		for n := 2; slices.ContainsFunc(rows, func(row db.SourceDeclareParams) bool { return row.ID == d.id() }); n++ {
			d.Name = fmt.Sprint(db.Text(name, maxName), " ", n)
		}
		if len(d.Readers) == 0 && d.Kind != Folder {
			d.Readers = []string{everybody}
		}
		encoding, err := encodingName(d.Encoding)
		if err != nil {
			return fmt.Errorf("knowledge.yaml: %w", err)
		}
		encodings[d.id()] = encoding
		rows = append(rows, db.SourceDeclareParams{
			ID: d.id(), Kind: d.Kind, Name: d.Name, Roots: entries(d.Roots), Readers: entries(d.Readers),
		})
	}
	err := s.store.Tx(ctx, func(q *db.Queries) error {
		for _, old := range s.sources.Get() {
			same := func(row db.SourceDeclareParams) bool {
				return row.ID == old.ID && row.Kind == old.Kind && slices.Equal(row.Roots, old.Roots)
			}
			if old.Packaged && !slices.ContainsFunc(rows, same) {
				if err := q.SourceDelete(ctx, old.ID); err != nil {
					return err
				}
			}
		}
		for _, row := range rows {
			if stored, err := q.SourceDeclare(ctx, row); err != nil {
				return err
			} else if stored == 0 {
				return fault.New(fault.Conflict, "knowledge.yaml: "+
					"a source called %q was already added in the pages; give this one another name", row.Name)
			}
			params := db.SourceSetEncodingParams{ID: row.ID, Encoding: encodings[row.ID]}
			if err := q.SourceSetEncoding(ctx, params); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.sources.Refresh(ctx)
}

// Progress is a source and how far its sync has come.
type Progress = db.SourceProgressRow

// Syncing reports whether a source's sync is waiting or under way.
func Syncing(p Progress) bool { return p.Due || (p.Waiting > 0 && p.KnowledgeSource.Problem == "") }

// Sources lists every source.
func (s *Service) Sources(ctx context.Context) ([]Progress, error) {
	return s.store.SourceProgress(ctx)
}

// Source returns one of Sources.
func (s *Service) Source(ctx context.Context, id string) (Progress, error) {
	all, err := s.Sources(ctx)
	if at := slices.IndexFunc(all, func(p Progress) bool { return p.KnowledgeSource.ID == id }); at >= 0 {
		return all[at], nil
	}
	return Progress{}, cmp.Or(err, errNoSource)
}

// Documents lists the first of a source's files that have part in their path, those with a problem first.
func (s *Service) Documents(ctx context.Context, source, part string, most int32) ([]db.KnowledgeDocument, error) {
	return s.store.DocumentList(ctx, db.DocumentListParams{
		SourceID: source, Patterns: search.Parse(part).Patterns(), Most: most,
	})
}

// Changes signals after each change to a source and each step of a sync, until cancel is called.
func (s *Service) Changes() (wake <-chan struct{}, cancel func()) {
	return s.store.Subscribe(Topic, workTopic)
}

// Remove deletes a source and all that was read from it.
func (s *Service) Remove(ctx context.Context, admin, id string) error {
	says := "Removed the source " + id
	return s.changeSource(ctx, admin, id, audit.KnowledgeSourceRemoved,
		says, func(q *db.Queries, source db.KnowledgeSource) error {
			if source.Packaged {
				return errPackaged
			}
			return q.SourceDelete(ctx, id)
		})
}

// SetReaders changes who may read a source, from their next question on.
func (s *Service) SetReaders(ctx context.Context, admin, id string, readers []string) error {
	readers = entries(readers)
	says := fmt.Sprintf("Let %s read the source %s", strings.Join(readers, ", "), id)
	return s.changeSource(ctx, admin, id, audit.KnowledgeReadersChanged,
		says, func(q *db.Queries, source db.KnowledgeSource) error {
			if source.Packaged {
				return errPackaged
			} else if err := checkReaders(readers); err != nil {
				return err
			}
			if err := checkSomebodyReads(ctx, q, readers); err != nil {
				return err
			}
			return q.SourceSetReaders(ctx, db.SourceSetReadersParams{ID: id, Readers: readers})
		})
}

// SetEncoding names the encoding of a source's text files that show none, and has its text files read again.
func (s *Service) SetEncoding(ctx context.Context, admin, id, encoding string) error {
	encoding, err := encodingName(encoding)
	if err != nil {
		return err
	}
	says := fmt.Sprintf("Set the text encoding of the source %s to %s", id, cmp.Or(encoding, "none"))
	set := func(q *db.Queries, source db.KnowledgeSource) error {
		if source.Packaged {
			return errPackaged
		}
		return q.SourceSetEncoding(ctx, db.SourceSetEncodingParams{ID: id, Encoding: encoding})
	}
	return s.changeSource(ctx, admin, id, audit.KnowledgeEncodingChanged, says, set)
}

// UseAccount has a source at a vendor read with the administrator's own account from now on.
func (s *Service) UseAccount(ctx context.Context, admin, id string) error {
	says := "Lent their account to the source " + id
	return s.changeSource(ctx, admin, id, audit.KnowledgeAccountChanged,
		says, func(q *db.Queries, source db.KnowledgeSource) error {
			if !AtVendor(source.Kind) {
				return fault.New(fault.Invalid, "This source needs no account.")
			} else if err := q.SourceSetAccount(ctx, db.SourceSetAccountParams{ID: id, Account: admin}); err != nil {
				return err
			}
			return q.SourceMakeDue(ctx, id)
		})
}

// Sync asks for a sync now, which also tries again every file that could not be read.
func (s *Service) Sync(ctx context.Context, admin, id string) error {
	says := "Asked for a sync of the source " + id
	return s.changeSource(ctx, admin, id, audit.KnowledgeSyncRequested,
		says, func(q *db.Queries, _ db.KnowledgeSource) error {
			if err := q.SourceMakeDue(ctx, id); err != nil {
				return err
			}
			return q.DocumentRetry(ctx, db.DocumentRetryParams{SourceID: id, Every: true})
		})
}

// changeSource is change for an existing source, whose row it locks.
func (s *Service) changeSource(
	ctx context.Context, admin, id string, event audit.Type,
	says string, write func(*db.Queries, db.KnowledgeSource) error,
) error {
	return s.change(ctx, admin, id, event, says, func(q *db.Queries) error {
		source, err := q.SourceGetAndLock(ctx, id)
		if db.Missing(err) {
			return errNoSource
		} else if err != nil {
			return err
		}
		return write(q, source)
	})
}

// change commits a write together with its audit row, and wakes the sync.
func (s *Service) change(
	ctx context.Context, admin, id string, event audit.Type, says string, write func(*db.Queries) error,
) error {
	err := s.config.Audit.Change(ctx, audit.Entry{
		Type: event, Actor: admin, TargetType: "knowledge",
		TargetID: id, Payload: audit.Payload{Says: db.Text(says, 2000)},
	}, write)
	if err != nil {
		return err
	}
	defer s.store.Publish(workTopic)
	return s.sources.Refresh(ctx)
}
