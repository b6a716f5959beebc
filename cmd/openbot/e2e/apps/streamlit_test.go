//go:build apps

package apps

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// startStreamlit serves testdata/expenses.py.
func startStreamlit(t *testing.T) (site string, db sqlite) {
	dir := t.TempDir()
	port := freePort()
	start(t, port, command(dir, installed(t, "python/bin/streamlit"), "run", absolute(t, "testdata/expenses.py"),
		"--server.address=127.0.0.1", "--server.port="+port, "--server.headless=true", "--server.fileWatcherType=none",
		"--browser.gatherUsageStats=false"))
	return "http://127.0.0.1:" + port, sqlite(filepath.Join(dir, "expenses.db"))
}

func TestStreamlit(t *testing.T) {
	t.Parallel()
	site, db := startStreamlit(t)
	o := openOffice(t, site)

	o.job("filter a report and export it", func(t *testing.T, c *coworker) {
		c.open("/")
		c.fill(field{combobox("Teams"), "Design"}, field{role("slider", "Smallest amount*"), "850"})
		c.waitFor("4 expenses")
		saved := c.download(button("Export"))

		require.Equal(t, "id,team,amount\n86,Design,860\n90,Design,900\n94,Design,940\n98,Design,980\n",
			c.delivered(saved))
	})

	o.job("file an expense claim", func(t *testing.T, c *coworker) {
		c.open("/claim")
		c.submit(button("File the claim"),
			field{textbox("Purpose"), "Train to the fair"},
			field{combobox("Team"), "Support"},
			field{role("spinbutton", "Amount"), "48.20"},
			field{role("radio", "Cash"), true},
			field{checkbox("I have the receipt"), true})
		c.waitFor("Saved to claims")

		db.expect(t, "SELECT * FROM claims", "Train to the fair | Support | 48.2 | Cash | 1")
	})

	o.job("import a bank statement", func(t *testing.T, c *coworker) {
		c.isGiven("bank.csv", "payee,amount\nValley Print,75\nHill Farm,12\n")

		c.open("/statement")
		c.upload(button("Upload"), "bank.csv")
		c.click(button("Import the rows"))
		c.waitFor("Saved to payments")

		db.expect(t, "SELECT * FROM payments", "Valley Print | 75", "Hill Farm | 12")
	})
}
