package policy

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

var (
	// mainSubdomain matches the subdomains that stand for a whole site.
	mainSubdomain = regexp.MustCompile(`^(www\d?|m|mobile)\.`)
	numberedEnd   = regexp.MustCompile(`(^|\.)\d+$`)
	// privateEndings are in use for hosts, though no public domain has them.
	privateEndings = strings.Fields(`example test invalid localhost local localdomain internal intranet private
		corp home lan svc`)
)

// sitesIn reads a list of sites as people write it, which may be with whole addresses.
func sitesIn(list string) (sites []string, err error) {
	for word := range strings.FieldsSeq(list) {
		afterPath := false
		for _, written := range strings.FieldsFunc(word, func(r rune) bool { return r == ',' || r == ';' }) {
			if afterPath && !strings.Contains(written, "://") {
				return nil, fmt.Errorf("%q could be one address or several: give only the domains", clip(word, 60))
			}
			site, err := siteAt(strings.Trim(written, `"'<>“”`))
			if err != nil {
				return nil, err
			}
			if !slices.Contains(sites, site) {
				sites = append(sites, site)
			}
			afterPath = strings.ContainsAny(strings.TrimSuffix(strings.Replace(written, "://", "", 1), "/"), "/?#")
		}
	}
	if sites == nil {
		return nil, errors.New("name a site, such as shop.example")
	}
	return sites, nil
}

// siteAt returns what under() takes for the site of a domain or an address. www.shop.example is shop.example.
func siteAt(written string) (string, error) {
	if _, err := netip.ParsePrefix(written); err == nil {
		return "", fmt.Errorf("%q is a range of addresses: list each one", written)
	}
	host := PageAt(written).Host
	isAddress := host != ""
	if !isAddress {
		host, _, _ = strings.Cut(strings.NewReplacer("?", "/", "#", "/").Replace(written), "/")
	}
	domain, err := Domain(host)
	if _, notIP := netip.ParseAddr(strings.Trim(domain, "[]")); notIP == nil {
		return domain, nil
	}
	if err != nil || numberedEnd.MatchString(domain) || !isAddress && strings.Contains(written, "://") {
		return "", fmt.Errorf("%q is not a domain such as shop.example", clip(written, 60))
	}
	if isBareName(domain) && isEnding(host) {
		return "*." + domain, nil
	}
	if isBareName(domain) && !isAddress && !portEnd.MatchString(host) {
		return "", fmt.Errorf("%q is not a domain: write it as in the site's address, such as %s.com, "+
			"or http://%[2]s for a host of that name on your own network", clip(written, 60), domain)
	}
	site := mainSubdomain.ReplaceAllString(domain, "")
	if suffix, _ := publicsuffix.PublicSuffix(site); suffix == site {
		return domain, nil // as with www.gov.uk, the rest is many sites
	}
	return site, nil
}

// isBareName reports whether a domain is one word, such as Facebook.
func isBareName(domain string) bool {
	return !strings.ContainsAny(domain, ".[") && domain != "localhost"
}

// isEnding reports whether a domain is written as the end of many, such as *.ru.
func isEnding(written string) bool { return strings.HasPrefix(strings.TrimPrefix(written, "*"), ".") }

// hasKnownEnding is false for a domain such as facebook.con.
func hasKnownEnding(domain string) bool {
	last := domain[strings.LastIndex(domain, ".")+1:]
	_, public := publicsuffix.PublicSuffix("site.co." + last)
	if !public {
		_, public = publicsuffix.PublicSuffix(last)
	}
	return public || slices.Contains(privateEndings, last) ||
		numberedEnd.MatchString(domain) || strings.HasPrefix(domain, "[")
}
