package policy

import (
	"path"
	"regexp"
	"strings"
)

// form is the one way in which a field's values are spelled. A rule that spells one otherwise never matches.
type form struct {
	fits func(value string) bool
	// is completes "it is …".
	is string
}

var (
	hasScheme = regexp.MustCompile(`^[a-z][a-z+-]*:(\D|$)`)
	portEnd   = regexp.MustCompile(`:\d+$`)
)

var (
	lowerCase = &form{isLower, "in lower case"}
	hostForm  = &form{
		fits: func(host string) bool {
			return host == canonicalHost(host, "") && domainName.MatchString(portEnd.ReplaceAllString(host, ""))
		},
		is: "a host in lower-case ASCII, with no scheme, path or *. For a whole site, use under()",
	}
	addressForm = &form{
		fits: func(address string) bool { return hasScheme.MatchString(address) && PageAt(address).URL == address },
		is:   "a whole address with its host in lower case, such as https://shop.example/cart",
	}
	pathForm = &form{
		fits: func(name string) bool { return name == path.Clean(name) && !strings.Contains(name, "*") },
		is:   "one path such as reports/march.csv, with no ./, * or slash at the end. For a pattern, use matches()",
	}
	fileNameForm = &form{
		fits: func(name string) bool { return !strings.ContainsAny(name, "/*") },
		is:   "one name, with no folder or *. For a pattern, use matches()",
	}
	extensionForm = &form{
		fits: func(extension string) bool { return isLower(extension) && !strings.ContainsAny(extension, ".*/,") },
		is:   "one extension in lower case, with no dot",
	}
	programForm = &form{
		fits: func(program string) bool { return !strings.ContainsAny(program, "/ ,") },
		is:   "a list of programs' names, with no folders or arguments. For those, test command",
	}
)

func isLower(text string) bool { return text == strings.ToLower(text) }
