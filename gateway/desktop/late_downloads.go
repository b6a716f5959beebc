package computer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"openbot/computers"
	"openbot/computers/browser"
	"openbot/computers/link"
	"openbot/gateway"
	"openbot/gateway/audit"
	"openbot/gateway/base/calls"
	"openbot/gateway/base/toolname"
	"openbot/gateway/policy"
)

// followDownload keeps a browser running until a download ends, and saves the file unless a call has.
func (s *Service) followDownload(ctx context.Context, key computers.Key, download browser.Download) {
	m := s.machine(key)
	m.mu.Lock()
	var caller calls.Caller
	if t := m.threads[download.Thread]; t != nil {
		caller = t.caller
	}
	driven := slices.Contains(m.wheelUse.driven, download.Thread)
	m.mu.Unlock()
	if _, running := s.supervisor.Peek(key, computers.Browser); !running || caller.Thread == "" {
		return
	}
	conn, release, err := s.supervisor.Use(ctx, key, computers.Browser)
	if err != nil {
		return
	}
	defer release()
	v := &visit{service: s, machine: m, caller: caller, part: computers.Browser, conn: conn}
	_, held := s.wheel(key)

	file, err := browser.Collect.Call(ctx, conn, download.ID)
	if failure, told := errors.AsType[*link.Error](err); told {
		v.recordFailedDownload(failure.Message) // the browser tells the model and the screen
		return
	}
	var outcome calls.Fields
	switch {
	case err != nil:
		outcome = notSaved("", errors.New("the browser stopped before the download had ended"))
	case file.ID == "":
		return
	case held && driven:
		outcome = v.saveForPerson(ctx, file)
	default:
		outcome = v.saveForCoworker(ctx, file)
	}
	v.reportDownload(ctx, file, outcome)
}

func notSaved(name string, why error) calls.Fields {
	return calls.Fields{"name": fileName(name), "saved": false, "reason": why.Error()}
}

// saveForPerson adds a download that a person began at the wheel to Files, as if they had added it there.
func (v *visit) saveForPerson(ctx context.Context, file browser.File) calls.Fields {
	taken, stream, err := browser.Take.Open(ctx, v.conn, file.ID)
	if err != nil {
		return notSaved(file.Name, err)
	}
	defer stream.Close()
	saved, err := v.service.Upload(ctx, v.caller, "downloads", file.Name, exactly(stream, taken.Bytes))
	if err != nil {
		return notSaved(file.Name, err)
	}
	return calls.Fields{"path": saved.Path, "bytes": saved.Bytes}
}

// saveForCoworker saves a download whose call has ended, as a write that the policy judges. It waits for the wheel.
func (v *visit) saveForCoworker(ctx context.Context, file browser.File) calls.Fields {
	s := v.service
	if err := s.untilHandedBack(ctx, v.machine.key); err != nil {
		return notSaved(file.Name, errors.New("the browser stopped before the download was saved"))
	}
	request := calls.Request{Caller: v.caller, Tool: toolname.Read}
	request.Turn = "" // the turn may be over, and could not then take up an approval
	var outcome calls.Fields
	result := s.gateway.Continue(ctx, request, func(ctx context.Context, call *gateway.Call) (calls.Fields, error) {
		if err := call.Read(ctx, policy.Seen{Hosts: []string{policy.PageAt(file.URL).Host}}); err != nil {
			return nil, err
		}
		b := &browsing{visit: v, call: call}
		fields, err := b.save(ctx, saving{Result: calls.Fields{}, Line: "Finished a download", Files: []browser.File{file}})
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

func (s *Service) untilHandedBack(ctx context.Context, key computers.Key) error {
	for {
		turned := s.wheels.Next()
		if _, held := s.wheel(key); !held {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-turned:
		}
	}
}

// reportDownload tells the thread's next result and its screen what became of a download.
func (v *visit) reportDownload(ctx context.Context, file browser.File, outcome calls.Fields) {
	const most = 20
	m := v.machine
	m.mu.Lock()
	if t := m.threads[v.caller.Thread]; t != nil {
		t.lateDownloads = append(t.lateDownloads[max(0, len(t.lateDownloads)-most):], outcome)
	}
	m.mu.Unlock()
	status := fmt.Sprintf("Saved in Files as %s.", outcome["path"])
	if outcome["approvalId"] != nil {
		status = fmt.Sprintf("Saving %s waits for an approval, which is in the inbox.", fileName(file.Name))
	} else if reason, failed := outcome["reason"]; failed {
		status = fmt.Sprintf("The download %s is not saved: %s", fileName(file.Name), reason)
		v.recordFailedDownload(status)
	}
	_, _ = browser.Tell.Call(ctx, v.conn, browser.Status{Thread: v.caller.Thread, Text: status}) // it may have stopped
}

func (v *visit) recordFailedDownload(says string) {
	core := v.service.core
	says = core.Vault.For(v.caller.Person.ID).Line(says, 300)
	core.Audit.RecordAsync(v.caller.Entry(audit.DownloadFailed, audit.Payload{Says: says}))
}

func (m *machine) takeLateDownloads(thread string) []calls.Fields {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.thread(thread)
	late := t.lateDownloads
	t.lateDownloads = nil
	return late
}
