package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/db"
	"openbot/db/dbtest"
	"openbot/gateway/audit/audittest"
	"openbot/gateway/base/fault"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var (
	computer = Caller{Computer: true, Coworker: "risk-analyst"}
	server   = Caller{}
)

// network stands in for DNS and the dialer, so that no test reaches an address that it names.
type network struct {
	mu      sync.Mutex
	names   map[string]string // to addresses, separated by spaces
	servers map[string]string // an address to the test's own loopback server that plays it
	lookups int
	dialled []string
}

func (n *network) lookup(_ context.Context, _, host string) (addrs []netip.Addr, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lookups++
	for text := range strings.FieldsSeq(n.names[host]) {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	if addrs == nil {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	return addrs, nil
}

func (n *network) dial(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, address)
	server := n.servers[address]
	n.mu.Unlock()
	switch server {
	case "":
		conn, _ := net.Pipe()
		return conn, nil
	case "refuses":
		return nil, errors.New("connection refused")
	case "hangs":
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return new(net.Dialer).DialContext(ctx, "tcp", server)
}

func newGuard(t *testing.T, store *db.Store, config Config) (*Guard, *network) {
	g, err := New(t.Context(), store, audittest.New(t, store), config)
	require.NoError(t, err)
	n := &network{servers: map[string]string{}, names: map[string]string{
		"shop.example": "203.0.113.1", "other.example": "203.0.113.2", "wiki.corp": "10.0.0.5", "db.corp": "10.0.0.6",
		"mixed.example": "203.0.113.1 10.0.0.5",
		"sly.example":   "203.0.113.1 169.254.169.254", "self.example": "198.51.100.7",
	}}
	g.lookup = n.lookup
	g.dial = n.dial
	g.interfaces = func() ([]net.Addr, error) {
		return []net.Addr{&net.IPNet{IP: net.ParseIP("198.51.100.7"), Mask: net.CIDRMask(24, 32)}}, nil
	}
	return g, n
}

// verdict is "ok", "private" (allowable), "never", or the code of another fault.
func verdict(g *Guard, who Caller, hostport string) string {
	conn, err := g.Dial(context.Background(), who, hostport)
	refusal, refused := errors.AsType[*Refusal](err)
	switch {
	case err == nil:
		conn.Close()
		return "ok"
	case !refused:
		return string(fault.CodeOf(err))
	case refusal.Allowable:
		return "private"
	}
	return "never"
}

func TestVerdictsWithNoSettings(t *testing.T) {
	g, n := newGuard(t, dbtest.New(t), Config{})
	for want, hosts := range map[string]string{
		"ok": "shop.example SHOP.example. 203.0.113.9 [2001:db8::1] [64:ff9b::cb00:7109] 172.32.0.1 100.128.0.1",
		"private": `localhost LocalHost. app.localhost wiki.corp mixed.example 0.0.0.0 0 127.1 0x7f.1 0177.0.0.1 2130706433 １２７。０。０。１
			10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 [::] [::1] [fe80::1%eth0] [fc00::1] [ff02::1]
			[::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::cb00:7109] [2002:a00:1::]`,
		"never": "169.254.169.254 169.254.170.2 100.100.100.200 [fd00:ec2::254] [fd00:ec2::254%1] " +
			"Metadata.Google.Internal. metadata.goog sly.example",
		"invalid":     "* a..b 1.2.3.4.5 256.1.1.1 09.1.1.1 user@shop.example shop.example/x .",
		"unavailable": "nowhere.example",
	} {
		for host := range strings.FieldsSeq(hosts) {
			n.dialled = nil
			assert.Equal(t, want, verdict(g, computer, host+":80"), host)
			assert.Equal(t, want == "ok", len(n.dialled) > 0, host)
		}
	}
	assert.Equal(t, "invalid", verdict(g, computer, "shop.example"))
	assert.Equal(t, "invalid", verdict(g, computer, "shop.example:65536"))
}

// spelling draws one of the ways to write an IPv4 address as a host.
func spelling(t *rapid.T, b [4]byte) string {
	number := uint32(b[0])<<24 | uint32(b[1])<<16 | uint32(b[2])<<8 | uint32(b[3])
	dotted := netip.AddrFrom4(b).String()
	groups := fmt.Sprintf("%x:%x", number>>16, number&0xffff)
	return rapid.SampledFrom([]string{
		dotted, dotted + ".", fmt.Sprint(number), fmt.Sprintf("0X%X", number), fmt.Sprintf("0%o", number),
		fmt.Sprintf("%d.%d", b[0], number&0xffffff), fmt.Sprintf("0x%x.0%o.%d", b[0], b[1], number&0xffff),
		"[::ffff:" + dotted + "]", "[::" + groups + "]", "[::ffff:0:" + groups + "]",
		"[64:ff9b::" + groups + "]", "[2002:" + groups + "::1]",
		fmt.Sprintf("[2001::%x:%x]", ^number>>16, ^number&0xffff),
	}).Draw(t, "spelling")
}

func TestAnAddressHasOneVerdictInEverySpelling(t *testing.T) {
	g, _ := newGuard(t, dbtest.New(t), Config{})
	rapid.Check(t, func(t *rapid.T) {
		b := rapid.Make[[4]byte]().Draw(t, "address")
		b[0] = rapid.SampledFrom([]byte{b[0], 10, 127, 172, 192, 100}).Draw(t, "first")
		addr := netip.AddrFrom4(b)
		want := verdict(g, computer, addr.String()+":443")
		if addr.IsPrivate() || !addr.IsGlobalUnicast() {
			require.NotEqual(t, "ok", want)
		}
		require.Equal(t, want, verdict(g, computer, spelling(t, b)+":443"))
	})
}

func TestMetadataIsRefusedUnderEverySetting(t *testing.T) {
	listed := []string{"169.254.169.254", "sly.example", "metadata.goog"}
	g, n := newGuard(t, dbtest.New(t), Config{
		AllowPrivate: true, ComputerHosts: listed, EndpointHosts: listed, Proxy: "proxy.corp:3128",
	})
	rapid.Check(t, func(t *rapid.T) {
		who := rapid.SampledFrom([]Caller{computer, server, {provider: true}}).Draw(t, "who")
		b := rapid.SampledFrom([][4]byte{
			{169, 254, 169, 254}, {169, 254, 170, 2}, {100, 100, 100, 200},
		}).Draw(t, "address")
		host := rapid.SampledFrom(append([]string{spelling(t, b), spelling(t, b)}, listed...)).Draw(t, "host")
		require.Equal(t, "never", verdict(g, who, fmt.Sprint(host, ":", rapid.Uint16Min(1).Draw(t, "port"))))
	})
	assert.Empty(t, n.dialled)
	assert.Equal(t, fault.Forbidden, fault.CodeOf(g.Allow(t.Context(), db.LocalAdmin, computer, "2852039166:80")))
}

func TestAParsedTargetReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`\[?[0-9a-fxXüẞ.:%-]{1,12}\]?(:[0-9]{1,5})?`)).Draw(t,
			"text")
		if first, err := parseTarget(text); err == nil {
			second, err := parseTarget(first.String())
			require.NoError(t, err)
			require.Equal(t, first, second)
		}
	})
}

