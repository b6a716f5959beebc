package shell_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/link"
	"openbot/computers/shell"
)

func TestMain(m *testing.M) { computertest.Main(func() { os.Exit(m.Run()) }) }

var key = computers.Key{Coworker: "clerk", Person: "p1"}

// computer is a real shell compartment.
type computer struct {
	*testing.T
	conn       *link.Conn
	supervisor *computers.Supervisor
	folder     string // the workspace, as the host sees it
}

func start(t *testing.T, settings computers.Settings, gate computers.Gate) *computer {
	driver := computertest.Driver(t)
	supervisor := computertest.Supervisor(t, computers.Config{Driver: driver, Gate: gate, Settings: computertest.Settings(settings)})
	return &computer{t, computertest.Use(t, supervisor, key, computers.Shell), supervisor, driver.Path(key, computers.Shell)}
}

func plain(t *testing.T) *computer { return start(t, computers.Settings{}, nil) }

func (c *computer) try(line string) shell.Exit {
	c.Helper()
	exit, err := shell.Run.Call(c.Context(), c.conn, shell.Command{Line: line, Timeout: shell.MaxTimeout})
	require.NoError(c, err)
	return exit
}

// run returns the output of a command that must succeed.
func (c *computer) run(line string) string {
	c.Helper()
	exit := c.try(line)
	require.Zero(c, exit.Code, "%s\n%s%s%s", line, exit.Stdout, exit.Stderr, exit.Note)
	return exit.Stdout
}

func (c *computer) place(path string) shell.Place {
	c.Helper()
	place, err := shell.Resolve.Call(c.Context(), c.conn, path)
	require.NoError(c, err)
	return place
}

func (c *computer) write(path, contents string, appending bool) error {
	_, err := shell.Write.Call(c.Context(), c.conn, shell.Writing{Place: c.place(path), Contents: contents, Append: appending})
	return err
}

func (c *computer) read(path string, offset int64) (shell.Text, error) {
	return shell.Read.Call(c.Context(), c.conn, shell.Reading{Place: c.place(path), Offset: offset})
}

func (c *computer) text(path string) string {
	c.Helper()
	text, err := c.read(path, 0)
	require.NoError(c, err)
	return text.Text
}

func assertFails(t testing.TB, err error, code link.Code, words string) {
	t.Helper()
	if assert.ErrorContains(t, err, words) {
		assert.Equal(t, code, link.CodeOf(err), err.Error())
	}
}
