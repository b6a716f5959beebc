package policy

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// webAddress splits a URL more leniently than net/url, which rejects some that browsers load.
var webAddress = regexp.MustCompile(`(?is)^(blob:|view-source:|filesystem:)?` +
	`(https?|wss?):[/\\]*(?:[^/\\?#]*@)?([^/\\?#]*)(.*)$`)

var percentEscape = regexp.MustCompile(`%[2-7][0-9A-Fa-f]`)

// PageAt returns the facts of an address, spelled one way: no user name, a canonical
// host, and no needless escapes, so that "/%61dmin" meets a rule about "/admin".
func PageAt(address string) Page {
	address = strings.TrimSpace(address)
	parts := webAddress.FindStringSubmatch(address)
	if parts == nil {
		return Page{URL: address}
	}
	scheme := strings.ToLower(parts[2])
	usualPort := "80"
	if scheme == "https" || scheme == "wss" {
		usualPort = "443"
	}
	host := canonicalHost(parts[3], usualPort)
	rest := percentEscape.ReplaceAllStringFunc(parts[4], func(escape string) string {
		plain, _ := url.PathUnescape(escape)
		if plain == url.QueryEscape(plain) {
			return plain
		}
		return escape
	})
	return Page{URL: parts[1] + scheme + "://" + host + rest, Host: host}
}

// PageOn returns the facts of a connection to host:port. Ports 80 and 443 are left out.
func PageOn(hostport string) Page {
	return Page{Host: strings.TrimSuffix(canonicalHost(hostport, "443"), ":80")}
}

// FileAt returns the facts of a path in the workspace.
func FileAt(name string) File {
	name = path.Clean(name)
	base := path.Base(name)
	extension := path.Ext(strings.TrimLeft(base, "."))
	return File{Path: name, Name: base, Extension: strings.ToLower(strings.TrimPrefix(extension, "."))}
}

// canonicalHost returns the host in lower-case ASCII with no trailing dot, and its port unless that is the usual one.
func canonicalHost(hostport, usualPort string) string {
	name := hostname(hostport)
	_, port, _ := net.SplitHostPort(hostport)
	if number, err := strconv.Atoi(port); err == nil {
		port = strconv.Itoa(number)
	}
	if port == "" || port == usualPort {
		return name
	}
	return name + ":" + port
}

var browserNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// hostname is the canonical host with no port. An IPv6 address keeps its brackets.
func hostname(hostport string) string {
	name, _, err := net.SplitHostPort(hostport)
	if err != nil {
		name = strings.Trim(hostport, "[]")
	}
	if ip, err := netip.ParseAddr(name); err == nil {
		ip = ip.Unmap()
		if ip.Is6() {
			return "[" + ip.String() + "]"
		}
		return ip.String()
	}
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	if ascii, err := browserNames.ToASCII(name); err == nil {
		name = ascii
	}
	return strings.TrimRight(strings.ToLower(name), ".")
}

var domainName = regexp.MustCompile(`^([a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])$`)

// Domain returns a domain as under() compares it. It may be written "*.example.com" or with a port.
func Domain(written string) (string, error) {
	domain := hostname(strings.TrimLeft(strings.TrimSpace(written), "*."))
	if strings.Contains(written, "/") || !domainName.MatchString(domain) {
		return "", fmt.Errorf("%q is not a domain such as shop.example", clip(written, 60))
	}
	return domain, nil
}

func under(name, domain string) bool {
	rest, ends := strings.CutSuffix(name, domain)
	return ends && (rest == "" || strings.HasSuffix(rest, "."))
}

// Tallies returns the names under which count() finds a permitted effect: its tool, its intent,
// "submit" if it sends a form, and each of those at its host and at the domains above it,
// so that "submit@shop.example" counts what under(page.host, "shop.example") matches.
// Connections are not counted.
func Tallies(f *Facts) []string {
	if f.NetSource != "" {
		return nil
	}
	names := []string{f.Tool, f.Intent}
	if f.Form.Submits {
		names = append(names, "submit")
	}
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
	tallies := slices.Clone(names)
	for _, place := range domainsOf(f.Page.Host) {
		for _, name := range names {
			tallies = append(tallies, name+"@"+place)
		}
	}
	return slices.DeleteFunc(tallies, func(name string) bool { return slices.Contains(f.Counted, name) })
}

// domainsOf returns the host, the host with no port, and the domains of two to five labels above it.
func domainsOf(host string) []string {
	if host == "" {
		return nil
	}
	name := hostname(host)
	domains := slices.Compact([]string{host, name})
	if net.ParseIP(name) != nil {
		return domains
	}
	labels := strings.Split(name, ".")
	for i := max(1, len(labels)-5); i < len(labels)-1; i++ {
		domains = append(domains, strings.Join(labels[i:], "."))
	}
	return domains
}
