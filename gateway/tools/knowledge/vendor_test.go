package knowledge_test

import (
	"cmp"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"openbot/gateway/people/accounts/accountstest"
)

type object = map[string]any

// item is a folder, or with content a file. The administrator owns it, and may share it with the user.
type item struct {
	name, parent, content, native string
	// drive is the shared drive that it lies in, whose feed alone tells of it.
	drive           string
	shared, trashed bool
}

// vendor serves one set of items as Google Drive's API and Microsoft Graph document them, in pages of two.
type vendor struct {
	*accountstest.Server
	url, cdn string

	mu    sync.Mutex
	items map[string]item
	// feed has the id of each change. A cursor is a place in it, and one before oldest has expired.
	feed   []string
	oldest int
	// faults answer the next requests whose address has the key in it, that many times.
	faults   map[string]*failure
	requests []string
}

type failure struct {
	times, status      int
	reason, retryAfter string
}

func newVendor(t testing.TB) *vendor {
	v := &vendor{
		Server: accountstest.New(t), items: map[string]item{"root": {name: "My Drive"}},
		feed: []string{"root"}, faults: map[string]*failure{},
	}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]http.HandlerFunc{
		"/google/changes/startPageToken": func(w http.ResponseWriter, _ *http.Request) {
			reply(w, object{"startPageToken": strconv.Itoa(len(v.feed))})
		},
		"/google/changes":                    v.googleChanges,
		"/google/files":                      v.googleList,
		"/google/files/{id}":                 v.googleGet,
		"/google/files/{id}/export":          v.googleGet,
		"/graph/me/drive/root/delta":         v.graphDelta,
		"/graph/drives/d/items/{id}":         v.graphGet,
		"/graph/drives/d/items/{id}/content": v.graphGet,
	} {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			v.mu.Lock()
			defer v.mu.Unlock()
			v.requests = append(v.requests, r.URL.String())
			for part, f := range v.faults {
				if strings.Contains(r.URL.Path, part) && f.times > 0 {
					f.times--
					w.Header().Set("Retry-After", f.retryAfter)
					refuse(w, f.status, f.reason)
					return
				}
			}
			found, exists := v.items[r.PathValue("id")]
			switch who := v.User(r); {
			case who == "":
				refuse(w, http.StatusUnauthorized, "authError")
			case r.PathValue("id") != "" && (!exists || (who != admin && !found.shared)):
				refuse(w, http.StatusNotFound, "notFound")
			default:
				handle(w, r)
			}
		})
	}
	api := httptest.NewServer(mux)
	cdn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v.mu.Lock()
		defer v.mu.Unlock()
		assert.Empty(t, r.Header.Get("Authorization"), "a download's address needs no token")
		fmt.Fprint(w, v.items[r.URL.Path[1:]].content)
	}))
	t.Cleanup(api.Close)
	t.Cleanup(cdn.Close)
	v.url = api.URL
	v.cdn = cdn.URL
	return v
}

func reply(w http.ResponseWriter, body object) { _ = json.NewEncoder(w).Encode(body) }

func refuse(w http.ResponseWriter, status int, reason string) {
	w.WriteHeader(status)
	reply(w, object{"error": object{"code": status, "message": reason, "errors": []object{{"reason": reason}}}})
}

func (v *vendor) do(f func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	f()
}

// put adds or changes an item, or deletes it if it is empty. What a folder holds gets no entry in the feed.
func (v *vendor) put(id string, it item) {
	v.do(func() {
		v.items[id], v.feed = it, append(v.feed, id)
		if it == (item{}) {
			delete(v.items, id)
		}
	})
}

func (v *vendor) fail(part string, f failure) { v.do(func() { v.faults[part] = &f }) }

// asked counts the requests that match a pattern, and forgets all.
func (v *vendor) asked(pattern string) (count int) {
	v.do(func() {
		count = len(slices.DeleteFunc(v.requests, func(r string) bool {
			return !regexp.MustCompile(pattern).MatchString(r)
		}))
		v.requests = nil
	})
	return count
}

func pageOf(ids []string, from int) (page []string, next int, more bool) {
	next = min(from+2, len(ids))
	return ids[from:next], next, next < len(ids)
}

func (v *vendor) googleFile(id string) object {
	it := v.items[id]
	file := object{
		"id": id, "name": it.name, "parents": []string{it.parent}, "driveId": it.drive,
		"trashed": it.trashed, "mimeType": "application/vnd.google-apps.folder",
	}
	if it.content != "" {
		file["mimeType"], file["webViewLink"] = cmp.Or(it.native, "text/plain"), "https://drive.example/"+id
		file[map[bool]string{true: "md5Checksum", false: "modifiedTime"}[it.native == ""]] = fmt.Sprintf("%x",
			md5.Sum([]byte(it.content)))
	}
	return file
}

