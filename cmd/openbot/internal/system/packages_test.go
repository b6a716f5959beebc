package system

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheBinaryNamesThePackagesThatMakeInstalls(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("../../../../.ci/install")
	require.NoError(t, err)
	packages := regexp.MustCompile(`(?ms)^packages\(\) \{.*?^\}\n`).Find(script)
	for _, installer := range installers {
		for _, n := range []Program{needPostgres, needBrowser, needBubblewrap, needPDF, needOCR, needArchives, needPip} {
			manager := strings.Fields(installer)[0]
			output, err := exec.Command("bash", "-c", string(packages)+"packages "+manager+" "+n.key).Output()
			require.NoError(t, err)
			assert.Equal(t, strings.TrimSpace(string(output)), n.from(manager), "%s on %s", n.key, manager)
		}
	}
}

func TestWhatIsMissingComesWithTheCommandThatInstallsIt(t *testing.T) {
	t.Parallel()
	both := []Program{needPostgres, needBrowser}
	assert.Contains(t, howToInstall(both, system{installer: "dnf install"}), "\n  sudo dnf install postgresql-server chromium-headless liberation-sans-fonts\n")
	assert.Contains(t, howToInstall(both, system{installer: "pacman -S", root: true}), "\n  pacman -S postgresql chromium\n")
	assert.Contains(t, howToInstall(both, system{installer: "apt-get install", ubuntu: true}), "\n  sudo apt-get install postgresql\n  Install Google Chrome")
	assert.Contains(t, howToInstall(both[:1], system{installer: "brew install"}), "\n  brew install postgresql@17\n")
}

func TestAMissingToolkitComesWithItsScript(t *testing.T) {
	t.Parallel()
	unpacked := system{installer: "dnf install", toolkitScript: "/opt/openbot/toolkit/install-toolkit"}
	assert.Equal(t, "this machine lacks pip, the office toolkit. To mend that:\n\n"+
		"  sudo dnf install python3-pip\n  /opt/openbot/toolkit/install-toolkit\n",
		howToInstall([]Program{needPip, needToolkit}, unpacked))
	assert.Contains(t, howToInstall([]Program{needToolkit}, system{installer: "dnf install"}),
		":\n\n  Run toolkit/install-toolkit in the release's archive")
}
