//go:build apps

package apps

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// gitea is a Gitea with the repository desk/handbook.
type gitea struct {
	site string
	root api
	repo api
	db   sqlite
}

func startGitea(t *testing.T) gitea {
	dir := t.TempDir()
	port := freePort()
	configure(t, "gitea.ini", filepath.Join(dir, "custom/conf/app.ini"), map[string]string{"DIR": dir, "PORT": port})
	program := installed(t, "gitea/bin/gitea")
	start(t, port, command(dir, program, "--work-path", dir, "web"))
	run(t, command(dir, program, "--work-path", dir, "admin", "user", "create", "--admin", "--username", "desk",
		"--email", "desk@office.test", "--password", password, "--must-change-password=false"))

	g := gitea{site: "http://127.0.0.1:" + port, db: sqlite(filepath.Join(dir, "gitea.db"))}
	g.root = api{url: g.site + "/api/v1", authorization: "Basic " + inBase64("desk:"+password)}
	g.root.post(t, "/user/repos", object{"name": "handbook", "auto_init": true, "default_branch": "main"})
	g.repo = api{url: g.root.url + "/repos/desk/handbook", authorization: g.root.authorization}
	for _, label := range []string{"bug", "urgent", "question", "obsolete"} {
		g.repo.post(t, "/labels", object{"name": label, "color": "#336699"})
	}
	g.repo.post(t, "/milestones", object{"title": "Spring"})
	return g
}

func inBase64(text string) string {
	return base64.StdEncoding.EncodeToString([]byte(text))
}

// newIssue returns the path of its page.
func (g gitea) newIssue(t *testing.T, title string) string {
	issue := decode[struct{ Number int }](t, g.repo.post(t, "/issues", object{"title": title}))
	return fmt.Sprintf("/desk/handbook/issues/%d", issue.Number)
}

func TestGitea(t *testing.T) {
	t.Parallel()
	workInGitea(t, openOffice)
}

