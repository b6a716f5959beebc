package egress

import (
	"encoding/binary"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"openbot/gateway/base/fault"
)

// target is a host in its one spelling, and a port. In a list, port 0 stands for any.
type target struct {
	host string
	port uint16
}

func (t target) String() string {
	if t.port == 0 {
		return t.host
	}
	return net.JoinHostPort(t.host, strconv.Itoa(int(t.port)))
}

func (t target) anyPort() target { return target{host: t.host} }

var (
	toASCII   = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	hostName  = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	numberEnd = regexp.MustCompile(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)
)

// parseTarget reads "host" or "host:port".
func parseTarget(text string) (target, error) {
	var port uint64
	host, digits, err := net.SplitHostPort(text)
	if err != nil {
		host = text
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			host = text[1 : len(text)-1]
		}
	} else if port, err = strconv.ParseUint(digits, 10, 16); err != nil || port == 0 {
		host = ""
	}
	host, ok := canonical(host)
	if !ok {
		return target{}, fault.New(fault.Invalid,
			"%.100q is not an exact host or host:port, such as wiki.example.com or 10.0.0.5:8080", text)
	}
	return target{host, uint16(port)}, nil
}

// SecureHost gives a host or host:port its one spelling as the host of an https address, which leaves out port 443.
func SecureHost(text string) (string, error) {
	t, err := parseTarget(text)
	if t.port == 443 {
		t = t.anyPort()
	}
	return t.String(), err
}

// canonical spells a host as a browser would: lower-case ASCII, no trailing dot, addresses in their usual form.
func canonical(host string) (string, bool) {
	if len(host) > 1024 {
		return "", false
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.WithZone("").Unmap().String(), true
	}
	host, err := toASCII.ToASCII(host)
	host = strings.TrimRight(host, ".")
	if err != nil || len(host) > 253 || !hostName.MatchString(host) {
		return "", false
	}
	if numberEnd.MatchString(host) {
		addr, ok := parseNumbers(host)
		return addr.String(), ok
	}
	return host, true
}

// parseNumbers reads IPv4 as inet_aton does: up to four numbers in base 8, 10 or 16, the last filling what remains.
func parseNumbers(host string) (netip.Addr, bool) {
	parts := strings.Split(host, ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var value uint64
	for i, part := range parts {
		base, bits := 10, 8
		if digits, ok := strings.CutPrefix(part, "0x"); ok {
			base = 16
			part = "0" + digits
		} else if strings.HasPrefix(part, "0") {
			base = 8
		}
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		number, err := strconv.ParseUint(part, base, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		value = value<<bits | number
	}
	return netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, uint32(value)))
}
