package drives

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"openbot/gateway/base/fault"
)

// GraphBase is the address of Microsoft Graph.
const GraphBase = "https://graph.microsoft.com/v1.0"

// OneDrive is a person's own OneDrive. A root is a folder's path. A file's key is its address below the API's.
type OneDrive struct{ API }

type graphItem struct {
	ID, Name, ETag, WebURL string
	ParentReference        struct{ ID, DriveID string }
	Root, Deleted          *struct{}
	File                   *struct{ Hashes struct{ QuickXorHash string } }
}

func (i graphItem) node() Node {
	node := Node{Name: i.Name, Parent: i.ParentReference.ID}
	if i.File != nil {
		node.Key = "/drives/" + url.PathEscape(i.ParentReference.DriveID) + "/items/" + url.PathEscape(i.ID)
		node.URL = i.WebURL
		node.Version = cmp.Or(i.File.Hashes.QuickXorHash, i.ETag)
	}
	return node
}

// List implements Drive. The feed is of the whole drive and has no paths, so the tree is of the whole drive too.
func (o OneDrive) List(ctx context.Context, roots []string, tree *Tree) (files []File, err error) {
	if err = o.follow(ctx, tree); hasStatus(err, http.StatusGone) {
		tree.Cursor = ""
		err = o.follow(ctx, tree)
	}
	if err != nil {
		return nil, err
	}
	folded := func(path string) string { return strings.TrimPrefix(strings.ToLower(strings.Trim(path, "/"))+"/", "/") }
	found := make([]bool, len(roots))
	for id, node := range tree.Nodes {
		path, ok := tree.pathOf(id, func(id string) bool { return slices.Contains(tree.Roots, id) })
		if !ok {
			delete(tree.Nodes, id)
			continue
		}
		inside := false
		for i, root := range roots {
			if strings.HasPrefix(folded(path), folded(root)) {
				found[i] = true
				inside = true
			}
		}
		if inside && node.Key != "" {
			files = append(files, File{node.Key, path, node.URL, node.Version})
		}
	}
	if i := slices.Index(found, false); i >= 0 {
		return nil, fault.New(fault.NotFound, "The account has no folder %q in OneDrive.", roots[i])
	}
	return files, nil
}

// follow applies the feed, in which an item may come more than once, and before its folder.
func (o OneDrive) follow(ctx context.Context, tree *Tree) error {
	if tree.Cursor == "" {
		*tree = Tree{Cursor: o.Base + "/me/drive/root/delta", Nodes: map[string]Node{}}
	}
	for next := tree.Cursor; next != ""; {
		var page struct {
			Value []graphItem
			Next  string `json:"@odata.nextLink"`
			Delta string `json:"@odata.deltaLink"`
		}
		if err := o.JSON(ctx, next, &page); err != nil {
			return err
		}
		for _, item := range page.Value {
			switch {
			case item.Deleted != nil:
				delete(tree.Nodes, item.ID)
			case item.Root != nil:
				tree.Roots = []string{item.ID}
				tree.Nodes[item.ID] = Node{}
			default:
				tree.Nodes[item.ID] = item.node()
			}
		}
		if len(tree.Nodes) > maxNodes {
			return errTooMany
		}
		next = page.Next
		tree.Cursor = page.Delta
	}
	return nil
}

// Download implements Drive.
func (o OneDrive) Download(ctx context.Context, key string, limit int64) ([]byte, error) {
	return o.Get(ctx, o.Base+key+"/content", limit)
}

// MayOpen implements Drive.
func (o OneDrive) MayOpen(ctx context.Context, key string) (bool, error) {
	var item graphItem
	err := o.JSON(ctx, o.Base+key+"?$select=id,deleted", &item)
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusGone) {
		return false, nil
	}
	return err == nil && item.ID != "" && item.Deleted == nil, err
}
