// Package knowledge makes the organisation's documents searchable by coworkers. A sync lists each
// source, reads what has changed into passages, and drops what is gone. A search ranks passages
// by their words and, with pgvector and an embedding model, by their meaning. Whether a person
// may open a document is decided each time that they or their coworker ask for it.
package knowledge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"

	"openbot/computers/shell"
	"openbot/db"
	"openbot/gateway/audit"
	"openbot/gateway/ops/disk"
	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/knowledge/drives"
	"openbot/gateway/vault"
)

// The kinds of source.
const (
	Uploads     = "upload"
	Folder      = "folder"
	GoogleDrive = "google-drive"
	OneDrive    = "microsoft-onedrive"
	Samples     = "samples"
)

// Titles name the kinds of source.
var Titles = map[string]string{
	Uploads: "Uploaded files", Folder: "Folder on the server",
	GoogleDrive: "Google Drive", OneDrive: "OneDrive", Samples: "Sample documents",
}

// The limits.
const (
	MaxFile      = 50_000_000 // bytes
	MaxText      = 5_000_000  // bytes of one file's text
	MaxDocuments = 50_000     // in one source
)

// Topic is published when a sync has made progress.
const Topic = "knowledge"

// Config is what the service needs.
type Config struct {
	Store    *db.Store
	Audit    *audit.Log
	Vault    *vault.Vault
	Accounts *accounts.Service
	// Disk stops uploads and the sync while it is nearly full.
	Disk disk.Reserve
	// Extract reads a document in confinement, as desktop.Documents does.
	Extract func(ctx context.Context, content io.Reader, limit int) (shell.Text, error)
	// Client reaches the vendors, and ModelClient the embedding model.
	Client, ModelClient *http.Client
	// GoogleURL and GraphURL replace the addresses of the vendors' APIs.
	GoogleURL, GraphURL string
	// PublicURL begins each passage's link.
	PublicURL string
	// DataDir is never read, whatever folder a source names.
	DataDir string
	// Samples are the files of a source of that kind.
	Samples fs.FS
	// Paused, if set, reports whether a person's work is paused, or with "" everybody's. No model is then called.
	Paused func(person string) bool
}

func (c Config) paused(person string) bool { return c.Paused != nil && c.Paused(person) }

// Service is the deployment's knowledge. Run must be running, on some replica, for anything to be synced.
type Service struct {
	config  Config
	store   *db.Store
	sources *db.Mirror[[]db.KnowledgeSource]
}

// New returns the service.
func New(ctx context.Context, config Config) (*Service, error) {
	sources, err := db.NewMirror(ctx, config.Store, "knowledge_sources", config.Store.SourceList)
	return &Service{config: config, store: config.Store, sources: sources}, err
}

// AtVendor reports whether a kind of source is read, and checked, with people's own accounts.
func AtVendor(kind string) bool { return kind == GoogleDrive || kind == OneDrive }

func (s *Service) drive(kind, person string) drives.Drive {
	api := drives.API{Person: person, Accounts: s.config.Accounts, Client: s.config.Client}
	if kind == GoogleDrive {
		api.Provider = accounts.GoogleDrive
		api.Base = cmp.Or(s.config.GoogleURL, drives.GoogleBase)
		return drives.Google{API: api}
	}
	api.Provider = accounts.OneDrive("")
	api.Base = cmp.Or(s.config.GraphURL, drives.GraphBase)
	return drives.OneDrive{API: api}
}

// documentID stays the same when a file is changed, or removed and added again, so that links to it do.
func documentID(source, key string) string {
	sum := sha256.Sum256([]byte(source + "\x00" + key))
	return fmt.Sprintf("%x", sum[:10])
}
