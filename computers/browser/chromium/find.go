package chromium

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
)

// Debian's real binaries come before its launch scripts, which add flags and a shell process.
var (
	shells = []string{
		"/usr/lib/chromium/chromium-headless-shell", "chromium-headless-shell", "chrome-headless-shell",
		"headless_shell", "/usr/lib64/chromium-browser/headless_shell",
	}
	browsers = []string{
		"/usr/lib/chromium/chromium", "chromium", "google-chrome-stable", "google-chrome", "chromium-browser",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	}
)

// Find returns the path of the browser that setting names, or else of the best one
// installed. A full browser is one that can show a window, as a headless shell cannot.
func Find(setting string, full bool) (string, error) {
	if setting != "" && (!full || !isShell(setting)) {
		path, err := exec.LookPath(setting)
		if err != nil {
			return "", fmt.Errorf("COMPUTER_BROWSER names %q, which is not a program that can be run", setting)
		}
		return filepath.Abs(path)
	}
	candidates := slices.Concat(shells, browsers)
	missing := "no Chromium was found: install chromium-headless-shell, or set COMPUTER_BROWSER"
	if full {
		candidates = browsers
		missing = "no full Chromium was found: install chromium, or set COMPUTER_BROWSER"
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil && !isSnap(path) {
			return path, nil
		}
	}
	return "", errors.New(missing)
}

func isShell(path string) bool {
	matched, _ := filepath.Match("*headless[-_]shell*", filepath.Base(path))
	return matched
}

// isSnap recognises Ubuntu's packages, which cannot run inside another sandbox.
func isSnap(path string) bool {
	target, _ := filepath.EvalSymlinks(path)
	if filepath.Base(target) == "snap" {
		return true
	}
	_, err := exec.LookPath("/snap/bin/chromium")
	return err == nil && path == "/usr/bin/chromium-browser"
}
