//go:build apps

package apps

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// roundcube is Roundcube over Dovecot, for IMAP, and aiosmtpd, for SMTP. Both keep their mail in Maildir folders.
type roundcube struct {
	site    string
	db      sqlite
	mailbox string
	relayed string // what the SMTP server has accepted
}

func startRoundcube(t *testing.T) roundcube {
	dir := t.TempDir()
	root := installed(t, "debian")
	webPort, imapPort, smtpPort := freePort(), freePort(), freePort()
	r := roundcube{
		site:    "http://127.0.0.1:" + webPort,
		db:      sqlite(filepath.Join(dir, "roundcube.db")),
		mailbox: filepath.Join(dir, "mail"),
		relayed: filepath.Join(dir, "relayed"),
	}
	for _, name := range []string{"dovecot.conf", "config.inc.php", "prepend.php", "php.ini"} {
		configure(t, "roundcube/"+name, filepath.Join(dir, name), map[string]string{
			"DIR": dir, "ROOT": root, "IMAP_PORT": imapPort, "SMTP_PORT": smtpPort, "PASSWORD": password,
		})
	}
	writeFile(t, filepath.Join(dir, "defaults.inc.php"), readFile(t, root+"/etc/roundcube/defaults.inc.php"))
	require.NoError(t, os.Mkdir(r.mailbox, 0o755))
	libraries, err := filepath.Glob(root + "/usr/lib/*-linux-gnu")
	require.NoError(t, err)

	start(t, smtpPort, command(dir, installed(t, "python/bin/aiosmtpd"), "--nosetuid",
		"--listen", "127.0.0.1:"+smtpPort, "--class", "aiosmtpd.handlers.Mailbox", r.relayed))
	imap := command(dir, absolute(t, "testdata/roundcube/dovecot.sh"), root, filepath.Join(dir, "dovecot.conf"))
	imap.Env = append(imap.Env, "LD_LIBRARY_PATH="+libraries[0])
	start(t, imapPort, imap)
	web := command(dir, root+"/usr/bin/php8.2", "-c", dir, "-S", "127.0.0.1:"+webPort, "-t", root+"/var/lib/roundcube")
	web.Env = append(imap.Env, "ROUNDCUBE_CONFIG_DIR="+dir, "PHP_INI_SCAN_DIR=", "PHP_CLI_SERVER_WORKERS=3")
	start(t, webPort, web)
	return r
}

func TestRoundcube(t *testing.T) {
	t.Parallel()
	workInRoundcube(t, openOffice)
}

