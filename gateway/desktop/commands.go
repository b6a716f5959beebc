package desktop

import (
	"context"
	"crypto/rand"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"openbot/computers"
	"openbot/computers/link"
	"openbot/computers/mask"
	"openbot/computers/shell"
	"openbot/db"
	"openbot/gateway"
	"openbot/gateway/audit/decisions"
	"openbot/gateway/base/calls"
	"openbot/gateway/desktop/apikeys"
	"openbot/gateway/desktop/checkpoints"
	"openbot/gateway/desktop/outbound"
	"openbot/gateway/desktop/shellproxy"
	"openbot/gateway/egress"
	"openbot/gateway/policy"
	"openbot/gateway/policy/requests"
	"openbot/gateway/policy/seen"
	"openbot/gateway/vault"
)

var (
	errStoredSecret = calls.Stopf(calls.Refused, "This request holds a credential that OpenBot stores, so it was "+
		"not sent. A person can save an API key for a host in Settings, and commands then use its variable.")
	errUnreadable = calls.Stopf(calls.Refused, "The server could not read this request, so it was not sent.")
)

// runningCommand is a command under way, whose requests are judged as its own.
type runningCommand struct {
	calls.Caller
	// apart is the session of a background job, and nil for any other command.
	apart *Session
	life  context.Context
	cause *outbound.Gesture
	keys  []db.APIKey
	// largeBodies bounds the memory that its requests take while they are judged.
	largeBodies chan struct{}
}

// Run runs a permitted command in the session's shell. cause has the facts by which it was judged.
func (s *Session) Run(ctx context.Context, line shell.Command, cause *outbound.Gesture) (shell.Exit, error) {
	g := s.pool.gate
	keys, err := g.apiKeys.Granted(ctx, s.Caller.Person.ID, s.Caller.Coworker.ID)
	if err != nil {
		return shell.Exit{}, calls.StorageFailed(err)
	}
	end, err := s.begin(ctx, checkpoints.Work{})
	if err != nil {
		return shell.Exit{}, err
	}
	defer end()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	g.outbound.BeginCommand(cause)
	line.ID = rand.Text()
	line.Env = apikeys.Env(keys)

	c := s.computer
	running := &runningCommand{
		Caller: s.Caller, life: ctx, cause: cause, keys: keys, largeBodies: make(chan struct{}, 4),
	}
	if line.Job != "" {
		running.apart = s
	}
	go s.announceChanges(ctx)
	c.mu.Lock()
	c.commands[line.ID] = running
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.commands, line.ID)
	}()
	return shell.Run.Call(ctx, s.Conn, line)
}

// command returns the running command with an id or, for a program that gave none, the only one. It may be nil.
func (c *state) command(id string) *runningCommand {
	c.mu.Lock()
	defer c.mu.Unlock()
	if running := slices.Collect(maps.Values(c.commands)); len(running) == 1 {
		return running[0]
	}
	return c.commands[id]
}

// markReaders adds a host to the seen.* of the threads whose connection it may be, and to that of every other thread
// with a command under way, which can read whatever is saved from it.
func (g *gate) markReaders(ctx context.Context, c *state, rulings []*gateway.Ruling, hostport string) error {
	others := map[string]bool{}
	c.mu.Lock()
	for _, running := range c.commands {
		others[running.Thread] = true
	}
	c.mu.Unlock()
	for _, ruling := range rulings {
		delete(others, ruling.Action.Thread)
		if err := ruling.Read(ctx); err != nil {
			return err
		}
	}
	read := policy.Seen{Hosts: []string{policy.PageOn(hostport).Host}}
	for thread := range others {
		if err := seen.Add(ctx, g.store, thread, new(policy.Seen), read); err != nil {
			return err
		}
	}
	return nil
}

// dialForShell makes a shell's permitted connection, which the server reads unless its host is exempt.
func (g *gate) dialForShell(ctx context.Context, c *state, who egress.Caller, hostport string) (net.Conn, error) {
	if g.guard.IsExempt(hostport) {
		return g.guard.Dial(ctx, who, hostport)
	}
	cmd := c.command(computers.CommandOf(ctx))
	if cmd == nil {
		return nil, link.Errorf(link.Refused, "The server cannot tell which command this connection is from. "+
			"Use the whole of $http_proxy, with its user name.")
	}
	site := shellproxy.Site{
		HostPort: hostport, TLS: g.guard.TLS(),
		Dial: func(ctx context.Context) (net.Conn, error) { return g.guard.Dial(ctx, who, hostport) },
	}
	judge := &commandJudge{gate: g, computer: c, command: cmd, hostport: hostport}
	return shellproxy.Open(ctx, g.authority, site, judge)
}

// commandJudge judges what one connection of a command carries.
type commandJudge struct {
	gate     *gate
	computer *state
	command  *runningCommand
	hostport string
}

