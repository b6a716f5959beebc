package browser

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

// The names of the isolated world, and of its function for telling us things.
const (
	world   = "openbot"
	binding = "openbotNotify"
)

var (
	//go:embed scripts/hooks.js
	hooksScript string
	//go:embed scripts/platform.js
	platformScript string
	//go:embed scripts/isolated/*.js scripts/isolated/*/*.js
	isolatedFiles embed.FS
)

// isolatedScript joins the files in one scope: the subfolders' first, and then the others by name.
// start.js, which runs at once, must come last.
var isolatedScript = sync.OnceValue(func() string {
	var script strings.Builder
	inner, _ := fs.Glob(isolatedFiles, "scripts/isolated/*/*.js")
	outer, _ := fs.Glob(isolatedFiles, "scripts/isolated/*.js")
	for _, name := range append(inner, outer...) {
		source, _ := isolatedFiles.ReadFile(name)
		script.Write(source)
	}
	return `"use strict";{` + script.String() + "}"
})

var (
	errMoved   = link.Errorf(link.Stale, "The page changed under this action. Read it again.")
	errBlocked = link.Errorf(link.Invalid, "A dialog is open. Answer it with computer_dialog first.")
	errHung    = link.Errorf(link.Failed, "The page is not responding.")
)

// answer is what a call of the page script returns.
type answer[T any] struct {
	URL   string // of the document when it was called
	Value T
	Fault *link.Error
}

// evaluate calls a function of the page script. It judges nothing: see ask.
func evaluate[T any](
	ctx context.Context, f *frame, limit time.Duration, name string, argument any,
) (result answer[T], err error) {
	doc := f.document
	if f.tab.dialog != nil {
		return result, errBlocked
	} else if doc == nil {
		return result, errMoved
	} else if f.heldUp() {
		return result, errHeldUp
	}
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	reply, err := doc.send(name, argument).Wait(timed, func() bool { return f.document != doc || f.tab.dialog != nil })
	_, lostContext := errors.AsType[*cdproto.Error](err)
	switch {
	case err != nil && f.tab.dialog != nil:
		return result, errBlocked
	case lostContext || errors.Is(err, devtools.ErrInterrupted):
		return result, errMoved
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return result, errHung
	case err != nil:
		return result, err
	case reply.ExceptionDetails != nil && reply.ExceptionDetails.Exception == nil:
		return result, errMoved
	case reply.ExceptionDetails != nil && doc.restartScript(reply.ExceptionDetails.Exception.Description):
		return evaluate[T](ctx, f, limit, name, argument)
	case reply.ExceptionDetails != nil:
		return result, fmt.Errorf("the page could not be examined: %s", reply.ExceptionDetails.Exception.Description)
	}
	return result, json.Unmarshal(reply.Result.Value, &result)
}

// restartScript runs the page script again, once, if a call's exception shows that it is missing.
// A stopScript that was meant for the document before may have ended it as it started.
func (d *document) restartScript(exception string) bool {
	if d.restarted || !strings.HasPrefix(exception, "ReferenceError: openbot ") {
		return false
	}
	d.restarted = true
	devtools.Send(d.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: isolatedScript(), UniqueContextID: d.context.UniqueID,
	})
	return true
}

func (d *document) send(name string, argument any) devtools.Reply[runtime.EvaluateResult] {
	encoded, _ := json.Marshal(argument)
	return devtools.Send(d.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("openbot.call(%q,%s)", name, encoded), UniqueContextID: d.context.UniqueID,
		ReturnByValue: new(true), AwaitPromise: new(true),
	})
}

// tell calls a function of the page script and does not wait.
func (f *frame) tell(name string, argument any) {
	if f.document != nil {
		f.document.send(name, argument)
	}
}

// ask calls a function of the page script in a permitted frame, and returns its
// answer only if the frame was still at a permitted address when it gave it.
func ask[T any](ctx context.Context, b *browser, f *frame, name string, argument any) (value T, err error) {
	if err := b.permitted(ctx, f); err != nil {
		return value, err
	}
	result, err := evaluate[T](ctx, f, b.ActionTimeout, name, argument)
	if errors.Is(err, errHung) {
		f.stopScript()
	}
	if err == nil {
		err = b.judgeShown(ctx, f.tab.thread, f.addressOf(result.URL))
	}
	if err != nil {
		return value, err
	}
	if result.Fault != nil {
		return value, result.Fault
	}
	return result.Value, nil
}

// stopScript ends the script that a frame is running: an endless loop would otherwise hold its tab for good.
func (f *frame) stopScript() {
	if f.document != nil {
		devtools.Send(f.document.session, runtime.TerminateExecution, cdp.Empty{})
	}
}

// introduce tells a frame's script which of its elements hold which child frames.
func (b *browser) introduce(ctx context.Context, f *frame) {
	doc := f.document
	if doc == nil {
		return
	}
	owners := map[*frame]devtools.Reply[dom.GetFrameOwnerResult]{}
	for _, child := range f.children {
		if child.knownTo != doc {
			owners[child] = devtools.Send(doc.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: child.id})
		}
	}
	if len(owners) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, b.ActionTimeout)
	defer cancel()
	interrupted := func() bool { return f.document != doc || f.tab.dialog != nil }
	elements := map[*frame]devtools.Reply[dom.ResolveNodeResult]{}
	for child, reply := range owners {
		if owner, err := reply.Wait(ctx, interrupted); err == nil {
			elements[child] = devtools.Send(doc.session, dom.ResolveNode, dom.ResolveNodeParams{
				BackendNodeID:      owner.BackendNodeID,
				ExecutionContextID: doc.context.ID,
			})
		}
	}
	for child, reply := range elements {
		if element, err := reply.Wait(ctx, interrupted); err == nil {
			id, _ := json.Marshal(child.id)
			devtools.Send(doc.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
				FunctionDeclaration: "openbot.adoptFrame", UniqueContextID: doc.context.UniqueID,
				Arguments: []*runtime.CallArgument{{ObjectID: element.Object.ObjectID}, {Value: id}},
			})
			devtools.Send(doc.session, runtime.ReleaseObject,
				runtime.ReleaseObjectParams{ObjectID: element.Object.ObjectID})
			child.knownTo = doc
		}
	}
}