func workInRoundcube(t *testing.T, open workplace) {
	r := startRoundcube(t)
	o := open(t, r.site)
	o.signIn(loginForm{path: "/", username: "rcmloginuser", password: "rcmloginpwd"})

	o.job("answer a message with an attachment", func(t *testing.T, c *coworker) {
		r.deliver(t, "Price list, please", "", "Could you send your prices?")
		c.isGiven("prices.csv", "item,price\nlamp,40\n")

		c.open("/")
		c.doubleClick(link("Price list, please"))
		c.click(button("Reply"))
		c.write(textbox("Message Body"), "Our prices are attached.")
		c.upload(button("Attach a file"), "prices.csv")
		c.waitFor("(19 B)")
		c.click(button("Send"))

		r.expectSent(t, letter{
			To:      "buyer@customer.test",
			Subject: "Re: Price list, please",
			Parts:   map[string]string{"": "Our prices are attached.", "prices.csv": "item,price\nlamp,40"},
		})
	})

	o.job("write to two people", func(t *testing.T, c *coworker) {
		c.from("/", func() {
			c.click(button("Compose"))
			c.submit(button("Send"),
				field{combobox("To"), "sales@office.test, support@office.test"},
				field{textbox("Subject"), "Réunion on Thursday"},
				field{textbox("Message Body"), "Room 4, at ten.\n\nBring the figures."})
		})

		r.expectSent(t, letter{
			To:      "sales@office.test, support@office.test",
			Subject: "Réunion on Thursday",
			Parts:   map[string]string{"": "Room 4, at ten.\n\nBring the figures."},
		})
	})

	o.job("save an attachment", func(t *testing.T, c *coworker) {
		r.deliver(t, "Your statement", `multipart/mixed; boundary="part"`, "--part\n\nIt is attached.\n"+
			"--part\nContent-Type: application/octet-stream\n"+
			"Content-Disposition: attachment; filename=statement.dat\n\nbalance 1204.50\n--part--")

		c.open("/")
		c.click(link("Your statement"))
		saved := c.download(link("statement.dat*"))

		require.Equal(t, "balance 1204.50", c.delivered(saved))
	})

	o.job("drag a message to a folder", func(t *testing.T, c *coworker) {
		r.deliver(t, "You have won", "", "Claim your prize.")

		c.open("/")
		c.drag(link("You have won"), link("Junk"))

		expect(t, []string{"You have won"}, func() []string { return r.subjectsIn(t, "Junk") })
	})

	o.job("pick two messages with Control and delete them", func(t *testing.T, c *coworker) {
		for _, subject := range []string{"Newsletter 1", "Contract", "Newsletter 2"} {
			r.deliver(t, subject, "", "See the subject.")
		}

		c.open("/")
		c.click(link("Newsletter 1"))
		c.clickHolding("Control", link("Newsletter 2"))
		c.click(button("Delete"))

		expect(t, []string{"Newsletter 1", "Newsletter 2"}, func() []string { return r.subjectsIn(t, "Trash") })
	})

	o.job("add a contact", func(t *testing.T, c *coworker) {
		c.from("/", func() {
			c.click(button("Contacts"))
			c.click(button("Create"))
			c.submit(button("Save"),
				field{textbox("First Name"), "Accounts"},
				field{textbox("Last Name"), "Payable"},
				field{combobox("Email Type"), "Work"},
				field{textbox("Email"), "accounts@customer.test"})
		})

		r.db.expect(t, "SELECT name, email FROM contacts WHERE vcard LIKE '%TYPE=WORK%'",
			"Accounts Payable | accounts@customer.test")
	})

	o.job("set a signature in a framed form", func(t *testing.T, c *coworker) {
		c.open("/?_task=settings&_action=identities")
		c.click(named("*desk@office.test*").after("Identities"))
		c.submit(button("Save"),
			field{textbox("Display Name"), "Front desk"},
			field{textbox("Signature"), "Front desk\nOpen 8 to 5"})

		r.db.expect(t, "SELECT name, replace(signature, char(13), '') FROM identities",
			"Front desk | Front desk\nOpen 8 to 5")
	})
}

// deliver puts a message in the inbox. Maildir has it written elsewhere and moved there.
func (r roundcube) deliver(t *testing.T, subject, contentType, body string) {
	name := rand.Text()
	writeFile(t, filepath.Join(r.mailbox, "tmp", name), fmt.Sprintf(
		"From: buyer@customer.test\nTo: desk@office.test\nSubject: %s\nMIME-Version: 1.0\nContent-Type: %s\n\n%s\n",
		subject, cmp.Or(contentType, "text/plain"), body))
	require.NoError(t, os.Rename(filepath.Join(r.mailbox, "tmp", name), filepath.Join(r.mailbox, "new", name)))
}

// letter is a message as testdata/roundcube/letters.py prints it.
type letter struct {
	To      string // the SMTP envelope's
	Subject string
	Parts   map[string]string // by file name, which is "" for the text
}

func lettersIn(t *testing.T, maildir string) []letter {
	python := installed(t, "python/bin/python")
	return decode[[]letter](t, run(t, command(".", python, "testdata/roundcube/letters.py", maildir)))
}

func (r roundcube) subjectsIn(t *testing.T, folder string) (subjects []string) {
	for _, found := range lettersIn(t, filepath.Join(r.mailbox, folder)) {
		subjects = append(subjects, found.Subject)
	}
	slices.Sort(subjects)
	return subjects
}

// expectSent waits until the SMTP server has taken this message, and no other with its subject.
func (r roundcube) expectSent(t *testing.T, want letter) {
	t.Helper()
	expect(t, []letter{want}, func() []letter {
		sent := lettersIn(t, r.relayed)
		return slices.DeleteFunc(sent, func(other letter) bool { return other.Subject != want.Subject })
	})
}
