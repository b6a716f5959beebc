package api

import (
	"time"

	"openbot/db"
	"openbot/gateway/tools/knowledge"
	"openbot/handlers"
)

// Sources serves the sources of documents to administrators.
type Sources struct{ Knowledge *knowledge.Service }

func (h Sources) operations(r *registry) {
	r.tag = "Knowledge"
	add(r, r.Admin, h.list, operation{
		ID: "listSources", Route: "GET /api/admin/connectors", Summary: "List the sources",
	})
	add(r, r.Admin, h.create, operation{
		ID: "addSource", Route: "POST /api/admin/connectors", Status: 201, Summary: "Add a source",
		Example: `{"type": "upload", "name": "Policies", "readers": ["all"]}`,
	})
	add(r, r.Admin, h.get, operation{
		ID: "getSource", Route: "GET /api/admin/connectors/{source}", Summary: "Read a source and its files",
	})
	add(r, r.Admin, h.remove, operation{
		ID: "removeSource", Route: "DELETE /api/admin/connectors/{source}", Summary: "Remove a source",
	})
	add(r, r.Admin, h.sync, operation{
		ID: "syncSource", Route: "POST /api/admin/connectors/{source}/sync", Summary: "Ask for a sync",
	})
	add(r, r.Admin.Limit(knowledge.MaxFile), h.upload, operation{
		ID: "uploadDocument", Route: "POST /api/admin/connectors/{source}/files",
		Summary: "Upload a file, in place of one of the same name", Takes: anyFile,
	})
	add(r, r.Admin, h.deleteUpload, operation{
		ID: "deleteDocument", Route: "DELETE /api/admin/connectors/{source}/files/{document}",
		Summary: "Delete an uploaded file",
	})
	add(r, r.Admin, h.setModel, operation{
		ID: "setEmbeddingModel", Route: "PUT /api/admin/embedding-model", Summary: "Turn on search by meaning",
		Description: "The database needs pgvector.",
		Example:     `{"baseUrl": "https://models.example.com/v1", "model": "embed"}`,
	})
	add(r, r.Admin, h.removeModel, operation{
		ID: "removeEmbeddingModel", Route: "DELETE /api/admin/embedding-model", Summary: "Search by words alone",
	})
}

// Source is where documents come from, and how its sync stands.
type Source struct {
	ID        string     `json:"id"`
	Type      string     `json:"type" enum:"upload,folder,google-drive,microsoft-onedrive,samples"`
	Name      string     `json:"name"`
	Roots     []string   `json:"roots"`
	Readers   []string   `json:"readers"`
	Problem   string     `json:"problem"`
	Syncing   bool       `json:"syncing"`
	SyncedAt  *time.Time `json:"syncedAt"`
	Documents int64      `json:"documents"`
	Waiting   int64      `json:"waiting"`
	Failed    int64      `json:"failed"`
}

func sourceOf(p knowledge.Progress) Source {
	s := p.KnowledgeSource
	return Source{
		ID: s.ID, Type: s.Kind, Name: s.Name, Roots: listed(s.Roots), Readers: listed(s.Readers), Problem: s.Problem,
		Syncing: knowledge.Syncing(p), SyncedAt: s.ListedAt, Documents: p.Documents, Waiting: p.Waiting,
		Failed: p.Failed,
	}
}

type sourceList struct {
	Sources []Source `json:"sources"`
}

func (h Sources) list(r request, _ none) (sourceList, error) {
	sources, err := h.Knowledge.Sources(r)
	return sourceList{handlers.Map(sources, sourceOf)}, err
}

type newSource struct {
	Type    string   `json:"type" enum:"upload,folder,google-drive,microsoft-onedrive"`
	Name    string   `json:"name"`
	Roots   []string `json:"roots,omitempty"`
	Readers []string `json:"readers" doc:"'all', groups and email addresses."`
}

func (h Sources) create(r request, in newSource) (created, error) {
	draft := knowledge.Draft{Kind: in.Type, Name: in.Name, Roots: in.Roots, Readers: in.Readers}
	id, err := h.Knowledge.Add(r, r.person.ID, draft)
	return created{id}, err
}

const filesPerAnswer = 200

type sourceQuery struct {
	Filter string `query:"q" doc:"A part of the files' paths."`
}

type sourceWithFiles struct {
	Source
	Files []sourceFile `json:"files" maxItems:"200"`
}

type sourceFile struct {
	ID      string `json:"id"`
	Path    string `json:"path"`
	Problem string `json:"problem"`
}

func (h Sources) get(r request, in sourceQuery) (sourceWithFiles, error) {
	progress, err := h.Knowledge.Source(r, r.param("source"))
	if err != nil {
		return sourceWithFiles{}, err
	}
	files, err := h.Knowledge.Documents(r, r.param("source"), in.Filter, filesPerAnswer)
	return sourceWithFiles{sourceOf(progress), handlers.Map(files, func(d db.KnowledgeDocument) sourceFile {
		return sourceFile{ID: d.ID, Path: d.Path, Problem: d.Problem}
	})}, err
}

func (h Sources) remove(r request, _ none) (none, error) {
	return none{}, h.Knowledge.Remove(r, r.person.ID, r.param("source"))
}

func (h Sources) sync(r request, _ none) (none, error) {
	return none{}, h.Knowledge.Sync(r, r.person.ID, r.param("source"))
}

type uploadQuery struct {
	Name string `query:"name" required:"true" doc:"With its extension."`
}

func (h Sources) upload(r request, in uploadQuery) (none, error) {
	return none{}, h.Knowledge.Upload(r, r.person.ID, r.param("source"), in.Name, r.echo.Request().Body)
}

func (h Sources) deleteUpload(r request, _ none) (none, error) {
	return none{}, h.Knowledge.DeleteUpload(r, r.person.ID, r.param("source"), r.param("document"))
}

type embeddingModel struct {
	BaseURL string `json:"baseUrl"`
	Model   string `json:"model"`
	Key     string `json:"key,omitempty"`
}

func (h Sources) setModel(r request, in embeddingModel) (none, error) {
	model := knowledge.Model{BaseURL: in.BaseURL, Name: in.Model, Key: in.Key}
	return none{}, h.Knowledge.SetModel(r, r.person.ID, model)
}

func (h Sources) removeModel(r request, _ none) (none, error) {
	return none{}, h.Knowledge.RemoveModel(r, r.person.ID)
}
