package computer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"path"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/ops/replicas"
)

type (
	// Listing is what a person sees of a folder.
	Listing = shell.Listing
	// Entry is a file or folder in a Listing.
	Entry = shell.Entry
	// Saved is where an upload went.
	Saved = shell.Saved
)

// MaxFile is the most bytes that a file may have to go in or out of a workspace.
const MaxFile = shell.MaxFile

// Files lists one folder of the caller's workspace, for its person.
func (s *Service) Files(ctx context.Context, caller calls.Caller, folder string) (Listing, error) {
	return s.holder.files(ctx, caller, folder, nil)
}

func (s *Service) files(ctx context.Context, caller calls.Caller, folder string, _ io.Reader) (Listing, error) {
	v, place, err := s.place(ctx, caller, cmp.Or(folder, "."), "")
	if err != nil {
		return Listing{}, err
	}
	defer v.end()
	listing, err := shell.List.Call(ctx, v.conn, shell.Folder{Place: place, OneLevel: true})
	return listing, forPeople(err)
}

// Upload stores a person's file in a folder of the caller's workspace. It never replaces one: a taken name gets a number.
func (s *Service) Upload(ctx context.Context, caller calls.Caller, folder, name string, content io.Reader) (Saved, error) {
	if err := s.core.Disk.Check(); err != nil {
		return Saved{}, err
	}
	return s.holder.upload(ctx, caller, path.Join(folder, uploadName(name)), content)
}

func (s *Service) uploadFile(ctx context.Context, caller calls.Caller, file string, content io.Reader) (Saved, error) {
	v, place, err := s.place(ctx, caller, file, "Added ")
	if err != nil {
		return Saved{}, err
	}
	defer v.end()
	saved, err := shell.Put(ctx, v.conn, shell.Upload{Place: place, FreeName: true}, content)
	return saved, forPeople(err)
}

// Download opens a file of the caller's workspace, for its person, who must close it.
func (s *Service) Download(ctx context.Context, caller calls.Caller, file string) (content io.ReadCloser, size int64, err error) {
	reader, writer := io.Pipe()
	sizes := make(chan int64, 1)
	go func() {
		defer close(sizes)
		writer.CloseWithError(s.holder.download(ctx, leaseOf(caller), asked[string]{caller, file}, nil, func(c chunk) bool {
			if c.Data == nil {
				sizes <- c.Size
				return true
			}
			_, err := writer.Write(c.Data)
			return err == nil
		}))
	}()
	size, opened := <-sizes
	if !opened {
		_, err = reader.Read(nil)
		return nil, 0, err
	}
	return reader, size, nil
}

// chunk is a part of a download. The first has only the file's size.
type chunk struct {
	Size int64
	Data []byte
}

func (s *Service) download(ctx context.Context, _ replicas.Key, file asked[string], _ io.Reader, yield func(chunk) bool) error {
	v, place, err := s.place(ctx, file.Caller, file.In, "Downloaded ")
	if err != nil {
		return err
	}
	defer v.end()
	content, size, err := shell.Get(ctx, v.conn, place)
	if err != nil {
		return forPeople(err)
	}
	defer content.Close()
	buffer := make([]byte, 128<<10)
	for wanted := yield(chunk{Size: size}); wanted && err == nil; {
		var n int
		if n, err = content.Read(buffer); n > 0 {
			wanted = yield(chunk{Data: buffer[:n]})
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return forPeople(err)
}

// place resolves a path for a person and, given a verb, records what they are about to do there.
func (s *Service) place(ctx context.Context, caller calls.Caller, typed, verb string) (_ *visit, place shell.Place, err error) {
	v := s.visit(caller, computers.Shell)
	if err = v.open(ctx); err == nil {
		place, err = shell.Resolve.Call(ctx, v.conn, typed)
	}
	if err = forPeople(err); err == nil && verb != "" {
		_, err = s.core.Audit.Record(ctx, personActed(caller, s.core.Vault.For(caller.Person.ID).Line(verb+place.Path, 300)))
	}
	if err != nil {
		v.end()
	}
	return v, place, err
}

// forPeople marks a computer's error as fit for a person to read, which they all are.
func forPeople(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err == nil || tooLarge || errors.Is(err, context.Canceled) {
		return err
	}
	code := fault.Unavailable
	if failure, ok := errors.AsType[*link.Error](err); ok {
		code = map[link.Code]fault.Code{link.Invalid: fault.Invalid, link.Refused: fault.Forbidden, link.Stale: fault.Conflict}[failure.Code]
	}
	return fault.New(cmp.Or(code, fault.Unavailable), "%.2000v", err)
}