func TestListsAreExactAndApart(t *testing.T) {
	g, _ := newGuard(t, dbtest.New(t), Config{
		ComputerHosts: []string{" Wiki.Corp ", "", "::1"}, EndpointHosts: []string{"db.corp:8000"},
	})
	assert.Equal(t, "ok", verdict(g, computer, "wiki.corp:8443"))
	assert.Equal(t, "ok", verdict(g, computer, "[::1]:80"))
	assert.Equal(t, "private", verdict(g, computer, "10.0.0.5:8443"))
	assert.Equal(t, "private", verdict(g, computer, "db.corp:8000"))
	assert.Equal(t, "ok", verdict(g, server, "db.corp:8000"))
	assert.Equal(t, "private", verdict(g, server, "db.corp:8001"))
	assert.Equal(t, "private", verdict(g, server, "wiki.corp:80"))
	assert.Equal(t, "ok", verdict(g, Caller{provider: true}, "localhost:11434"))
}

func TestABadSettingIsNamed(t *testing.T) {
	for name, config := range map[string]Config{
		"AGENT_COMPUTER_ALLOWED_HOSTS": {ComputerHosts: []string{"*.corp"}},
		"AGENT_ENDPOINT_ALLOWED_HOSTS": {EndpointHosts: []string{"http://wiki.corp"}},
		"HTTPS_PROXY":                  {Proxy: "ftp://ann:hunter2@proxy"},
		"EGRESS_PROXY_DEFAULT":         {ComputerProxies: map[string]string{"DEFAULT": "http://ann:hunter2%@proxy"}},
		"OPENBOT_CA_FILE":              {CA: []byte("not PEM")},
	} {
		_, err := New(t.Context(), nil, nil, config)
		require.ErrorContains(t, err, name)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAComputerNeverReachesTheProduct(t *testing.T) {
	g, _ := newGuard(t, dbtest.New(t), Config{
		AllowPrivate: true, Own: []string{"[::]:3900", "db.corp:5432", "/run/postgresql:5432"},
	})
	for _, hostport := range strings.Fields(
		`localhost:3900 127.8.8.8:3900 0.0.0.0:3900 [::1]:3900 [::]:3900 [::ffff:127.0.0.1]:3900
		198.51.100.7:3900 self.example:3900 db.corp:5432 10.0.0.6:5432`) {
		assert.Equal(t, "never", verdict(g, computer, hostport), hostport)
		assert.Equal(t, "ok", verdict(g, server, hostport), hostport)
	}
	for _, hostport := range []string{"localhost:3901", "wiki.corp:3900", "wiki.corp:5432"} {
		assert.Equal(t, "ok", verdict(g, computer, hostport), hostport)
	}
}

func TestDialResolvesOnceAndTriesOnlyWhatItChecked(t *testing.T) {
	g, n := newGuard(t, dbtest.New(t), Config{})
	n.names["shop.example"] = "2001:db8::1 203.0.113.1 203.0.113.2"
	n.servers = map[string]string{"[2001:db8::1]:443": "hangs", "203.0.113.1:443": "refuses"}
	assert.Equal(t, "ok", verdict(g, computer, "shop.example:443"))
	assert.Equal(t, 1, n.lookups)
	assert.ElementsMatch(t, []string{"[2001:db8::1]:443", "203.0.113.1:443", "203.0.113.2:443"}, n.dialled)

	n.names["shop.example"] = "127.0.0.1"
	assert.Equal(t, "private", verdict(g, computer, "shop.example:443"))
	_, err := g.Dial(t.Context(), computer, "203.0.113.1:443")
	assert.EqualError(t, err, "connection refused")
}

func TestAliasOpensOneName(t *testing.T) {
	g, n := newGuard(t, dbtest.New(t), Config{Proxy: "proxy.corp:3128"})
	g.Alias("practice.test:80", "127.0.0.1:4900")
	assert.Equal(t, "ok", verdict(g, computer, "Practice.test:80"))
	assert.Equal(t, "private", verdict(g, computer, "127.0.0.1:4900"))
	assert.Equal(t, []string{"127.0.0.1:4900"}, n.dialled)
}

func TestAnAllowanceIsAuditedAndReachesEveryReplica(t *testing.T) {
	ctx, store := t.Context(), dbtest.New(t)
	g, _ := newGuard(t, store, Config{})
	replica, _ := newGuard(t, dbtest.Replica(t, store), Config{})

	refusal, _ := errors.AsType[*Refusal](g.Check(ctx, computer, "WIKI.corp:80"))
	require.NoError(t, g.Allow(ctx, db.LocalAdmin, computer, refusal.Host))
	require.NoError(t, g.Allow(ctx, db.LocalAdmin, computer, refusal.Host))
	assert.Equal(t, "ok", verdict(g, computer, "wiki.corp:80"))
	assert.Equal(t, "private", verdict(g, computer, "wiki.corp:81"))
	assert.Equal(t, "private", verdict(g, server, "wiki.corp:80"))
	require.Eventually(t, func() bool {
		return replica.Check(ctx, computer, "wiki.corp:80") == nil
	}, time.Minute, 10*time.Millisecond)
	open, err := replica.Dial(ctx, computer, "wiki.corp:80")
	require.NoError(t, err)

	require.NoError(t, g.Revoke(ctx, db.LocalAdmin, computer, "wiki.corp:80"))
	assert.Equal(t, "private", verdict(g, computer, "wiki.corp:80"))
	_, err = open.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.ErrClosedPipe)
	assert.Equal(t, fault.NotFound, fault.CodeOf(g.Revoke(ctx, db.LocalAdmin, computer, "wiki.corp:80")))

	var changes []string
	require.NoError(t, store.Pool.QueryRow(ctx,
		`SELECT array_agg(payload->>'change' ORDER BY event_id) FROM audit_contents`).Scan(&changes))
	assert.Equal(t, []string{"host_allowed", "host_revoked"}, changes)
}
