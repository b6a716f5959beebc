package desktop

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/computers/shell/tree"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/fault"
	"openbot/gateway/desktop/checkpoints"
	"openbot/gateway/ops/replicas"
	"openbot/gateway/policy"
)

// Every change to a workspace passes Session.Change, Session.Replace or Session.Run, and every read by a coworker
// passes Session.Locate or Session.Run. That is where checkpoints are made and marks are passed on.

func (s *Session) workspace() *checkpoints.Workspace { return s.pool.checkpoints.Of(s.computer.key) }

// Change runs act, which changes one file or folder of an open session's workspace.
func (s *Session) Change(ctx context.Context, act func() error, place shell.Place) error {
	return s.do(ctx, checkpoints.Work{Scope: tree.Scope{place.Real}}, act)
}

// Replace is Change for an act that leaves nothing of a file's content, and so none of its marks.
func (s *Session) Replace(ctx context.Context, act func() error, place shell.Place) error {
	return s.do(ctx, checkpoints.Work{Scope: tree.Scope{place.Real}, Replaces: true}, act)
}

func (s *Session) do(ctx context.Context, work checkpoints.Work, act func() error) error {
	end, err := s.begin(ctx, work)
	if err != nil {
		return err
	}
	defer s.FilesChanged()
	defer end()
	return act()
}

func (s *Session) begin(ctx context.Context, work checkpoints.Work) (end func(), err error) {
	work.Marks = s.brings
	if !s.byPerson {
		work.Thread = s.Caller.Thread
		work.Turn = s.Caller.Turn
	}
	end, err = s.workspace().Begin(ctx, s.Conn, work)
	switch {
	case errors.Is(err, link.ErrBroken):
		return nil, s.Explain(err, false)
	case err != nil && ctx.Err() == nil:
		return nil, calls.StorageFailed(err)
	case err != nil:
		return nil, err
	}
	s.recheckCommands(ctx)
	return end, nil
}

// recheckCommands cuts the connections that running commands may not keep with the marks that they have been given.
func (s *Session) recheckCommands(ctx context.Context) {
	c := s.computer
	c.mu.Lock()
	running := len(c.commands) > 0
	c.mu.Unlock()
	if g := s.pool.gate; running && g.policy.Current().IsVolatile() {
		ofShell := func(r route) bool { return r.key == c.key && r.part == computers.Shell }
		g.closeRefused(context.WithoutCancel(ctx), true, ofShell)
	}
}

// Marks returns what the writers of a file had seen, or those of all that is in a folder.
func (s *Session) Marks(ctx context.Context, place shell.Place) (policy.Seen, error) {
	marks, err := s.workspace().Marks(ctx, place.Real)
	if err != nil {
		return marks, calls.StorageFailed(err)
	}
	return marks, nil
}

// MarksForCommand returns the marks of the whole workspace, since nobody can see what a command reads.
func (s *Session) MarksForCommand(ctx context.Context) (policy.Seen, error) {
	marks, err := s.workspace().MarksForCommand(ctx)
	if err != nil {
		return marks, calls.StorageFailed(err)
	}
	return marks, nil
}

// Rewinds is what people do with the checkpoints and the marks of a workspace.
type Rewinds struct {
	*checkpoints.Service
	files     *Files
	documents *Documents

	restore work[checkpoints.Request, checkpoints.Outcome]
	marks   work[string, policy.Seen]
	clear   work[clearing, none]
}

func newRewinds(m *replicas.Member, service *checkpoints.Service, files *Files, documents *Documents) *Rewinds {
	r := &Rewinds{Service: service, files: files, documents: documents}
	r.restore = shareWork(m, "rewind", r.restoreHere)
	r.marks = shareWork(m, "marks", r.marksHere)
	r.clear = shareWork(m, "clear-marks", r.clearHere)
	return r
}

