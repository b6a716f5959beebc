package drives

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
)

// GoogleBase is the address of Google Drive's API.
const GoogleBase = "https://www.googleapis.com/drive/v3"

const (
	googleFolder = "application/vnd.google-apps.folder"
	googleFields = "id,name,mimeType,parents,driveId,trashed,md5Checksum,modifiedTime,webViewLink"
)

// exports are the forms in which Google's own documents are downloaded, and the extension that says so.
var exports = map[string]struct{ as, extension string }{
	"application/vnd.google-apps.document":     {"text/plain", ".gdoc"},
	"application/vnd.google-apps.presentation": {"text/plain", ".gslides"},
	"application/vnd.google-apps.spreadsheet": {
		"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx",
	},
}

// Google is a Google Drive. A root is a folder's link, or its path from My Drive or Shared with me.
// A file's key is its id, and then after a space the form in which it is exported.
type Google struct{ API }

type googleFile struct {
	ID, Name, MimeType, DriveID            string
	Parents                                []string
	Trashed                                bool
	MD5Checksum, ModifiedTime, WebViewLink string
}

func (f googleFile) node() Node {
	node := Node{Name: f.Name, Parent: cmp.Or(f.Parents...), Drive: f.DriveID}
	if export := exports[f.MimeType]; f.MimeType != googleFolder {
		node.Name += export.extension
		node.Key = strings.TrimSpace(f.ID + " " + export.as)
		node.URL = f.WebViewLink
		node.Version = cmp.Or(f.MD5Checksum, f.ModifiedTime)
	}
	return node
}

func (g Google) address(path string, query url.Values) string {
	query.Set("supportsAllDrives", "true")
	return g.Base + path + "?" + query.Encode()
}

// List implements Drive.
func (g Google) List(ctx context.Context, roots []string, tree *Tree) (files []File, err error) {
	tops := map[string]Node{}
	ids := make([]string, len(roots))
	for i, root := range roots {
		folder, err := g.find(ctx, root)
		if err != nil {
			return nil, err
		}
		tops[folder.ID] = folder.node()
		ids[i] = folder.ID
	}
	restart := !slices.Equal(tree.Roots, ids) ||
		slices.ContainsFunc(ids, func(id string) bool { return tree.Cursors[tops[id].Drive] == "" })
	if !restart {
		err = g.follow(ctx, tree)
		restart = hasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusGone)
	}
	if restart {
		err = g.start(ctx, tree, ids, tops)
	}
	if err != nil {
		return nil, err
	}
	maps.Copy(tree.Nodes, tops)
	for id, node := range tree.Nodes {
		if path, ok := tree.pathOf(id, func(id string) bool { return slices.Contains(ids, id) }); !ok {
			delete(tree.Nodes, id)
		} else if node.Key != "" {
			files = append(files, File{node.Key, path, node.URL, node.Version})
		}
	}
	return files, nil
}

func (g Google) walk(ctx context.Context, tree *Tree, folders []string) error {
	walked := map[string]bool{}
	for ; len(folders) > 0; folders = folders[1:] {
		if walked[folders[0]] {
			continue
		}
		walked[folders[0]] = true
		children, err := g.query(ctx, Quote(folders[0])+" in parents")
		if err != nil && !hasStatus(err, http.StatusNotFound) {
			return err
		}
		for _, child := range children {
			tree.Nodes[child.ID] = child.node()
			if child.MimeType == googleFolder {
				folders = append(folders, child.ID)
			}
		}
		if len(tree.Nodes) > maxNodes {
			return errTooMany
		}
	}
	return nil
}

// query returns every page. One may be empty and still not be the last.
func (g Google) query(ctx context.Context, q string) (files []googleFile, err error) {
	query := url.Values{
		"q":                         {q + " and trashed = false"},
		"pageSize":                  {"1000"},
		"includeItemsFromAllDrives": {"true"},
		"corpora":                   {"allDrives"},
		"fields":                    {"nextPageToken,incompleteSearch,files(" + googleFields + ")"},
	}
	for len(files) <= maxNodes {
		var page struct {
			NextPageToken    string
			IncompleteSearch bool
			Files            []googleFile
		}
		if err := g.JSON(ctx, g.address("/files", query), &page); err != nil {
			return nil, err
		} else if page.IncompleteSearch {
			return nil, fault.New(fault.Unavailable,
				"Google Drive listed only part of a folder, so nothing was changed.")
		}
		files = append(files, page.Files...)
		if page.NextPageToken == "" {
			return files, nil
		}
		query.Set("pageToken", page.NextPageToken)
	}
	return nil, errTooMany
}

var (
	folderLink = regexp.MustCompile(`^https://drive\.google\.com/.*(?:folders/|[?&]id=)([\w-]+)`)
	escapes    = strings.NewReplacer(`\`, `\\`, `'`, `\'`)
)

// Quote writes text as a string in a search of Google Drive.
func Quote(text string) string { return "'" + escapes.Replace(text) + "'" }

func (g Google) find(ctx context.Context, root string) (folder googleFile, err error) {
	missing := fault.New(fault.NotFound, "The account has no folder %q in Google Drive.", root)
	names := strings.FieldsFunc(root, func(r rune) bool { return r == '/' })
	id := "root"
	if link := folderLink.FindStringSubmatch(root); link != nil {
		names = nil
		id = link[1]
	}
	if len(names) == 0 {
		err = g.JSON(ctx, g.address("/files/"+id, url.Values{"fields": {googleFields}}), &folder)
		if hasStatus(err, http.StatusNotFound) || (err == nil && (folder.Trashed || folder.MimeType != googleFolder)) {
			err = missing
		}
		return folder, err
	}
	within := "'root' in parents"
	for i, name := range names {
		called := " and name = " + Quote(name) + " and mimeType = " + Quote(googleFolder)
		found, err := g.query(ctx, within+called)
		// Anybody can share a folder of any name, so the account's own comes first.
		if err == nil && len(found) == 0 && i == 0 {
			found, err = g.query(ctx, "sharedWithMe = true"+called)
		}
		switch {
		case err != nil:
			return folder, err
		case len(found) == 0:
			return folder, missing
		case len(found) > 1:
			return folder, fault.New(fault.Conflict,
				"Several folders in Google Drive are called %q. Name the one that you mean by its link.", name)
		}
		folder = found[0]
		within = Quote(found[0].ID) + " in parents"
	}
	return folder, nil
}

// Download implements Drive.
func (g Google) Download(ctx context.Context, key string, limit int64) ([]byte, error) {
	id, as, exported := strings.Cut(key, " ")
	if exported {
		return g.Get(ctx, g.Base+"/files/"+url.PathEscape(id)+"/export?mimeType="+url.QueryEscape(as), limit)
	}
	return g.Get(ctx, g.address("/files/"+url.PathEscape(id), url.Values{"alt": {"media"}}), limit)
}

// MayOpen implements Drive.
func (g Google) MayOpen(ctx context.Context, key string) (bool, error) {
	id, _, _ := strings.Cut(key, " ")
	var file googleFile
	err := g.JSON(ctx, g.address("/files/"+url.PathEscape(id), url.Values{"fields": {"id,trashed"}}), &file)
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return false, nil
	}
	return err == nil && file.ID == id && !file.Trashed, err
}
