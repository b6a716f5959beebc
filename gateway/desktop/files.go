package desktop

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"

	"openbot/computers"
	"openbot/computers/shell"
	"openbot/gateway/base/calls"
	"openbot/gateway/ops/disk"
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

// Files is a workspace as its person uses it.
type Files struct {
	sessions *Sessions
	disk     disk.Reserve
	log      activityLog

	list       work[string, Listing]
	upload     work[string, Saved]
	undoUpload work[string, none]
	download   replicas.Work[withCaller[string], chunk]
}

func newFiles(m *replicas.Member, sessions *Sessions, reserve disk.Reserve, log activityLog) *Files {
	f := &Files{sessions: sessions, disk: reserve, log: log}
	f.list = shareWork(m, "files", f.listHere)
	f.upload = shareWork(m, "upload", f.uploadHere)
	f.undoUpload = shareWork(m, "undo-upload", f.undoUploadHere)
	f.download = replicas.Share(m, "download", f.downloadHere)
	return f
}

// List lists one folder of the caller's workspace, for its person.
func (f *Files) List(ctx context.Context, caller calls.Caller, folder string) (Listing, error) {
	return f.list(ctx, caller, folder, nil)
}

func (f *Files) listHere(ctx context.Context, caller calls.Caller, folder string, _ io.Reader) (Listing, error) {
	s, place, err := f.open(ctx, caller, cmp.Or(folder, "."), "")
	if err != nil {
		return Listing{}, err
	}
	defer s.End()
	listing, err := shell.List.Call(ctx, s.Conn, shell.Folder{Place: place, OneLevel: true})
	return listing, forPeople(err)
}

// Upload stores a person's file in a folder of the caller's workspace.
// It never replaces one: a taken name gets a number.
func (f *Files) Upload(
	ctx context.Context, caller calls.Caller, folder, name string, content io.Reader,
) (Saved, error) {
	if err := f.disk.Check(); err != nil {
		return Saved{}, err
	}
	return f.upload(ctx, caller, path.Join(folder, uploadName(name)), content)
}

func (f *Files) uploadHere(ctx context.Context, caller calls.Caller, file string, content io.Reader) (Saved, error) {
	s, place, err := f.open(ctx, caller, file, "Added ")
	if err != nil {
		return Saved{}, err
	}
	defer s.End()
	saved, err := shell.Put(ctx, s.Conn, shell.Upload{Place: place, FreeName: true}, content)
	return saved, forPeople(err)
}

// UndoUpload deletes a file that Upload has just stored, when what it came with was refused.
func (f *Files) UndoUpload(ctx context.Context, caller calls.Caller, file string) error {
	_, err := f.undoUpload(ctx, caller, file, nil)
	return err
}

func (f *Files) undoUploadHere(ctx context.Context, caller calls.Caller, file string, _ io.Reader) (none, error) {
	s, place, err := f.open(ctx, caller, file, "Took back ")
	if err != nil {
		return none{}, err
	}
	defer s.End()
	_, err = shell.Unlink.Call(ctx, s.Conn, place)
	return none{}, forPeople(err)
}

// Download opens a file of the caller's workspace, for its person, who must close it.
func (f *Files) Download(ctx context.Context, caller calls.Caller, file string) (io.ReadCloser, int64, error) {
	reader, writer := io.Pipe()
	sizes := make(chan int64, 1)
	go func() {
		defer close(sizes)
		err := f.download(ctx, LeaseOf(caller), withCaller[string]{caller, file}, nil, func(c chunk) bool {
			if c.Data == nil {
				sizes <- c.Size
				return true
			}
			_, err := writer.Write(c.Data)
			return err == nil
		})
		writer.CloseWithError(err)
	}()
	size, opened := <-sizes
	if !opened {
		_, err := reader.Read(nil)
		return nil, 0, err
	}
	return reader, size, nil
}

// chunk is a part of a download. The first has only the file's size.
type chunk struct {
	Size int64
	Data []byte
}

func (f *Files) downloadHere(
	ctx context.Context, _ replicas.Key, file withCaller[string], _ io.Reader, yield func(chunk) bool,
) error {
	s, place, err := f.open(ctx, file.Caller, file.In, "Downloaded ")
	if err != nil {
		return err
	}
	defer s.End()
	content, size, err := shell.Get(ctx, s.Conn, place)
	if err != nil {
		return forPeople(err)
	}
	defer content.Close()
	buffer := make([]byte, 128<<10)
	for wanted := yield(chunk{Size: size}); wanted && err == nil; {
		var n int
		n, err = content.Read(buffer)
		if n > 0 {
			wanted = yield(chunk{Data: buffer[:n]})
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return forPeople(err)
}

// open begins a person's session at a path and, given a verb, records what they are about to do there.
func (f *Files) open(ctx context.Context, caller calls.Caller, typed, verb string) (*Session, shell.Place, error) {
	s := f.sessions.Begin(caller, computers.Shell)
	if err := s.openForPerson(ctx); err != nil {
		return nil, shell.Place{}, forPeople(err)
	}
	place, err := shell.Resolve.Call(ctx, s.Conn, typed)
	err = forPeople(err)
	if err == nil && verb != "" {
		err = f.log.personActed(ctx, caller, verb+place.Path, "")
	}
	if err != nil {
		s.End()
	}
	return s, place, err
}
