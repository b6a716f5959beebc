package reader

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	maxListed  = 10_000
	maxListing = 1 << 20
	// listingTime bounds the listing of a compressed tar file, which has to be unpacked to its end.
	listingTime = 3 * time.Second

	listHeading = "An archive. Its files are listed and not read; `bsdtar -xf` unpacks them.\n"
	listIsCut   = "Only the archive's first files are listed."
)

var errLongListing = errors.New("the listing takes too long")

func listZip(archive *zip.Reader, take func(part) error) error {
	list := []byte(listHeading)
	for _, entry := range archive.File[:min(len(archive.File), maxListed)] {
		name := entry.Name
		if !utf8.ValidString(name) { // The format's other encoding, which Windows writes.
			name, _ = charmap.CodePage437.NewDecoder().String(name)
		}
		list = fmt.Appendf(list, "%q, %d bytes\n", name, entry.UncompressedSize64)
	}
	if len(archive.File) > maxListed {
		if err := take(part{Unread: listIsCut}); err != nil {
			return err
		}
	}
	return take(part{Text: string(list)})
}

func (r Reader) listArchive(ctx context.Context, file *os.File, take func(part) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, listingTime, errLongListing)
	defer cancel()
	list, err := r.run(ctx, file, maxListing, "bsdtar", "-tvvf", "-")
	list = list[:bytes.LastIndexByte(list, '\n')+1]
	list, format, _ := bytes.Cut(list, []byte("Archive Format: "))
	_, failed := errors.AsType[failure](err)
	switch {
	// libarchive takes plain lines for a list of files in the format of mtree.
	case failed && len(list) == 0, bytes.HasPrefix(format, []byte("mtree")):
		return errors.New("it is one compressed file, or an archive that is damaged or has a password; " +
			"a command may be able to unpack it")
	case failed:
		err = take(part{Unread: "The archive is damaged after the files that are listed."})
	case errors.Is(err, errTooMuch), errors.Is(err, errLongListing):
		err = take(part{Unread: listIsCut})
	}
	if err != nil {
		return err
	}
	return take(part{Text: listHeading + string(list)})
}
