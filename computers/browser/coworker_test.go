package browser_test

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"openbot/computers/browser"
	"openbot/computers/link"
)

type action = browser.Action

// coworker uses one thread of a browser as the gateway would.
type coworker struct {
	*site
	t       testing.TB
	rig     *rig
	thread  string
	nextRef int
	locale  browser.Locale
	seen    string // all the text that it was given

	rules  sync.Mutex
	epoch  int64
	denied []string
	broken bool
	loads  []browser.Load
}

func (r *rig) coworker(t testing.TB, s *site) *coworker {
	b := &coworker{site: s, t: t, rig: r, thread: rand.Text()}
	r.coworkers.Store(b.thread, b)
	t.Cleanup(func() {
		for err := b.closeTab(); err == nil; {
			err = b.closeTab()
		}
	})
	return b
}

func (b *coworker) closeTab() error {
	_, err := b.try(action{Kind: browser.CloseTab, Quiet: true})
	return err
}

// visit opens the page "/" of a new site in the shared browser.
func visit(t testing.TB, content pages) (*coworker, browser.Outcome) {
	b := shared.coworker(t, newSite(t, content))
	return b, b.open("/")
}

// deny refuses the URLs that contain any of the parts, from now on; "submit" also refuses forms that scripts send.
func (b *coworker) deny(parts ...string) {
	b.rules.Lock()
	defer b.rules.Unlock()
	b.denied = parts
	b.epoch++
}

const refusal = "Refused by the rule of this test."

func (b *coworker) judge(load browser.Load) (browser.Verdict, error) {
	b.rules.Lock()
	defer b.rules.Unlock()
	b.loads = append(b.loads, load)
	if b.broken {
		return browser.Verdict{Allowed: true}, errors.New("the trail cannot be written")
	}
	denied := slices.ContainsFunc(b.denied, func(part string) bool {
		return strings.Contains(load.URL, part) || part == "submit" && load.Submit != nil
	})
	return browser.Verdict{Allowed: !denied, Reason: refusal}, nil
}

func (b *coworker) judged() []browser.Load {
	b.rules.Lock()
	defer b.rules.Unlock()
	return slices.Clone(b.loads)
}

func call[In, Out any](b *coworker, method link.Method[In, Out], in In) (Out, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	return method.Call(ctx, b.rig.conn, in)
}

func (b *coworker) request(a action, judged []browser.Effect) browser.Request {
	return browser.Request{Action: a, Thread: b.thread, FirstRef: b.nextRef, Epoch: b.epoch, Judged: judged, Locale: b.locale}
}

func (b *coworker) inspect(a action) browser.Target {
	b.t.Helper()
	target, err := call(b, browser.Inspect, b.request(a, nil))
	require.NoError(b.t, err)
	return target
}

func (b *coworker) perform(a action, judged []browser.Effect) (browser.Outcome, error) {
	out, err := call(b, browser.Perform, b.request(a, judged))
	b.nextRef = max(b.nextRef, out.NextRef)
	b.seen += "\n" + out.Text
	return out, err
}

func (b *coworker) try(a action) (browser.Outcome, error) {
	target, err := call(b, browser.Inspect, b.request(a, nil))
	if err != nil {
		return browser.Outcome{}, err
	}
	return b.perform(a, target.Effects)
}

func (b *coworker) do(a action) browser.Outcome {
	b.t.Helper()
	out, err := b.try(a)
	require.NoError(b.t, err)
	return out
}

// fails returns the message of an action's error, which must have the given code.
func (b *coworker) fails(code link.Code, a action) string {
	b.t.Helper()
	out, err := b.try(a)
	require.Error(b.t, err, "%+v", out)
	require.Equal(b.t, code, link.CodeOf(err), err.Error())
	return err.Error()
}

// ref is that of the control with this name that was seen last.
func (b *coworker) ref(name string) string {
	b.t.Helper()
	found := regexp.MustCompile(`\[(e\d+) \w+ "`+regexp.QuoteMeta(name)+`"`).FindAllStringSubmatch(b.seen, -1)
	require.NotEmpty(b.t, found, "no control %q in:%s", name, b.seen)
	return found[len(found)-1][1]
}

func (b *coworker) open(path string) browser.Outcome {
	b.t.Helper()
	return b.do(action{Kind: browser.Navigate, URL: b.url + path})
}

func (b *coworker) read() browser.Outcome {
	b.t.Helper()
	return b.do(action{Kind: browser.Read})
}

func (b *coworker) click(name string) browser.Outcome {
	b.t.Helper()
	return b.do(action{Kind: browser.Click, Ref: b.ref(name)})
}

func (b *coworker) write(name, text string) browser.Outcome {
	b.t.Helper()
	return b.do(action{Kind: browser.Type, Ref: b.ref(name), Text: text})
}

func (b *coworker) set(kind browser.Kind, name string, values ...string) browser.Outcome {
	b.t.Helper()
	return b.do(action{Kind: kind, Ref: b.ref(name), Values: values})
}

func (b *coworker) await(text string) browser.Outcome {
	b.t.Helper()
	return b.do(action{Kind: browser.Wait, Text: text})
}

func notes(out browser.Outcome) string { return strings.Join(out.Notes, "\n") }

// refuses returns the message with which a field fails to take a value.
func (b *coworker) refuses(name, value string) string {
	b.t.Helper()
	return b.fails(link.Failed, action{Kind: browser.Fill, Ref: b.ref(name), Values: []string{value}})
}
