package knowledge

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/base/search"
)

const (
	// MaxResults is how many passages a search returns.
	MaxResults  = 8
	maxQuestion = 1000
	// rankDepth is how many passages each ranking returns, and so how far a search looks for permitted ones.
	rankDepth = 60
	// rankFusionK is the constant of reciprocal rank fusion, at its usual value.
	rankFusionK = 60
)

// Passage is a part of a document that a person may open.
type Passage struct {
	Source                db.KnowledgeSource
	Document              db.KnowledgeDocument
	Anchor, Heading, Text string
}

// Link is the path of the passage's page.
func (p Passage) Link() string { return "/knowledge/" + p.Document.ID + "/" + p.Anchor }

// SearchResult is the answer to a search.
type SearchResult struct {
	Passages []Passage
	// Notes say what was not searched, and what to do about it.
	Notes []string
}

// Search returns the passages that best answer a question, of those that the person may open now.
func (s *Service) Search(ctx context.Context, person, question string) (SearchResult, error) {
	a, err := s.newAccessCheck(ctx, person)
	if err != nil {
		return SearchResult{}, err
	} else if len(a.open) == 0 {
		note := "No documents are connected for this person yet. " +
			"An administrator can upload files, or add a folder, Google Drive or OneDrive, at <" +
			s.config.PublicURL + "/admin/connectors>."
		return SearchResult{Notes: []string{note}}, nil
	}
	sources := a.searchable(ctx)
	ids, err := a.rank(ctx, sources, db.Text(question, maxQuestion))
	if err != nil {
		return SearchResult{}, err
	}
	rows, err := s.store.PassageGetAll(ctx, db.PassageGetAllParams{Ids: ids, Sources: sources})
	var found []Passage
	for batch := range slices.Chunk(rows, MaxResults) {
		if len(found) >= MaxResults {
			break
		}
		found = append(found, a.permitted(ctx, batch)...)
	}
	return SearchResult{found[:min(len(found), MaxResults)], a.notes}, err
}

// rank joins the two rankings. If the model fails, or the question quotes a phrase, words alone decide.
func (a *accessCheck) rank(ctx context.Context, sources []string, question string) ([]int64, error) {
	if phrases := (search.Query{Phrases: search.Parse(question).Phrases}).Patterns(); len(phrases) > 0 {
		if ids, err := a.byWords(ctx, sources, question, phrases); err != nil || len(ids) > 0 {
			return ids, err
		}
		a.note("No passage has the quoted words in that order, so they were looked for one by one.")
	}
	var meaning []int64
	var asking sync.WaitGroup
	asking.Go(func() {
		if a.config.paused(a.person.ID) {
			a.note("Work is paused, so only passages with the question's own words were found.")
			return
		}
		var err error
		if meaning, err = a.byMeaning(ctx, sources, question); err != nil {
			slog.Warn("a search went by words alone", "error", err)
			a.note("The embedding model did not answer, so only passages with the question's own words were found.")
		}
	})
	words, err := a.byWords(ctx, sources, question, nil)
	asking.Wait()

	var ids []int64
	scores := map[int64]float64{}
	for _, ranking := range [][]int64{words, meaning} {
		for place, id := range ranking {
			if scores[id] == 0 {
				ids = append(ids, id)
			}
			scores[id] += 1 / float64(rankFusionK+place+1)
		}
	}
	slices.SortStableFunc(ids, func(a, b int64) int { return cmp.Compare(scores[b], scores[a]) })
	return ids, err
}

// permitted returns the passages that the person may open. It checks their documents concurrently, each once.
func (a *accessCheck) permitted(ctx context.Context, rows []db.PassageGetAllRow) (found []Passage) {
	var checking sync.WaitGroup
	checked := map[string]bool{}
	for _, row := range rows {
		if document := row.KnowledgeDocument; !checked[document.ID] {
			checked[document.ID] = true
			checking.Go(func() { a.mayOpen(ctx, document) })
		}
	}
	checking.Wait()
	for _, row := range rows {
		if document := row.KnowledgeDocument; a.mayOpen(ctx, document) {
			found = append(found, Passage{a.open[document.SourceID], document, row.Anchor, row.Heading, row.Text})
		}
	}
	return found
}

// Excerpt is a run of a document's passages.
type Excerpt struct {
	Passages []Passage
	// Changed is set when the passage is no longer in the document. The document's beginning is given instead.
	Changed bool
	// Earlier and Later are the links of the passages next to it, if there are any.
	Earlier, Later string
}

const noDocument = "There is no such document, or it is not one that you may open."

// Open returns a passage with some before and after it, if the person may open its document now.
// With no anchor it is the first.
func (s *Service) Open(
	ctx context.Context, person, document, anchor string, before, after int32,
) (e Excerpt, err error) {
	a, err := s.newAccessCheck(ctx, person)
	if err != nil {
		return e, err
	}
	row, err := s.store.DocumentGet(ctx, db.Text(document, 100))
	if db.Missing(err) || (err == nil && !a.mayOpen(ctx, row)) {
		return e, fault.New(fault.NotFound, "%s", strings.Join(append([]string{noDocument}, a.notes...), " "))
	} else if err != nil {
		return e, err
	}
	at, err := s.store.PassageFind(ctx, db.PassageFindParams{DocumentID: row.ID, Anchor: db.Text(anchor, 100)})
	if db.Missing(err) {
		at = 1
		e.Changed = anchor != ""
	} else if err != nil {
		return e, err
	}
	rows, err := s.store.PassageRange(ctx, db.PassageRangeParams{
		DocumentID: row.ID, Position: at - before - 1, Limit: before + after + 3,
	})
	for _, p := range rows {
		passage := Passage{a.open[row.SourceID], row, p.Anchor, p.Heading, p.Text}
		switch {
		case p.Position < at-before:
			e.Earlier = passage.Link()
		case p.Position <= at+after:
			e.Passages = append(e.Passages, passage)
		case e.Later == "":
			e.Later = passage.Link()
		}
	}
	if err == nil && len(e.Passages) == 0 {
		err = fault.New(fault.NotFound,
			"%s has no text to show. %s", row.Path, cmp.Or(row.Problem, "It is still being read."))
	}
	return e, err
}
