// Package system finds which programs this machine lacks, and says how to install them.
package system

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"openbot/cmd/openbot/internal/config"
	"openbot/computers/browser/chromium"
	"openbot/computers/drivers/plain"
	"openbot/computers/shell/toolkit"
	"openbot/db/embedded"
)

// Program is something that must be installed. Its packages are keyed by package manager, with "" for all others.
type Program struct {
	key, title string
	packages   map[string]string
}

// A test holds these to .ci/install, which installs them before there is a binary to ask.
var (
	needPostgres = Program{"postgres", "PostgreSQL", map[string]string{
		"": "postgresql", "dnf": "postgresql-server", "zypper": "postgresql-server", "brew": "postgresql@17",
	}}
	needBubblewrap = Program{"bubblewrap", "bubblewrap", map[string]string{"": "bubblewrap"}}
	needPDF        = Program{"pdf", "pdftotext", map[string]string{
		"": "poppler-utils", "pacman": "poppler", "zypper": "poppler-tools",
	}}
	needOCR = Program{"ocr", "Tesseract", map[string]string{
		"": "tesseract", "apt-get": "tesseract-ocr", "dnf": "tesseract tesseract-osd",
		"pacman": "tesseract tesseract-data-eng tesseract-data-osd",
		"zypper": "tesseract-ocr tesseract-ocr-traineddata-english",
	}}
	needArchives = Program{"archives", "bsdtar", map[string]string{
		"": "bsdtar", "apt-get": "libarchive-tools", "pacman": "libarchive", "brew": "libarchive",
	}}
	needPip = Program{"pip", "pip", map[string]string{
		"": "python3-pip", "apt-get": "python3-pip python3-venv", "pacman": "python-pip",
	}}
	needBrowser = Program{"browser", "Chromium", map[string]string{
		"":        "chromium",
		"apt-get": "chromium-headless-shell fonts-liberation fonts-noto-color-emoji",
		"dnf":     "chromium-headless liberation-sans-fonts",
	}}
)

// needToolkit comes from a script of ours, and from no package.
var needToolkit = Program{key: "toolkit", title: "the office toolkit"}

func (n Program) from(manager string) string { return cmp.Or(n.packages[manager], n.packages[""]) }

// installers are the commands that install packages, in the order in which they are looked for.
var installers = []string{"apt-get install", "dnf install", "pacman -S", "zypper install", "brew install"}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Missing lists what the server, and the computers of a driver, need of this machine and do not find.
func Missing(s config.Settings, driver string) (needs []Program) {
	if _, err := embedded.FindPostgres(""); err != nil && s.Storage.DatabaseURL == "" {
		needs = append(needs, needPostgres)
	}
	if runtime.GOOS != "linux" || driver != "local" && driver != "auto" {
		return needs
	}
	if _, err := chromium.Find("", false); err != nil && s.Computers.Browser == "" {
		needs = append(needs, needBrowser)
	}
	if !onPath("bwrap") && !plain.Fits() {
		needs = append(needs, needBubblewrap)
	}
	if !onPath("pdftotext") {
		needs = append(needs, needPDF)
	}
	if !onPath("tesseract") {
		needs = append(needs, needOCR)
	}
	if !onPath("bsdtar") {
		needs = append(needs, needArchives)
	}
	if _, err := os.Stat(toolkit.Skills); err != nil {
		if exec.Command("/usr/bin/python3", "-c", "import ensurepip, pip").Run() != nil {
			needs = append(needs, needPip)
		}
		needs = append(needs, needToolkit)
	}
	return needs
}

// CheckPostgres names all that is missing at once if the server cannot start, so that one installation is enough.
func CheckPostgres(s config.Settings) error {
	if needs := Missing(s, s.Driver.Name); len(needs) > 0 && needs[0].key == needPostgres.key {
		return errors.New(HowToInstall(needs))
	}
	return nil
}

// system is how packages are installed on a machine. Its installer is empty if none is known.
type system struct {
	installer    string
	root, ubuntu bool
	// toolkitScript is the path of install-toolkit, if this program runs from an unpacked archive.
	toolkitScript string
}

func thisSystem() system {
	release, _ := os.ReadFile("/etc/os-release")
	s := system{root: os.Geteuid() == 0, ubuntu: regexp.MustCompile(`(?m)^ID(_LIKE)?=.*ubuntu`).Match(release)}
	i := slices.IndexFunc(installers, func(command string) bool { return onPath(strings.Fields(command)[0]) })
	if i >= 0 {
		s.installer = installers[i]
	} else if runtime.GOOS == "darwin" {
		s.installer = "brew install"
	}
	if self, err := os.Executable(); err == nil {
		s.toolkitScript, _ = exec.LookPath(filepath.Join(filepath.Dir(self), "toolkit", "install-toolkit"))
	}
	return s
}

// HowToInstall names the missing programs and the command that installs them on this machine.
func HowToInstall(needs []Program) string { return howToInstall(needs, thisSystem()) }

func howToInstall(needs []Program, on system) string {
	manager, _, _ := strings.Cut(on.installer, " ")
	var titles, packages, steps []string
	for _, n := range needs {
		titles = append(titles, n.title)
		switch {
		case n.key == needToolkit.key:
			steps = append(steps, cmp.Or(on.toolkitScript,
				"Run toolkit/install-toolkit in the release's archive, or make install in the source."))
		case n.key == needBrowser.key && on.ubuntu:
			steps = append(steps, "Install Google Chrome's .deb, or set COMPUTER_BROWSER: "+
				"Ubuntu's Chromium is a snap, which cannot be confined.")
		default:
			packages = append(packages, n.from(manager))
		}
	}
	command := cmp.Or(on.installer, "install, with your package manager:")
	if !on.root && manager != "brew" && manager != "" {
		command = "sudo " + command
	}
	if len(packages) > 0 {
		steps = slices.Insert(steps, 0, command+" "+strings.Join(packages, " "))
	}
	return fmt.Sprintf("this machine lacks %s. To mend that:\n\n  %s\n",
		strings.Join(titles, ", "), strings.Join(steps, "\n  "))
}
