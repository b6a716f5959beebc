package desktop

import (
	"context"
	"io"
	"path"
	"strings"
	"time"

	"openbot/computers/shell"
	"openbot/computers/shell/tree"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop/checkpoints"
)

// renaming is two paths from the workspace.
type renaming struct{ From, To string }

// Rename moves a file or a folder of the caller's workspace, for its person. It replaces nothing.
func (f *Files) Rename(ctx context.Context, caller calls.Caller, from, to string) error {
	_, err := f.rename(ctx, caller, renaming{from, to}, nil)
	return err
}

func (f *Files) renameHere(ctx context.Context, caller calls.Caller, asked renaming, _ io.Reader) (none, error) {
	s, from, err := f.openEntry(ctx, caller, asked.From)
	if err != nil {
		return none{}, err
	}
	defer s.End()
	to, err := s.entryAt(ctx, asked.To)
	if err != nil {
		return none{}, err
	}
	if err := f.log.personActed(ctx, caller, "Renamed "+from.Place().Path+" to "+to.Place().Path, ""); err != nil {
		return none{}, err
	}
	work := checkpoints.Work{Scope: tree.Scope{from.Place().Real, to.Place().Real}}
	if work.Moves, err = s.Marks(ctx, from.Place()); err != nil {
		return none{}, forPeople(err)
	}
	err = s.do(ctx, work, func() error {
		_, err := shell.Rename.Call(ctx, s.Conn, shell.Renaming{From: from, To: to})
		return err
	})
	return none{}, forPeople(err)
}

// Delete deletes a file of the caller's workspace, or a folder with all that it holds, for its person.
func (f *Files) Delete(ctx context.Context, caller calls.Caller, file string) error {
	_, err := f.delete(ctx, caller, deletion{file, "Deleted "}, nil)
	return err
}

// UndoUpload deletes a file that Upload has just stored, when what it came with was refused.
func (f *Files) UndoUpload(ctx context.Context, caller calls.Caller, file string) error {
	_, err := f.delete(ctx, caller, deletion{file, "Took back "}, nil)
	return err
}

// deletion is a path, and the word for the audit log.
type deletion struct{ Path, Verb string }

func (f *Files) deleteHere(ctx context.Context, caller calls.Caller, asked deletion, _ io.Reader) (none, error) {
	s, entry, err := f.openEntry(ctx, caller, asked.Path)
	if err != nil {
		return none{}, err
	}
	defer s.End()
	if err := f.log.personActed(ctx, caller, asked.Verb+entry.Place().Path, ""); err != nil {
		return none{}, err
	}
	err = s.Change(ctx, func() error {
		_, err := shell.Remove.Call(ctx, s.Conn, entry)
		return err
	}, entry.Place())
	return none{}, forPeople(err)
}

// openEntry is open for an entry that is not to be followed if it is a link.
func (f *Files) openEntry(ctx context.Context, caller calls.Caller, typed string) (*Session, shell.Named, error) {
	s, err := f.begin(ctx, caller)
	if err != nil {
		return nil, shell.Named{}, err
	}
	entry, err := s.entryAt(ctx, typed)
	if err != nil {
		s.End()
	}
	return s, entry, err
}

func (s *Session) entryAt(ctx context.Context, typed string) (entry shell.Named, err error) {
	folder, name := path.Split(strings.TrimRight(typed, "/"))
	if name == "" || name == "." || name == ".." || strings.ContainsRune(name, 0) {
		return entry, fault.New(fault.Invalid, "Name a file or a folder inside the workspace.")
	}
	entry.Name = name
	entry.Folder, err = shell.Resolve.Call(ctx, s.Conn, folder)
	return entry, forPeople(err)
}

// FilesTopic is published when the files of the caller's workspace may have changed.
func FilesTopic(caller calls.Caller) string { return "files:" + keyOf(caller).ID() }

// FilesChanged has the open Files tabs look at the workspace again.
func (s *Session) FilesChanged() { s.pool.store.Publish(FilesTopic(s.Caller)) }

// announceChanges calls FilesChanged now and then, and a last time when ctx ends. It is for a running command.
func (s *Session) announceChanges(ctx context.Context) {
	tick := time.Tick(2 * time.Second)
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-tick:
		}
		s.FilesChanged()
	}
}
