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
	"openbot/gateway/policy"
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

	list     work[string, Listing]
	describe work[string, Entry]
	upload   work[string, Saved]
	rename   work[renaming, none]
	delete   work[deletion, none]
	download replicas.Work[withCaller[wanted], chunk]
}

func newFiles(m *replicas.Member, sessions *Sessions, reserve disk.Reserve, log activityLog) *Files {
	f := &Files{sessions: sessions, disk: reserve, log: log}
	f.list = shareWork(m, "files", f.listHere)
	f.upload = shareWork(m, "upload", f.uploadHere)
	f.describe = shareWork(m, "describe-file", f.describeHere)
	f.rename = shareWork(m, "rename-file", f.renameHere)
	f.delete = shareWork(m, "delete-file", f.deleteHere)
	f.download = replicas.Share(m, "get-file", f.downloadHere)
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

// Describe says what a path of the caller's workspace leads to, for its person.
func (f *Files) Describe(ctx context.Context, caller calls.Caller, file string) (Entry, error) {
	return f.describe(ctx, caller, file, nil)
}

func (f *Files) describeHere(ctx context.Context, caller calls.Caller, file string, _ io.Reader) (Entry, error) {
	s, place, err := f.open(ctx, caller, file, "")
	if err != nil {
		return Entry{}, err
	}
	defer s.End()
	entry, err := shell.Stat.Call(ctx, s.Conn, place)
	return entry, forPeople(err)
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
	return f.addHere(ctx, caller, file, content, policy.Seen{})
}

func (f *Files) addHere(
	ctx context.Context, caller calls.Caller, file string, content io.Reader, marks policy.Seen,
) (saved Saved, err error) {
	s, place, err := f.open(ctx, caller, file, "Added ")
	if err != nil {
		return Saved{}, err
	}
	defer s.End()
	s.brings = marks
	err = s.Change(ctx, func() (err error) {
		saved, err = shell.Put(ctx, s.Conn, shell.Upload{Place: place, FreeName: true}, content)
		return err
	}, place)
	return saved, forPeople(err)
}

// Download opens a file of the caller's workspace, for its person, who must close it.
func (f *Files) Download(ctx context.Context, caller calls.Caller, file string) (io.ReadCloser, int64, error) {
	return f.get(ctx, caller, wanted{Path: file, Verb: "Downloaded "})
}

// View is Download for a preview.
func (f *Files) View(ctx context.Context, caller calls.Caller, file string) (io.ReadCloser, int64, error) {
	return f.get(ctx, caller, wanted{Path: file, Verb: "Previewed "})
}

// DownloadFolder is Download for a folder, as a ZIP file.
func (f *Files) DownloadFolder(ctx context.Context, caller calls.Caller, folder string) (io.ReadCloser, error) {
	content, _, err := f.get(ctx, caller, wanted{Path: folder, Verb: "Downloaded the folder ", Folder: true})
	return content, err
}

// wanted is what to download, and the word for the audit log.
type wanted struct {
	Path, Verb string
	Folder     bool
}

func (w wanted) open(ctx context.Context, s *Session, place shell.Place) (io.ReadCloser, int64, error) {
	if w.Folder {
		content, err := shell.Zip(ctx, s.Conn, place)
		return content, 0, err
	}
	return shell.Get(ctx, s.Conn, place)
}

func (f *Files) get(ctx context.Context, caller calls.Caller, file wanted) (io.ReadCloser, int64, error) {
	reader, writer := io.Pipe()
	sizes := make(chan int64, 1)
	go func() {
		defer close(sizes)
		err := f.download(ctx, LeaseOf(caller), withCaller[wanted]{caller, file}, nil, func(c chunk) bool {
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
	ctx context.Context, _ replicas.Key, file withCaller[wanted], _ io.Reader, yield func(chunk) bool,
) error {
	s, place, err := f.open(ctx, file.Caller, file.In.Path, file.In.Verb)
	if err != nil {
		return err
	}
	defer s.End()
	content, size, err := file.In.open(ctx, s, place)
	if err != nil {
		return forPeople(err)
	}
	defer content.Close()
	buffer := make([]byte, 128<<10)
	for more := yield(chunk{Size: size}); more && err == nil; {
		var n int
		n, err = content.Read(buffer)
		if n > 0 {
			more = yield(chunk{Data: buffer[:n]})
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return forPeople(err)
}

func (f *Files) begin(ctx context.Context, caller calls.Caller) (*Session, error) {
	s := f.sessions.Begin(caller, computers.Shell)
	s.byPerson = true
	return s, forPeople(s.openForPerson(ctx))
}

// open begins a person's session at a path and, given a verb, records what they are about to do there.
func (f *Files) open(ctx context.Context, caller calls.Caller, typed, verb string) (*Session, shell.Place, error) {
	s, err := f.begin(ctx, caller)
	if err != nil {
		return nil, shell.Place{}, err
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
