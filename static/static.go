// Package static embeds the stylesheet, scripts and icon that pages load. The files in
// css/ are served as one, app.css. Every address holds a hash of all the content, so
// browsers may keep a file for ever and scripts may import each other by relative name.
package static

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

//go:embed css/*.css js/*.js vendor icon.svg icons worker/worker.js
var embedded embed.FS

var load = sync.OnceValues(func() (files map[string][]byte, version string) {
	files = map[string][]byte{}
	sum := sha256.New()
	err := fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := embedded.ReadFile(name)
		if strings.HasPrefix(name, "css/") {
			name = "app.css"
		}
		files[name] = append(files[name], content...)
		sum.Write(content)
		return err
	})
	if err != nil {
		panic(err)
	}
	return files, fmt.Sprintf("%.6x", sum.Sum(nil))
})

// URL returns the address of a file such as "app.css" or "js/app.js".
func URL(name string) string {
	_, version := load()
	return "/static/" + version + "/" + name
}

// File returns a file's content, or nil if there is no such file.
func File(name string) []byte {
	files, _ := load()
	return files[name]
}
