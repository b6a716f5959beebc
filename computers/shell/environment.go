package shell

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"openbot/computers/shell/toolkit"
)

const systemPath = "/usr/local/bin:/usr/bin:/bin"

// withheld are variables that change what bash or the loader does with a command that was judged.
var withheld = []string{
	"BASH_ENV", "ENV", "BASH_XTRACEFD", "BASHOPTS", "SHELLOPTS", "CDPATH", "GLOBIGNORE", "IFS", "PS4",
	"LD_PRELOAD", "LD_LIBRARY_PATH", "LD_AUDIT",
}

var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
}

// bundleVariables tell programs which authorities to trust. Go, Ruby and Python's urllib read the first.
var bundleVariables = []string{
	"SSL_CERT_FILE", "AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO", "CURL_CA_BUNDLE", "DENO_CERT", "GIT_SSL_CAINFO",
	"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "HTTPLIB2_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE",
}

// OwnsVariable reports whether the shell sets a variable itself, or never passes it.
func OwnsVariable(name string) bool {
	sets := func(variable string) bool { return strings.HasPrefix(variable, name+"=") }
	return slices.ContainsFunc(environment(Config{}, trust{all: bundle{path: "any"}}, Command{}), sets) ||
		slices.Contains(withheld, name) || strings.HasSuffix(name, "_PROXY") || strings.HasPrefix(name, "BASH")
}

// environment is all that a command gets. What a coworker installs goes to .local in its workspace.
func environment(config Config, trust trust, command Command) []string {
	local := filepath.Join(config.Workspace, ".local")
	env := map[string]string{
		"LANG":                          "C.UTF-8",
		"DEBIAN_FRONTEND":               "noninteractive",
		"GIT_HTTP_PROXY_AUTHMETHOD":     "basic", // or git would wait to be asked for the proxy's user name
		"GIT_TERMINAL_PROMPT":           "0",
		"MPLCONFIGDIR":                  filepath.Join(os.TempDir(), ".matplotlib"), // or its cache is a changed file
		"NODE_PATH":                     local + "/lib/node_modules",
		"NODE_USE_ENV_PROXY":            "1",
		"NPM_CONFIG_PREFIX":             local,
		"NPM_CONFIG_UPDATE_NOTIFIER":    "false",
		"PIP_BREAK_SYSTEM_PACKAGES":     "1", // the system is read-only, so pip installs for the user
		"PIP_DISABLE_PIP_VERSION_CHECK": "1",
		"PYTHONPATH":                    toolkit.Folder,
		"SKILLS":                        toolkit.Skills,
	}
	for _, variable := range slices.Concat(config.Env, command.Env) {
		name, value, _ := strings.Cut(variable, "=")
		if !slices.Contains(withheld, name) && !strings.HasPrefix(name, "BASH_FUNC_") {
			env[name] = value
		}
	}
	env["HOME"] = config.Workspace
	for _, name := range []string{"TMPDIR", "TMP", "TEMP"} {
		env[name] = os.TempDir()
	}
	// The system comes first, so that a file cannot take the name of a program that a rule allows.
	env["PATH"] = cmp.Or(config.Path, systemPath) + ":" + local + "/bin"
	proxy := url.URL{Scheme: "http", Host: config.Proxy}
	if command.ID != "" {
		proxy.User = url.UserPassword(command.ID, "x")
	}
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		env[name] = proxy.String()
	}
	for _, name := range []string{"no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY"} {
		delete(env, name)
	}
	if trust.all.path != "" {
		env["NODE_EXTRA_CA_CERTS"] = trust.extra.path
		for _, name := range bundleVariables {
			env[name] = trust.all.path
		}
	}
	var list []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}

// trust is the authorities that commands are given. The zero value is none.
type trust struct {
	// all joins the system's and ours, since most programs take only one file.
	all bundle
	// extra is ours alone, for Node, which would read all the others each time that it starts.
	extra bundle
}

// bundle is a file of certificates.
type bundle struct {
	path    string
	content []byte
}

func newTrust(ca []byte) trust {
	if len(ca) == 0 {
		return trust{}
	}
	var system []byte
	for _, path := range systemBundles {
		if content, err := os.ReadFile(path); err == nil {
			system = content
			break
		}
	}
	return trust{
		all:   bundle{filepath.Join(os.TempDir(), ".certificates.pem"), slices.Concat(system, []byte("\n"), ca)},
		extra: bundle{filepath.Join(os.TempDir(), ".extra-certificates.pem"), ca},
	}
}

func (t trust) write() error { return errors.Join(t.all.write(), t.extra.write()) }

// write makes the file, unless it is there as it should be.
func (b bundle) write() error {
	if b.path == "" {
		return nil
	}
	if info, err := os.Lstat(b.path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(b.content)) {
		if there, _ := os.ReadFile(b.path); bytes.Equal(there, b.content) {
			return nil
		}
	}
	_ = os.RemoveAll(b.path)
	return os.WriteFile(b.path, b.content, 0o400)
}