// Diff compares an entry before and after one of the person's turns. A document is read in a compartment.
func (r *Rewinds) Diff(ctx context.Context, person, turn, file string) (checkpoints.Diff, error) {
	read := func(ctx context.Context, content io.Reader, limit int) (string, error) {
		text, err := r.documents.excerpt.One(ctx, replicas.Key(previewer), limit, content)
		return text.Text, err
	}
	return r.Service.Diff(ctx, person, turn, file, read)
}

// Restore puts back files that one of the caller's turns changed, or undoes that. It is recorded first.
func (r *Rewinds) Restore(
	ctx context.Context, caller calls.Caller, of checkpoints.Checkpoint, request checkpoints.Request,
) (checkpoints.Outcome, error) {
	if err := of.Check(request); err != nil || len(of.Changes) == 0 {
		return checkpoints.Outcome{}, err
	}
	if keyOf(caller).ID() != of.WorkspaceID {
		return checkpoints.Outcome{}, fault.New(fault.Conflict,
			"The coworker has had another computer since its sharing was changed, so this turn cannot be rewound.")
	}
	request.Turn = of.ID
	caller.Thread = of.ThreadID
	return r.restore(ctx, caller, request, nil)
}

func (r *Rewinds) restoreHere(
	ctx context.Context, caller calls.Caller, request checkpoints.Request, _ io.Reader,
) (checkpoints.Outcome, error) {
	s, _, err := r.files.open(ctx, caller, ".", "")
	if err != nil {
		return checkpoints.Outcome{}, err
	}
	defer s.End()
	says := "Restored "
	if request.Undo {
		says = "Undid the restoring of "
	}
	says += cmp.Or(strings.Join(request.Paths, ", "), "the files that a turn changed")
	if request.Overwrite {
		says += ", over any later changes"
	}
	entry := r.files.log.entry(caller, audit.ComputerPersonActed, says)
	entry.Turn = request.Turn
	if _, err := r.files.log.audit.Record(ctx, entry); err != nil {
		return checkpoints.Outcome{}, err
	}
	defer s.FilesChanged()
	outcome, err := s.workspace().Restore(ctx, s.Conn, request)
	s.recheckCommands(ctx)
	return outcome, forPeople(err)
}

// Marks returns the marks of a file of the caller's workspace, or of all that is in a folder.
func (r *Rewinds) Marks(ctx context.Context, caller calls.Caller, path string) (policy.Seen, error) {
	return r.marks(ctx, caller, path, nil)
}

func (r *Rewinds) marksHere(ctx context.Context, caller calls.Caller, path string, _ io.Reader) (policy.Seen, error) {
	s, place, err := r.files.open(ctx, caller, path, "")
	if err != nil {
		return policy.Seen{}, err
	}
	defer s.End()
	if place.Real == "." {
		return s.workspace().MarksForCommand(ctx)
	}
	return s.workspace().Marks(ctx, place.Real)
}

type clearing struct {
	Path  string
	Marks policy.Seen
}

// ClearMarks takes marks, or all if none is given, off a file or all that is in a folder. It is recorded first.
func (r *Rewinds) ClearMarks(ctx context.Context, caller calls.Caller, path string, marks policy.Seen) error {
	_, err := r.clear(ctx, caller, clearing{path, marks}, nil)
	return err
}

func (r *Rewinds) clearHere(ctx context.Context, caller calls.Caller, in clearing, _ io.Reader) (none, error) {
	verb := "Cleared the marks of "
	if !in.Marks.IsEmpty() {
		names := strings.Join(slices.Concat(in.Marks.Hosts, in.Marks.Servers, in.Marks.Kinds), ", ")
		verb = "Cleared the mark " + r.files.log.vault.For(caller.Person.ID).Line(names, 150) + " of "
	}
	s, place, err := r.files.open(ctx, caller, in.Path, verb)
	if err != nil {
		return none{}, err
	}
	defer s.End()
	return none{}, forPeople(s.workspace().ClearMarks(ctx, s.Conn, place.Real, in.Marks))
}