// Request lets a read pass on its connection's permission, and has any other request judged by the rules.
func (j *commandJudge) Request(ctx context.Context, raw requests.Raw) (permit shellproxy.Permit, err error) {
	if raw.Body != nil {
		body := &limitedBody{Reader: raw.Body, ctx: ctx, slots: j.command.largeBodies}
		defer body.release()
		raw.Body = body
	}
	read, err := requests.Read(raw)
	if err != nil {
		return permit, errUnreadable
	}
	stored := j.gate.vault.For(j.command.Person.ID)
	texts := read.Texts()
	if holdsSecret(stored, append(headerTexts(raw.Header), append(texts, raw.URL, raw.Method)...)) {
		return permit, j.record(ctx, "Send a stored secret from the shell to ", errStoredSecret)
	}
	permit.Secrets = stored.Matcher
	if permit.Keys, err = j.keys(ctx, raw); err != nil {
		return permit, err
	}
	if requests.IsRead(read.Facts.Method) && !read.Facts.Writes && raw.Body == nil {
		return permit, nil
	}
	kinds := vault.Finder{}.Kinds(nil, texts) // it holds no stored secret
	permit.Report, err = j.admit(ctx, outbound.Request{HTTP: read, Kinds: kinds})
	return permit, err
}

// Tunnel has a connection that cannot be read judged as a request with the method CONNECT.
func (j *commandJudge) Tunnel(ctx context.Context, address string) (permit shellproxy.Permit, err error) {
	read, err := requests.Read(requests.Raw{Method: http.MethodConnect, URL: address})
	if err != nil {
		return permit, errUnreadable
	}
	permit.Report, err = j.admit(ctx, outbound.Request{HTTP: read})
	return permit, err
}

// Failed puts the reason in the command's result, since few programs show it.
func (j *commandJudge) Failed(reason string) {
	j.gate.outbound.Tell(j.command.Thread, policy.PageOn(j.hostport).Host+": "+reason)
}

func (j *commandJudge) admit(ctx context.Context, request outbound.Request) (report func(sent bool), err error) {
	request.Caller = j.command.Caller
	request.Command = j.command.cause
	request.Page = policy.PageAt(request.HTTP.Facts.URL)
	request.Hide = j.gate.vault.For(j.command.Person.ID).Scrub
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(j.command.life, cancel)()
	report, stop := j.gate.outbound.AdmitFromCommand(ctx, request)
	if stop == nil {
		return report, nil
	}
	if stop.Status == calls.Refused {
		j.tell(stop)
	}
	return nil, stop
}

func (j *commandJudge) tell(stop *calls.Stop) {
	r := refusal{stop, policy.PageOn(j.hostport).Host, false}
	if j.command.apart != nil {
		j.command.apart.tell(r)
		return
	}
	j.computer.tell(computers.Shell, j.command.Thread, r)
}

// keys returns the command's API keys for the host, as they are granted now, and records the use of each.
func (j *commandJudge) keys(ctx context.Context, raw requests.Raw) (keys []shellproxy.Key, err error) {
	host, _ := egress.SecureHost(j.hostport)
	forHost := func(key db.APIKey) bool { return key.Host == host }
	if !slices.ContainsFunc(j.command.keys, forHost) {
		return nil, nil
	}
	granted, err := j.gate.apiKeys.Granted(ctx, j.command.Person.ID, j.command.Coworker.ID)
	if err != nil {
		return nil, errUnreadable
	}
	for _, saved := range granted {
		if !forHost(saved) {
			continue
		}
		key, err := j.gate.apiKeys.Reveal(ctx, saved)
		if err != nil {
			return nil, errUnreadable
		}
		if strings.HasPrefix(raw.URL, "https:") && key.In(raw.Header) {
			if err := j.record(ctx, "Use the API key "+saved.Variable+" on ", nil); err != nil {
				return nil, err
			}
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// record judges the connection again, with a refusal if one is given, and commits a row that says what it is for.
// It returns the refusal, if any.
func (j *commandJudge) record(ctx context.Context, says string, overrule *calls.Stop) error {
	page := policy.PageOn(j.hostport)
	access := decisions.Access{Caller: j.command.Caller, Page: page, Source: string(computers.Shell), RulesAlone: true}
	ruling := j.gate.gateway.Judge(ctx, access)
	ruling.Action.Says = says + page.Host
	if overrule != nil {
		ruling.Overrule(overrule)
	}
	if err := j.computer.recordOnce(ctx, j.command.Thread+" "+says+j.hostport, ruling); err != nil {
		return errUnrecorded
	}
	if !ruling.Refuses() {
		return nil
	}
	j.tell(ruling.Refusal())
	return ruling.Refusal()
}

func headerTexts(header http.Header) (texts []string) {
	for name, values := range header {
		texts = append(texts, name+": "+strings.Join(values, " ;\n"))
	}
	return texts
}

// holdsSecret passes over a password so short that it is an ordinary word or number.
func holdsSecret(stored vault.Finder, texts []string) bool {
	distinctive := func(found string) bool { return utf8.RuneCountInString(found) >= mask.Distinctive }
	return slices.ContainsFunc(texts, func(text string) bool {
		return slices.ContainsFunc(stored.Spellings(text), distinctive)
	})
}

// limitedBody is a body that takes one of some slots once it turns out to be large.
type limitedBody struct {
	io.Reader
	ctx   context.Context
	slots chan struct{}
	read  int
	taken bool
}

func (b *limitedBody) Read(into []byte) (int, error) {
	if b.read > smallBody && !b.taken {
		select {
		case b.slots <- struct{}{}:
			b.taken = true
		case <-b.ctx.Done():
			return 0, b.ctx.Err()
		}
	}
	n, err := b.Reader.Read(into)
	b.read += n
	return n, err
}

func (b *limitedBody) release() {
	if b.taken {
		<-b.slots
	}
}
