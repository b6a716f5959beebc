package browser

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"

	"openbot/computers/browser/chromium"
	"openbot/computers/browser/cookies"
	"openbot/computers/browser/devtools"
	"openbot/computers/browser/secrets"
	"openbot/computers/browser/traffic"
	"openbot/computers/browser/writes"
	"openbot/computers/link"
)

// Config says how to run a browser.
type Config struct {
	Profile    string // a folder that lasts, and that no other browser uses
	Proxy      string // the host:port through which every connection goes
	Executable string // from Find
	Full       bool   // a full Chromium on a virtual display, for sites that turn headless ones away
	CA         []byte // further authorities to trust, in PEM
	// Failure, if set, says why the proxy's last connection to a host:port failed, or nil if it did not.
	Failure func(hostport string) error
	// Traffic, if set, is kept up to date for the proxy.
	Traffic *traffic.Table

	NavigationTimeout time.Duration // 30 s if zero
	ActionTimeout     time.Duration // 10 s if zero
}

// Find returns the path of the browser that setting names, or else of the best one installed.
func Find(setting string, full bool) (string, error) { return chromium.Find(setting, full) }

// browser is one Chromium and all that is known about it. The connection's lock
// guards everything here, and every method expects it to be held.
type browser struct {
	*devtools.Conn
	Config
	root   devtools.Session
	server *link.Conn
	life   context.Context
	// identity is how the browser presents itself to sites.
	identity emulation.SetUserAgentOverrideParams

	threads  map[string]*thread
	frames   map[cdp.FrameID]*frame
	sessions map[devtools.Session]*tab
	// spare is an empty tab, opened ahead of need for the next thread to take.
	spare *devtools.Reply[target.CreateTargetResult]
	// lastOpener is the tab that last asked for another, for new tabs that name no opener.
	lastOpener *tab
	// hasServiceWorkers is set once a site may have registered one in this profile.
	hasServiceWorkers bool

	files      map[string]*transfer
	followed   map[string]*transfer // the downloads that the server may yet collect
	secrets    secrets.Set
	cookiesDue bool
	// authenticated has each host:port that has accepted an answer to its HTTP challenge.
	authenticated map[string]bool
	judging       int // the requests that are before the server
}

// Serve runs a browser and answers the server's calls until the link or ctx ends.
// It returns an error if Chromium does not start, or exits on its own.
func Serve(ctx context.Context, conn *link.Conn, config Config) error {
	config.NavigationTimeout = cmp.Or(config.NavigationTimeout, 30*time.Second)
	config.ActionTimeout = cmp.Or(config.ActionTimeout, 10*time.Second)
	config.Traffic = cmp.Or(config.Traffic, new(traffic.Table))
	process, err := chromium.Start(ctx, chromium.Options{
		Executable: config.Executable,
		Profile:    config.Profile,
		Proxy:      config.Proxy,
		Full:       config.Full,
		CA:         config.CA,
		Width:      Width,
		Height:     Height,
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b := &browser{
		Conn: process.Conn, Config: config, root: process.Session(""), server: conn, life: ctx,
		threads:  map[string]*thread{},
		frames:   map[cdp.FrameID]*frame{},
		sessions: map[devtools.Session]*tab{},
		files:    map[string]*transfer{},
		followed: map[string]*transfer{}, authenticated: map[string]bool{}, identity: desktopIdentity(process.Version),
	}
	defer os.RemoveAll(b.transfers())
	b.Do(func() { err = b.setUp(ctx) })
	if err != nil {
		return fmt.Errorf("the browser did not start: %w: %s", err, process.Stop())
	}
	b.handle(conn)
	go b.Do(func() { b.keepCookies(ctx) })
	go func() {
		<-b.Done()
		cancel()
	}()
	conn.Serve(ctx)
	select {
	case <-b.Done():
		return fmt.Errorf("the browser exited: %s", process.Stop())
	default:
	}
	cancel()
	b.Do(func() { b.jar().Save(context.WithoutCancel(ctx)) })
	process.Stop()
	return nil
}

func (b *browser) transfers() string { return filepath.Join(b.Profile, "Transfers") }

func (b *browser) setUp(ctx context.Context) error {
	if err := cmp.Or(os.RemoveAll(b.transfers()), os.Mkdir(b.transfers(), 0o700)); err != nil {
		return err
	}
	b.followWrites()
	b.followServiceWorkers()
	b.followTargets()
	b.followFrames()
	b.followLoads()
	b.followRequests()
	b.followTraffic()
	b.followPages()
	b.followDownloads()
	b.followScreens()

	// On the browser's own session this holds back every tab's documents, a popup's first one too,
	// and the requests of all frames and workers.
	judging := devtools.Send(b.root, fetch.Enable, fetch.EnableParams{
		Patterns: writes.Patterns, HandleAuthRequests: new(true),
	})
	devtools.Send(b.root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior:      cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName,
		DownloadPath:  b.transfers(),
		EventsEnabled: new(true),
	})
	devtools.Send(b.root, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-write"},
		Setting:    cdpbrowser.PermissionSettingGranted,
	})
	devtools.Send(b.root, target.SetAutoAttach, autoAttach("page"))
	b.spare = new(b.createTarget())
	if _, err := judging.Wait(ctx, nil); err != nil {
		return err
	}
	return b.jar().Restore(ctx)
}

func (b *browser) handle(conn *link.Conn) {
	Inspect.Handle(conn, locked(b, b.inspect))
	Perform.Handle(conn, locked(b, b.perform))
	Drive.Handle(conn, locked(b, b.drive))
	Aim.Handle(conn, locked(b, b.aim))
	Glance.Handle(conn, locked(b, b.glance))
	Picture.Handle(conn, locked(b, b.picture))
	ShownText.Handle(conn, locked(b, b.shownText))
	UnscreenedText.Handle(conn, locked(b, b.unscreenedText))
	UndrawnText.Handle(conn, locked(b, b.undrawnText))
	Conceal.Handle(conn, locked(b, b.conceal))
	Discard.Handle(conn, locked(b, b.discard))
	Collect.Handle(conn, locked(b, b.collect))
	Tell.Handle(conn, locked(b, b.tell))
	Expect.Handle(conn, locked(b, b.expect))
	Leave.Handle(conn, locked(b, b.leave))
	Stage.HandleStream(conn, b.stage)
	Take.HandleStream(conn, b.take)
	Watch.HandleStream(conn, b.watch)
}

// locked runs a handler under the lock, and keeps secrets out of its error.
func locked[In, Out any](
	b *browser, handler func(context.Context, In) (Out, error),
) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (Out, error) {
		b.Lock()
		defer b.Unlock()
		out, err := handler(ctx, in)
		if err != nil {
			err = &link.Error{Code: link.CodeOf(err), Message: b.shown(err.Error(), maxMessage)}
		}
		return out, err
	}
}

const (
	cookieDelay    = 500 * time.Millisecond
	cookieInterval = 15 * time.Second
)

func (b *browser) jar() cookies.Jar {
	return cookies.Jar{Path: filepath.Join(b.Profile, "Cookies.json"), Browser: b.root, Timeout: b.ActionTimeout}
}

// keepCookies saves the cookies soon after each use of the browser, and now and then for what pages do alone.
func (b *browser) keepCookies(ctx context.Context) {
	for {
		b.Within(ctx, cookieInterval, func() bool { return b.cookiesDue })
		b.Aside(func() {
			select {
			case <-time.After(cookieDelay):
			case <-ctx.Done():
			}
		})
		if ctx.Err() != nil {
			return
		}
		b.cookiesDue = false
		b.jar().Save(ctx)
	}
}