var googleQuery = regexp.MustCompile(`^(?:'(\w+)' in parents|sharedWithMe = true)(?: ` +
	`and name = '((?:[^'\\]|\\.)*)' and mimeType = '[\w/.-]+')? and trashed = false$`)

func (v *vendor) googleList(w http.ResponseWriter, r *http.Request) {
	q := googleQuery.FindStringSubmatch(r.FormValue("q"))
	if q == nil {
		refuse(w, http.StatusBadRequest, "invalid")
		return
	}
	if r.FormValue("pageToken") == "" {
		reply(w, object{"files": []object{}, "nextPageToken": "0"}) // a page may be empty
		return
	}
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(v.items)), func(id string) bool {
		it := v.items[id]
		return it.parent != cmp.Or(q[1], "stranger") || it.trashed ||
			(q[2] != "" && it.name != strings.ReplaceAll(q[2], `\'`, "'"))
	})
	from, _ := strconv.Atoi(r.FormValue("pageToken"))
	page, next, more := pageOf(ids, from)
	var files []object
	for _, id := range page {
		files = append(files, v.googleFile(id))
	}
	reply(w, object{"files": files, "nextPageToken": map[bool]string{true: strconv.Itoa(next)}[more]})
}

func (v *vendor) googleChanges(w http.ResponseWriter, r *http.Request) {
	from, _ := strconv.Atoi(r.FormValue("pageToken"))
	if from < v.oldest {
		refuse(w, http.StatusBadRequest, "invalid")
		return
	}
	page, next, more := pageOf(v.feed, from)
	var changes []object
	for _, id := range page {
		change := object{"fileId": id, "removed": true}
		if it, exists := v.items[id]; exists && it.drive == r.FormValue("driveId") {
			change["removed"], change["file"] = false, v.googleFile(id)
		}
		changes = append(changes, change)
	}
	reply(w, object{
		"changes": changes,
		map[bool]string{true: "nextPageToken", false: "newStartPageToken"}[more]: strconv.Itoa(next),
	})
}

func (v *vendor) googleGet(w http.ResponseWriter, r *http.Request) {
	it := v.items[r.PathValue("id")]
	switch media, export := r.FormValue("alt") == "media", r.FormValue("mimeType") != ""; {
	case !media && !export:
		reply(w, v.googleFile(r.PathValue("id")))
	case export != (it.native != ""):
		refuse(w, http.StatusForbidden, "fileNotDownloadable")
	default:
		fmt.Fprint(w, it.content)
	}
}

// graphDelta gives changes in the order in which they were made, so an item may repeat or precede its folder.
func (v *vendor) graphDelta(w http.ResponseWriter, r *http.Request) {
	from, _ := strconv.Atoi(r.FormValue("token") + r.FormValue("skip"))
	if r.FormValue("token") != "" && from < v.oldest {
		refuse(w, http.StatusGone, "resyncChangesApplyDifferences")
		return
	}
	page, next, more := pageOf(v.feed, from)
	var values []object
	for _, id := range page {
		it, exists := v.items[id]
		value := object{
			"id": id, "name": it.name, "parentReference": object{"id": it.parent, "driveId": "d"},
			"webUrl": "https://drive.example/" + id,
		}
		switch {
		case !exists || it.trashed:
			value = object{"id": id, "deleted": object{}}
		case id == "root":
			value["root"] = object{}
		case it.content != "":
			value["file"] = object{"hashes": object{"quickXorHash": fmt.Sprintf("%x", md5.Sum([]byte(it.content)))}}
		}
		values = append(values, value)
	}
	link := "@odata.deltaLink"
	name := "token"
	if more {
		link = "@odata.nextLink"
		name = "skip"
	}
	reply(w, object{"value": values, link: fmt.Sprintf("%s%s?%s=%d", v.url, r.URL.Path, name, next)})
}

func (v *vendor) graphGet(w http.ResponseWriter, r *http.Request) {
	switch id := r.PathValue("id"); {
	case v.items[id].trashed:
		refuse(w, http.StatusNotFound, "itemNotFound")
	case strings.HasSuffix(r.URL.Path, "/content"):
		http.Redirect(w, r, v.cdn+"/"+id, http.StatusFound)
	default:
		reply(w, object{"id": id})
	}
}
