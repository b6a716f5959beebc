package computer

import (
	"context"
	"io"
	"strings"
	"unicode"

	"openbot/computers/shell"
	"openbot/gateway/base/calls"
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

// UndoUpload deletes a file that Upload has just stored, when what it came with was refused.
func (s *Service) UndoUpload(ctx context.Context, caller calls.Caller, file string) error {
	return s.holder.undoUpload.do(ctx, caller, file)
}

func (s *Service) undoUpload(ctx context.Context, caller calls.Caller, file string, _ io.Reader) (none, error) {
	v, place, err := s.place(ctx, caller, file, "Took back ")
	if err != nil {
		return none{}, err
	}
	defer v.end()
	_, err = shell.Unlink.Call(ctx, v.conn, place)
	return none{}, forPeople(err)
}
