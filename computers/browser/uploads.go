package browser

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"openbot/computers/browser/devtools"
	"openbot/computers/link"
)

// stage receives a file into a folder of its own, so that the page sees it under its name.
func (b *browser) stage(_ context.Context, file File) (string, func(net.Conn), error) {
	if file.Bytes < 0 || file.Bytes > maxFileBytes {
		return "", nil, errTooLarge
	}
	name := filepath.Base(file.Name)
	if !filepath.IsLocal(name) || name == "." {
		name = "file"
	}
	file.ID = rand.Text()
	staged := &transfer{File: file, path: filepath.Join(b.transfers(), file.ID, name), done: true}
	return file.ID, func(stream net.Conn) {
		err := receive(staged.path, stream, file.Bytes)
		b.Do(func() {
			b.files[file.ID] = staged
			if err != nil {
				b.forgetFile(staged)
			}
		})
		_ = link.WriteAnswer(stream, struct{}{}, err)
	}, nil
}

func receive(path string, from io.Reader, size int64) error {
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.CopyN(file, from, size); err != nil {
		return err
	}
	return file.Close()
}

func (b *browser) stagedPaths(ids []string) ([]string, error) {
	paths := make([]string, len(ids))
	for i, id := range ids {
		file := b.files[id]
		if file == nil || file.thread != nil {
			return nil, link.Errorf(link.Invalid, "A file for this upload has not arrived in the browser.")
		}
		paths[i] = file.path
	}
	return paths, nil
}

// giveFiles puts staged files into a file input. The tab then keeps them: a page reads them only when it sends them.
func (b *browser) giveFiles(
	t *tab, s devtools.Session, input dom.SetFileInputFilesParams, ids []string,
) (_ sent, err error) {
	if input.Files, err = b.stagedPaths(ids); err != nil {
		return sent{}, err
	}
	for i, id := range ids {
		delete(b.files, id)
		t.uploads = append(t.uploads, filepath.Dir(input.Files[i]))
	}
	return devtools.Send(s, dom.SetFileInputFiles, input), nil
}

// answerPicker gives files to the picker that is waiting.
func (b *browser) answerPicker(t *tab, ids []string) (sent, error) {
	p := t.picker
	t.picker = nil
	if len(ids) > 1 && !p.multiple {
		return sent{}, link.Errorf(link.Failed, "This picker takes only one file.")
	}
	return b.giveFiles(t, p.session, dom.SetFileInputFilesParams{BackendNodeID: p.input}, ids)
}

func (t *tab) removeUploads() {
	for _, folder := range t.uploads {
		_ = os.RemoveAll(folder)
	}
	t.uploads = nil
}

func (a *action) upload(ctx context.Context) error {
	if _, err := a.stagedPaths(a.Values); err != nil {
		return err
	}
	p, err := a.readyAs(ctx, a.Action, a.Judged)
	if err != nil {
		return err
	}
	give := a.uploadByPicker
	if p.By == "files" {
		give = a.uploadToInput
	}
	given, err := give(ctx, p)
	if err != nil {
		return err
	}
	if err := a.settleAfter(ctx, p.in, given); err != nil {
		return err
	}
	return a.report(ctx)
}

func (a *action) uploadToInput(ctx context.Context, p plan) (sent, error) {
	doc := p.in.document
	if doc == nil {
		return sent{}, errMoved
	}
	ctx, cancel := context.WithTimeout(ctx, a.ActionTimeout)
	defer cancel()
	input, err := devtools.Call(ctx, doc.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression:      "openbot.guardedElement()",
		UniqueContextID: doc.context.UniqueID,
	})
	if err != nil {
		return sent{}, errMoved
	}
	return a.giveFiles(p.in.tab, doc.session, dom.SetFileInputFilesParams{ObjectID: input.Result.ObjectID}, a.Values)
}

func (a *action) uploadByPicker(ctx context.Context, p plan) (sent, error) {
	t := p.in.tab
	if err := a.clickOn(ctx, p, singleClick); err != nil {
		return sent{}, err
	}
	if !a.Within(ctx, announceLimit, func() bool { return t.picker != nil }) {
		return sent{}, link.Errorf(link.Failed, "%s was clicked, but it opened no file picker.", a.Ref)
	}
	if a.secrets.HideInFact(t.picker.frame.address()) != p.Effects[0].URL {
		return sent{}, link.Errorf(link.Failed,
			"%s was clicked, but the file picker belongs to another page, which got no files.", a.Ref)
	}
	a.acted = p.in
	return a.answerPicker(t, a.Values)
}
