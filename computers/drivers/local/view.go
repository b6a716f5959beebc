package local

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"openbot/computers"
)

// systemPaths are what programs need of the host. /etc is a list of what may be
// seen, since any other file there may hold a secret.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/os-release", "/etc/fonts", "/var/cache/fontconfig",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates/extracted",
	"/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/ca-trust/extracted", "/etc/crypto-policies",
}

var partPaths = map[computers.Part][]string{
	computers.Browser: {"/etc/chromium", "/etc/chromium.d", "/etc/opt/chrome/policies", "/opt/google/chrome"},
	computers.Shell: {
		"/etc/mime.types", "/etc/protocols", "/etc/services", "/etc/terminfo",
		"/etc/python3*", "/etc/java-*", "/etc/ImageMagick-*", "/etc/libreoffice",
	},
}

// privatePaths lie under /usr but hold a machine's own settings and data.
var privatePaths = []string{"/usr/local/etc", "/usr/local/var", "/usr/local/src", "/usr/src"}

// programFolders cannot be hidden without breaking the programs in them.
var programFolders = []string{
	"/usr", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
	"/usr/local", "/usr/local/bin", "/usr/local/lib", "/bin", "/sbin", "/lib", "/lib64",
}

// view is the part of the host's files that a compartment sees, read-only.
type view struct {
	system  []string // at their own paths
	browser string   // the folder of a browser that is not among them
	link    []string // arguments that make the link by which the browser was named, if there is one
	search  string   // the end of PATH, which finds the browser by its name
	hidden  []string // covered, though they lie in the above
}

func newView(config Config, part computers.Part) (view, error) {
	v := view{system: existing(slices.Concat(systemPaths, partPaths[part]))}
	shown := v.system
	var browser string
	if found, err := exec.LookPath(config.Browser); err == nil && part == computers.Browser {
		browser = resolved(found)
		if !under(browser, shown...) {
			v.browser = filepath.Dir(browser)
			shown = append(slices.Clip(shown), v.browser)
		}
		if filepath.IsAbs(found) && !under(found, shown...) {
			v.link = []string{"--symlink", browser, found}
		}
		v.search = ":" + filepath.Dir(found)
	}

	secrets := append([]string{config.Dir, ".env"}, config.Hide...)
	for _, path := range slices.Concat(secrets, privatePaths, []string{"."}) {
		target := resolved(path)
		if _, err := os.Lstat(target); err != nil || !under(target, shown...) {
			continue
		}
		if !slices.Contains(programFolders, target) && !under(browser, target) {
			v.hidden = append(v.hidden, outermostClosed(target, shown))
		} else if slices.Contains(secrets, path) {
			return view{}, fmt.Errorf("%s holds programs that computers need, so it cannot be hidden from them: "+
				"keep OpenBot's data in a folder of its own", target)
		}
	}
	slices.Sort(v.hidden)
	return v, nil
}

// outermostClosed is the first folder on the way to path that others may not enter, or else path.
// Bubblewrap could not get past that folder to cover anything in it.
func outermostClosed(path string, shown []string) string {
	for parent := filepath.Dir(path); under(parent, shown...) &&
		!slices.Contains(shown, parent); parent = filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && info.Mode()&0o001 == 0 {
			path = parent
		}
	}
	return path
}

func existing(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches...)
	}
	return paths
}

// under reports whether path is one of the folders or lies in one.
func under(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

// arguments are bubblewrap's for the view. It finds the browser's folder at browserSource.
func (v view) arguments(browserSource string) (args []string) {
	for _, path := range v.system {
		if target, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" {
			args = append(args, "--symlink", target, path)
		} else {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	if v.browser != "" {
		args = append(args, "--ro-bind", browserSource, v.browser)
	}
	args = append(args, v.link...)
	for i, path := range v.hidden {
		switch info, err := os.Stat(path); {
		case err != nil || under(path, v.hidden[:i]...):
		case info.IsDir():
			args = append(args, "--tmpfs", path, "--remount-ro", path)
		default:
			args = append(args, "--ro-bind", os.DevNull, path)
		}
	}
	return args
}
