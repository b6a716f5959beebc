//go:build apps

package apps

import (
	"image"
	"image/png"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// wagtail is the site in testdata/wagtail.
type wagtail struct {
	site string
	db   sqlite
}

func startWagtail(t *testing.T) wagtail {
	dir := t.TempDir()
	port := freePort()
	python := installed(t, "python/bin/python")
	project := absolute(t, "testdata/wagtail")
	seed := command(dir, python, filepath.Join(project, "seed.py"), password)
	seed.Env = append(seed.Env, "PYTHONPATH="+project, "DJANGO_SETTINGS_MODULE=settings")
	run(t, seed)
	server := command(dir, python, "-m", "django", "runserver", "--noreload", "--skip-checks", "127.0.0.1:"+port)
	server.Env = seed.Env
	start(t, port, server)
	return wagtail{site: "http://127.0.0.1:" + port, db: sqlite(filepath.Join(dir, "wagtail.db"))}
}

func TestWagtail(t *testing.T) {
	t.Parallel()
	workInWagtail(t, openOffice)
}

func workInWagtail(t *testing.T, open workplace) {
	w := startWagtail(t)
	o := open(t, w.site)
	o.signIn(loginForm{path: "/admin/login/", username: "id_username", password: "id_password"})

	o.job("rewrite a page's text and publish it", func(t *testing.T, c *coworker) {
		c.from("/admin/pages/2/", func() {
			c.click(link("Opening hours"))
			c.write(bodyField, "We open at eight.\nOn Fridays we close at three.")
			publish(c)
		})

		w.expectPublished(t, "Opening hours", "<p>We open at eight.</p><p>On Fridays we close at three.</p>")
	})

	o.job("make two words bold", func(t *testing.T, c *coworker) {
		c.open("/admin/pages/2/")
		c.click(link("Fire drill"))
		c.actOn("select", bodyField, object{"text": "north stairs"})
		c.press("Control+b")
		publish(c)

		w.expectPublished(t, "Fire drill", "<p>Leave by the <b>north stairs</b> and wait outside.</p>")
	})

	o.job("write a new page with a date and a block", func(t *testing.T, c *coworker) {
		c.open("/admin/pages/2/")
		c.click(link("Add child page"))
		c.fill(
			field{textbox("Title*"), "Summer party"},
			field{textbox("Date"), "2027-07-09"},
			field{bodyField, "Everyone is welcome."})
		c.click(button("Insert a block").after("Extras"))
		c.click(option("Heading"))
		c.write(textbox("*").after("Heading"), "What to bring")
		publish(c)

		w.expectPublished(t, "Summer party", "<p>Everyone is welcome.</p>")
		w.db.expect(t, `SELECT slug, date, extras ->> '$[0].value' FROM `+articles+` WHERE title = 'Summer party'`,
			"summer-party | 2027-07-09 | What to bring")
	})

	o.job("upload a picture in a chooser", func(t *testing.T, c *coworker) {
		var picture strings.Builder
		require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 48))))
		c.isGiven("soup.png", picture.String())

		c.open("/admin/pages/2/")
		c.click(link("Canteen"))
		c.click(button("Choose an image"))
		c.click(tab("Upload"))
		c.upload(named("File*"), "soup.png")
		c.submit(button("Upload"), field{textbox("Title*").showing("soup"), "Soup of the day"})
		c.waitFor("Soup of the day")
		publish(c)

		w.db.expect(t, `SELECT image.title, width, height FROM `+articles+`
			JOIN wagtailimages_image image ON image.id = photo_id WHERE slug = 'canteen'`, "Soup of the day | 64 | 48")
	})

	o.job("reorder pages by dragging", func(t *testing.T, c *coworker) {
		c.open("/admin/pages/7/?ordering=ord")
		c.drag(button("Drag Item 3 of 3"), button("Drag Item 1 of 3"))

		w.db.expect(t, "SELECT title FROM wagtailcore_page WHERE url_path LIKE '/home/guides/_%' ORDER BY path",
			"Visitors", "Parking", "Printing")
	})

	o.job("unpublish a page", func(t *testing.T, c *coworker) {
		c.from("/admin/pages/2/", func() {
			c.click(button("More options for 'Old price list'"))
			c.click(link("Unpublish*"))
			c.click(button("Yes, unpublish it"))
		})

		w.db.expect(t, "SELECT live FROM wagtailcore_page WHERE title = 'Old price list'", "0")
	})

	o.job("give a user a role", func(t *testing.T, c *coworker) {
		c.from("/admin/users/", func() {
			c.click(link("*Summer Intern*"))
			c.click(tab("Roles"))
			c.submit(button("Save"), field{checkbox("Editors"), true})
		})

		w.db.expect(t, `SELECT email, is_superuser, auth_group.name FROM auth_user
			JOIN auth_user_groups ON user_id = auth_user.id JOIN auth_group ON auth_group.id = group_id`,
			"intern@office.test | 0 | Editors")
	})
}

var bodyField = textbox("*").after(`button "Body"`)

const articles = "news_article JOIN wagtailcore_page page ON page.id = page_ptr_id"

func publish(c *coworker) {
	c.click(button("More actions"))
	c.click(button("Publish"))
}

var blockKeys = regexp.MustCompile(` data-block-key="\w+"`)

func (w wagtail) expectPublished(t *testing.T, title, body string) {
	t.Helper()
	expect(t, body, func() string {
		rows := w.db.query(t, "SELECT body FROM "+articles+" WHERE live AND title = '"+title+"'")
		return blockKeys.ReplaceAllString(strings.Join(rows, "\n"), "")
	})
}
