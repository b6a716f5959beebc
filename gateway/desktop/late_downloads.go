package desktop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/gateway"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

// follow keeps a browser running until a download ends, and saves the file unless a call has.
func (d *Downloads) follow(ctx context.Context, key Key, download browser.Download) {
	c := d.sessions.states.of(key)
	c.mu.Lock()
	var caller calls.Caller
	if t := c.threads[download.Thread]; t != nil {
		caller = t.caller
	}
	driven := slices.Contains(c.wheelUse.driven, download.Thread)
	c.mu.Unlock()
	if _, running := d.sessions.supervisor.Peek(key, computers.Browser); !running || caller.Thread == "" {
		return
	}
	conn, release, err := d.sessions.supervisor.Use(ctx, key, computers.Browser)
	if err != nil {
		return
	}
	defer release()
	s := &Session{Caller: caller, Conn: conn, pool: d.sessions, computer: c, part: computers.Browser}
	personBeganIt := driven && d.sessions.drivers.driven(key)

	file, err := browser.Collect.Call(ctx, conn, download.ID)
	if failure, told := errors.AsType[*link.Error](err); told {
		d.log.downloadFailed(s.Caller, failure.Message) // the browser tells the model and the screen
		return
	}
	var outcome calls.Fields
	switch {
	case err != nil:
		outcome = notSaved("", errors.New("the browser stopped before the download had ended"))
	case file.ID == "":
		return
	case personBeganIt:
		outcome = d.saveForPerson(ctx, s, file)
	default:
		outcome = d.saveForCoworker(ctx, s, file)
	}
	d.reportDownload(ctx, s, file, outcome)
}

func notSaved(name string, why error) calls.Fields {
	return calls.Fields{"name": fileName(name), "saved": false, "reason": why.Error()}
}

// saveForPerson adds a download that a person began at the wheel to Files, as if they had added it there.
// It is marked with its host.
func (d *Downloads) saveForPerson(ctx context.Context, s *Session, file browser.File) calls.Fields {
	taken, stream, err := browser.Take.Open(ctx, s.Conn, file.ID)
	if err != nil {
		return notSaved(file.Name, err)
	}
	defer stream.Close()
	if err := d.files.disk.Check(); err != nil {
		return notSaved(file.Name, err)
	}
	from := policy.Seen{Hosts: policy.Union(nil, []string{policy.PageAt(file.URL).Host})}
	saved, err := d.files.addHere(ctx, s.Caller, "downloads/"+uploadName(file.Name), exactly(stream, taken.Bytes), from)
	if err != nil {
		return notSaved(file.Name, err)
	}
	return calls.Fields{"path": saved.Path, "bytes": saved.Bytes}
}

// saveForCoworker saves a download whose call has ended, as a write that the policy judges. It waits for the wheel.
func (d *Downloads) saveForCoworker(ctx context.Context, s *Session, file browser.File) calls.Fields {
	if err := d.sessions.drivers.await(ctx, s.computer.key, false); err != nil {
		return notSaved(file.Name, errors.New("the browser stopped before the download was saved"))
	}
	request := calls.Request{Caller: s.Caller, Tool: toolname.Read}
	request.Turn = "" // the turn may be over, and could not then take up an approval
	var outcome calls.Fields
	result := d.gateway.Continue(ctx, request, func(ctx context.Context, call *gateway.Call) (calls.Fields, error) {
		if err := call.Read(ctx, policy.Seen{Hosts: []string{policy.PageAt(file.URL).Host}}); err != nil {
			return nil, err
		}
		saving := Saving{Result: calls.Fields{}, Line: "Finished a download", Files: []browser.File{file}}
		fields, err := d.Save(ctx, call, s, saving)
		if saved, _ := fields["downloads"].([]calls.Fields); len(saved) > 0 {
			outcome = saved[0]
		}
		return fields, err
	})
	if outcome == nil {
		outcome = notSaved(file.Name, errors.New(result.Reason))
	}
	if result.Status == calls.Pending {
		outcome["approvalId"] = result.Approval
	}
	return outcome
}

// reportDownload tells the thread's next result and its screen what became of a download.
func (d *Downloads) reportDownload(ctx context.Context, s *Session, file browser.File, outcome calls.Fields) {
	const most = 20
	c := s.computer
	c.mu.Lock()
	if t := c.threads[s.Caller.Thread]; t != nil {
		t.lateDownloads = append(t.lateDownloads[max(0, len(t.lateDownloads)-most):], outcome)
	}
	c.mu.Unlock()
	status := fmt.Sprintf("Saved in Files as %s.", outcome["path"])
	if outcome["approvalId"] != nil {
		status = fmt.Sprintf("Saving %s waits for an approval, which is in the inbox.", fileName(file.Name))
	} else if reason, failed := outcome["reason"]; failed {
		status = fmt.Sprintf("The download %s is not saved: %s", fileName(file.Name), reason)
		d.log.downloadFailed(s.Caller, status)
	}
	_, _ = browser.Tell.Call(ctx, s.Conn, browser.Status{Thread: s.Caller.Thread, Text: status}) // it may have stopped
}

// TakeLateDownloads returns, once, what became of the downloads that outlasted the thread's calls.
func (s *Session) TakeLateDownloads() []calls.Fields {
	c := s.computer
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.thread(s.Caller.Thread)
	late := t.lateDownloads
	t.lateDownloads = nil
	return late
}
