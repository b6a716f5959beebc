package desktop

import (
	"cmp"
	"path"
	"strings"
	"unicode"

	"openbot/db"
)

// maxUploadName is in bytes. It leaves room for the number that a taken name gets.
const maxUploadName = 240

// uploadName is the name of a file that a person chose, as the last part of a path. Unlike a site's
// download it keeps its leading dots and unusual spaces, and loses only what would disguise it.
func uploadName(name string) string {
	kept := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	kept = strings.TrimSpace(kept)
	if strings.Trim(kept, ".") == "" || len(kept) > maxUploadName {
		return fileName(name)
	}
	return kept
}

// fileName makes a name from outside safe as the last part of a path.
func fileName(name string) string {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, name[strings.LastIndexAny(name, `/\`)+1:])
	name = strings.TrimLeft(strings.TrimSpace(name), ".")
	if len(name) > 200 {
		name = db.Text(name, 40) + db.Text(path.Ext(name), 8)
	}
	return cmp.Or(name, "file")
}
