package policy

import (
	"path"
	"regexp"
	"strings"
)

// format is the one way in which a field's values are spelled. A rule that spells one otherwise never matches.
type format struct {
	fits func(value string) bool
	// description completes "it is …".
	description string
}

var (
	hasScheme = regexp.MustCompile(`^[a-z][a-z+-]*:(\D|$)`)
	portEnd   = regexp.MustCompile(`:\d+$`)
)

var (
	lowerCase  = &format{isLower, "in lower case"}
	hostFormat = &format{
		fits: func(host string) bool {
			return host == canonicalHost(host, "") && domainName.MatchString(portEnd.ReplaceAllString(host, ""))
		},
		description: "a host in lower-case ASCII, with no scheme, path or *. For a whole site, use under()",
	}
	addressFormat = &format{
		fits:        func(address string) bool { return hasScheme.MatchString(address) && PageAt(address).URL == address },
		description: "a whole address with its host in lower case, such as https://shop.example/cart",
	}
	pathFormat = &format{
		fits:        func(name string) bool { return name == path.Clean(name) && !strings.Contains(name, "*") },
		description: "one path such as reports/march.csv, with no ./, * or slash at the end. For a pattern, use matches()",
	}
	fileNameFormat = &format{
		fits:        func(name string) bool { return !strings.ContainsAny(name, "/*") },
		description: "one name, with no folder or *. For a pattern, use matches()",
	}
	extensionFormat = &format{
		fits:        func(extension string) bool { return isLower(extension) && !strings.ContainsAny(extension, ".*/,") },
		description: "one extension in lower case, with no dot",
	}
	programFormat = &format{
		fits:        func(program string) bool { return !strings.ContainsAny(program, "/ ,") },
		description: "a list of programs' names, with no folders or arguments. For those, test command",
	}
)

func isLower(text string) bool { return text == strings.ToLower(text) }
