package drives

import (
	"context"
	"net/http"
	"net/url"
	"slices"
)

// inDrive aims a query at a shared drive's feed, or with no id at the person's own.
func inDrive(drive string, query url.Values) url.Values {
	if drive != "" {
		query.Set("driveId", drive)
	}
	return query
}

// start takes a cursor in each feed before it walks, so that a change made meanwhile is not missed.
// Only a shared drive's members may follow its feed. Anybody else gets no cursor, and walks each time.
func (g Google) start(ctx context.Context, tree *Tree, roots []string, tops map[string]Node) error {
	*tree = Tree{Cursors: map[string]string{}, Roots: roots, Nodes: map[string]Node{}}
	for _, top := range tops {
		if _, asked := tree.Cursors[top.Drive]; asked {
			continue
		}
		var answer struct{ StartPageToken string }
		err := g.JSON(ctx, g.address("/changes/startPageToken", inDrive(top.Drive, url.Values{})), &answer)
		if err != nil && (top.Drive == "" || !hasStatus(err, http.StatusForbidden, http.StatusNotFound)) {
			return err
		}
		tree.Cursors[top.Drive] = answer.StartPageToken
	}
	return g.walk(ctx, tree, slices.Clone(roots))
}

// follow applies the feeds. They tell of a folder that moved in, but not of what it holds, so a new folder is walked.
func (g Google) follow(ctx context.Context, tree *Tree) error {
	changed := map[string]googleFile{}
	for drive := range tree.Cursors {
		files, err := g.changes(ctx, tree, drive)
		if err != nil {
			return err
		}
		for id, file := range files {
			// A file that has left one feed may be in another.
			if file.ID != "" {
				changed[id] = file
			} else if _, elsewhere := changed[id]; !elsewhere && tree.Nodes[id].Drive == drive {
				changed[id] = googleFile{Trashed: true}
			}
		}
	}
	var arrived []string
	for id, file := range changed {
		_, known := tree.Nodes[id]
		_, inside := tree.Nodes[file.node().Parent]
		switch {
		case file.Trashed:
			delete(tree.Nodes, id)
		case known || inside:
			tree.Nodes[id] = file.node()
			if !known && file.MimeType == googleFolder {
				arrived = append(arrived, id)
			}
		}
	}
	return g.walk(ctx, tree, arrived)
}

// changes reads one feed to its end, and gives each file's last state. One that has left the feed is empty.
func (g Google) changes(ctx context.Context, tree *Tree, drive string) (map[string]googleFile, error) {
	files := map[string]googleFile{}
	for token := tree.Cursors[drive]; token != ""; {
		var page struct {
			NextPageToken, NewStartPageToken string
			Changes                          []struct {
				FileID string
				File   googleFile
			}
		}
		query := inDrive(drive, url.Values{
			"pageToken":                 {token},
			"pageSize":                  {"1000"},
			"includeItemsFromAllDrives": {"true"},
			"fields":                    {"nextPageToken,newStartPageToken,changes(fileId,file(" + googleFields + "))"},
		})
		if err := g.JSON(ctx, g.address("/changes", query), &page); err != nil {
			return nil, err
		}
		for _, change := range page.Changes {
			files[change.FileID] = change.File
		}
		token = page.NextPageToken
		tree.Cursors[drive] = page.NewStartPageToken
	}
	return files, nil
}