func workInGitea(t *testing.T, open workplace) {
	g := startGitea(t)
	o := open(t, g.site)
	o.signIn(loginForm{path: "/user/login", username: "user_name", password: "password"})

	o.job("file an issue", func(t *testing.T, c *coworker) {
		c.from("/desk/handbook/issues", func() {
			c.click(link("New Issue"))
			c.submit(button("Create Issue"),
				field{textbox("Title"), "Café door sticks"},
				field{textbox("Leave a comment"), "Since Monday:\n- push hard\n- lift the handle"})
		})

		g.db.expect(t, "SELECT replace(content, char(13), '') FROM issue WHERE name = 'Café door sticks'",
			"Since Monday:\n- push hard\n- lift the handle")
	})

	o.job("triage an issue with labels and a milestone", func(t *testing.T, c *coworker) {
		c.from(g.newIssue(t, "Printer jams"), func() {
			c.click(combobox("*").showing("Labels"))
			c.click(named("bug"))
			c.click(named("urgent"))
			c.click(textbox("Leave a comment")) // the labels are saved when their menu closes
			c.waitFor("added the")
			c.click(combobox("*").showing("Milestone"))
			c.click(named("Spring"))
		})

		g.db.expect(t, `SELECT label.name, milestone.name FROM issue
			JOIN issue_label ON issue_id = issue.id JOIN label ON label.id = label_id
			JOIN milestone ON milestone.id = milestone_id WHERE issue.name = 'Printer jams' ORDER BY 1`,
			"bug | Spring", "urgent | Spring")
	})

	o.job("comment with an attachment", func(t *testing.T, c *coworker) {
		c.isGiven("readings.txt", "Monday 17 degrees\n")

		c.open(g.newIssue(t, "Too cold upstairs"))
		c.write(textbox("Leave a comment"), "The readings are attached.")
		c.upload(button("Drop files or click here to upload."), "readings.txt")
		c.waitFor("Copy link")
		c.click(button("Comment"))

		g.db.expect(t, "SELECT content, name, size FROM comment JOIN attachment ON comment_id = comment.id",
			"The readings are attached. | readings.txt | 18")
	})

	o.job("close two of three issues at once", func(t *testing.T, c *coworker) {
		for _, title := range []string{"Order pens", "Order paper", "Order toner"} {
			g.newIssue(t, title)
		}

		c.from("/desk/handbook/issues", func() {
			c.fill(field{checkbox("*Order pens*"), true}, field{checkbox("*Order toner*"), true})
			c.click(button("Close"))
		})

		g.db.expect(t, "SELECT name FROM issue WHERE is_closed AND NOT is_pull ORDER BY id",
			"Order pens", "Order toner")
	})

	o.job("rewrite a file in the editor and commit it", func(t *testing.T, c *coworker) {
		const text = "# Handbook\n\n- Doors open at 8 (side door).\n  - Ask for a \"day pass\".\n- Lunch is at noon.\n"

		c.open("/desk/handbook/_edit/main/README.md")
		c.write(textbox("Editor content*"), text)
		c.click(button("Commit Changes"))

		expect(t, text, func() string { return string(g.repo.get(t, "/raw/README.md")) })
	})

	o.job("merge a pull request", func(t *testing.T, c *coworker) {
		g.repo.post(t, "/contents/leave.md", object{"content": inBase64("25 days\n"), "new_branch": "leave"})
		// Gitea takes a push in later, and then checks the branch's pull requests again.
		g.db.expect(t, "SELECT 1 FROM action WHERE ref_name = 'refs/heads/leave' LIMIT 1", "1")
		g.repo.post(t, "/pulls", object{"title": "Describe leave", "head": "leave", "base": "main"})
		const mergeable = "2"
		g.db.expect(t, "SELECT status FROM pull_request", mergeable)

		c.from("/desk/handbook/pulls", func() {
			c.click(link("Describe leave"))
			c.click(button("Create merge commit"))
			c.click(button("Create merge commit").after("Reviewed-on"))
		})

		g.db.expect(t, "SELECT has_merged FROM pull_request", "1")
		require.Equal(t, "25 days\n", string(g.repo.get(t, "/raw/leave.md?ref=main")))
	})

	o.job("set up a board and drag a card across it", func(t *testing.T, c *coworker) {
		issue := g.newIssue(t, "Book the movers")

		c.open("/desk/handbook/projects/new")
		c.write(textbox("Title"), "Office move")
		c.choose(combobox("*").after("Template"), "Basic Kanban")
		c.click(button("Create Project"))
		c.open(issue)
		c.choose(combobox("*").showing("Projects"), "Office move")
		c.waitFor("added this to")
		c.open("/desk/handbook/projects/1")
		c.drag(link("Book the movers"), button("board").after("In Progress"))

		g.db.expect(t, "SELECT title FROM project_issue JOIN project_board ON project_board.id = project_board_id",
			"In Progress")
	})

	o.job("publish a release", func(t *testing.T, c *coworker) {
		c.from("/desk/handbook/releases/new", func() {
			c.submit(button("Publish Release"),
				field{textbox("Tag name"), "v1.0"},
				field{textbox("Release title"), "First edition"},
				field{checkbox("Mark as Pre-Release"), true})
		})

		g.db.expect(t, "SELECT tag_name, title, is_draft, is_prerelease FROM release", "v1.0 | First edition | 0 | 1")
	})

	o.job("delete a label", func(t *testing.T, c *coworker) {
		c.from("/desk/handbook/labels", func() {
			c.click(named("Delete").after("obsolete"))
			c.click(button("Confirm"))
		})

		g.db.expect(t, "SELECT name FROM label ORDER BY name", "bug", "question", "urgent")
	})

	o.job("share a repository with a colleague", func(t *testing.T, c *coworker) {
		auditor := object{"username": "auditor", "email": "auditor@office.test", "password": password}
		g.root.post(t, "/admin/users", auditor)

		c.open("/desk/handbook/settings/collaboration")
		c.submit(button("Add Collaborator"), field{named("Search users*"), "auditor"})

		g.db.expect(t, "SELECT name FROM collaboration JOIN user ON user.id = user_id", "auditor")
	})
}
