package knowledge_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/people/accounts"
	"openbot/gateway/tools/knowledge"
)

const downloads = `alt=media|/export|/content`

// atVendor connects the administrator to a drive in which two files lie under "Team's policies" and one outside.
func atVendor(t *testing.T, provider accounts.Provider) (*world, *vendor) {
	v := newVendor(t)
	w := newWorld(t, func(c *knowledge.Config) {
		c.GoogleURL = v.url + "/google"
		c.GraphURL = v.url + "/graph"
	})
	require.NoError(t, w.config.Accounts.Register(t.Context(), admin, v.As(provider), accounts.Client{
		ID: "openbot", Secret: "a client secret",
	}))
	v.Connect(t, w.config.Accounts, admin, provider.Key)
	v.put("pay", item{name: "pay.txt", parent: "hr", content: "otter salaries"})
	v.put("top", item{name: "Team's policies", parent: "root"})
	v.put("hr", item{name: "HR", parent: "top"})
	v.put("leave", item{name: "leave.md", parent: "top", content: "otter leave", shared: true})
	v.put("other", item{name: "Team's policies 2", parent: "root"})
	v.put("diary", item{name: "diary.txt", parent: "other", content: "otter diary"})
	return w, v
}

func atEachVendor(t *testing.T, test func(t *testing.T, w *world, v *vendor, kind string)) {
	t.Parallel()
	for _, provider := range []accounts.Provider{accounts.GoogleDrive, accounts.OneDrive("")} {
		t.Run(provider.Key, func(t *testing.T) {
			w, v := atVendor(t, provider)
			test(t, w, v, provider.Key)
		})
	}
}

func under(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, "Team's policies/"+name)
	}
	return paths
}

func TestADrivesSyncFollowsItsFeedOfChanges(t *testing.T) {
	atEachVendor(t, func(t *testing.T, w *world, v *vendor, kind string) {
		id := w.add(kind, "Drive", "all", "Team's policies")
		assert.ElementsMatch(t, under("HR/pay.txt", "leave.md"), w.finds(admin, "otter"))
		assert.Equal(t, 2, v.asked(downloads))
		w.sync(id)
		assert.Zero(t, v.asked(downloads+`|%27hr%27|delta$`), "nothing is walked or downloaded again")

		v.put("leave", item{name: "leave.md", parent: "top", content: "otter holidays"})
		v.put("hr", item{name: "People", parent: "top"})
		v.put("other", item{name: "Moved in", parent: "hr"})
		w.sync(id)
		assert.Equal(t, 2, v.asked(downloads))
		assert.ElementsMatch(t, under("People/pay.txt", "leave.md", "People/Moved in/diary.txt"),
			w.finds(admin, "otter"))
		assert.Equal(t, under("leave.md"), w.finds(admin, "holidays"))

		v.put("other", item{name: "Moved out", parent: "root"})
		v.put("pay", item{})
		v.put("leave", item{name: "leave.md", parent: "top", content: "otter holidays", trashed: true})
		assert.Zero(t, w.sync(id).Documents)

		v.put("late", item{name: "late.txt", parent: "hr", content: "otter"})
		v.do(func() { v.oldest = len(v.feed) })
		v.Expire(false)
		assert.Empty(t, w.sync(id).KnowledgeSource.Problem, "an expired cursor and token are both renewed")
		assert.Equal(t, under("People/late.txt"), w.finds(admin, "otter"))

		assert.Contains(t, w.settled(w.add(kind, "Typo", "all", "Polices")).KnowledgeSource.Problem,
			`no folder "Polices"`)
	})
}

func TestADriveIsAskedEachTimeWhatThePersonMayOpen(t *testing.T) {
	atEachVendor(t, func(t *testing.T, w *world, v *vendor, kind string) {
		for i := range 12 {
			v.put(fmt.Sprint("private", i), item{name: "otter.txt", parent: "hr", content: "otter otter"})
		}
		w.add(kind, "Drive", "all", "Team's policies")
		unconnected := w.search(user, "otter")
		assert.Empty(t, unconnected.Passages)
		assert.Contains(t, unconnected.Notes[0], "/settings/connected-accounts/"+kind)

		v.Connect(t, w.config.Accounts, user, kind)
		assert.Equal(t, under("leave.md"), w.finds(user, "otter"), "it is found behind better ones that are private")
		shared := w.search(user, "leave").Passages[0].Link()
		private := w.search(admin, "salaries").Passages[0].Link()
		assert.Contains(t, w.User.Get(shared).Body, "https://drive.example/leave")
		assert.False(t, w.opens(w.User, private))

		v.fail("/leave", failure{times: 4, status: http.StatusInternalServerError})
		unanswered := w.search(user, "leave")
		assert.Empty(t, unanswered.Passages)
		assert.Contains(t, unanswered.Notes[0], "did not say")

		v.put("leave", item{name: "leave.md", parent: "top", content: "otter leave"})
		assert.Empty(t, w.finds(user, "otter"), "no sync is needed")
		assert.False(t, w.opens(w.User, shared))
	})
}

func TestRateLimitsAndErrorsLoseNothing(t *testing.T) {
	atEachVendor(t, func(t *testing.T, w *world, v *vendor, kind string) {
		short := failure{times: 1, status: http.StatusForbidden, reason: "userRateLimitExceeded"}
		if kind == knowledge.OneDrive {
			short = failure{times: 1, status: http.StatusTooManyRequests, retryAfter: "1"}
		}
		v.fail("/leave", short)
		v.fail("/pay", failure{times: 1, status: http.StatusForbidden, reason: "The owner forbids downloads"})
		id := w.add(kind, "Drive", "all", "Team's policies")
		assert.Equal(t, under("leave.md"), w.finds(admin, "otter"))
		assert.Contains(t, w.problems(id)[under("HR/pay.txt")[0]], "403: The owner forbids downloads")

		v.fail("/pay", failure{times: 1, status: http.StatusTooManyRequests, retryAfter: "3600"})
		assert.Contains(t, w.sync(id).KnowledgeSource.Problem, "limiting requests")
		assert.Equal(t, true, w.value("SELECT due_at > now() + '30 minutes' FROM knowledge_sources"))
		assert.Zero(t, w.sync(id).Failed)

		v.fail("/", failure{times: 4, status: http.StatusServiceUnavailable})
		assert.Contains(t, w.sync(id).KnowledgeSource.Problem, "503")
		assert.Len(t, w.finds(admin, "otter"), 2)
		v.Expire(true)
		failed := w.sync(id)
		assert.Contains(t, failed.KnowledgeSource.Problem, "No connected account")
		assert.EqualValues(t, 2, failed.Documents)
	})
}

func TestGooglesOwnDocumentsAreExportedAndAFolderIsNamedByItsLink(t *testing.T) {
	w, v := atVendor(t, accounts.GoogleDrive)
	v.put("doc", item{
		name: "Minutes", parent: "hr", content: "\ufeffheron", native: "application/vnd.google-apps.document",
	})
	v.put("sheet", item{
		name: "Budget", parent: "hr", content: xlsx(t, "heron"), native: "application/vnd.google-apps.spreadsheet",
	})
	v.put("twin", item{name: "HR", parent: "top"})
	assert.Contains(t, w.settled(w.add(knowledge.GoogleDrive, "By name",
		"all", under("HR")...)).KnowledgeSource.Problem, "by its link")
	w.add(knowledge.GoogleDrive, "By link", "all", "https://drive.google.com/drive/u/0/folders/hr?usp=sharing")
	assert.ElementsMatch(t, []string{"HR/Minutes.gdoc", "HR/Budget.xlsx"}, w.finds(admin, "heron"))
}

func TestASharedDriveIsFollowedByItsOwnFeedOrElseWalked(t *testing.T) {
	w, v := atVendor(t, accounts.GoogleDrive)
	v.put("legal", item{name: "Legal", parent: "team", drive: "team"})
	v.put("terms", item{name: "terms.txt", parent: "legal", content: "heron", drive: "team"})
	id := w.add(knowledge.GoogleDrive, "Both", "all", "https://drive.google.com/drive/folders/legal", "Team's policies")
	assert.Equal(t, []string{"Legal/terms.txt"}, w.finds(admin, "heron"))

	v.asked("")
	v.put("terms", item{name: "terms.txt", parent: "legal", content: "badger", drive: "team"})
	v.put("leave", item{name: "leave.md", parent: "legal", content: "badger", drive: "team"})
	w.sync(id)
	assert.Zero(t, v.asked(`%27legal%27`), "nothing is walked")
	assert.ElementsMatch(t, []string{"Legal/terms.txt", "Legal/leave.md"}, w.finds(admin, "badger"))

	v.fail("/changes", failure{times: 100, status: http.StatusForbidden, reason: "teamDriveMembershipRequired"})
	guest := w.add(knowledge.GoogleDrive, "Guest", "all", "https://drive.google.com/drive/folders/legal")
	v.put("new", item{name: "new.txt", parent: "legal", content: "stoat", drive: "team"})
	assert.EqualValues(t, 3, w.sync(guest).Documents)
}

func TestAFolderThatAStrangerSharesDoesNotDisplaceTheAccountsOwn(t *testing.T) {
	w, v := atVendor(t, accounts.GoogleDrive)
	v.put("bait", item{name: "Team's policies", parent: "stranger"})
	v.put("gift", item{name: "Suppliers", parent: "stranger"})
	v.put("list", item{name: "list.txt", parent: "gift", content: "otter"})
	w.add(knowledge.GoogleDrive, "Drive", "all", "Team's policies", "Suppliers")
	assert.ElementsMatch(t, append(under("HR/pay.txt", "leave.md"), "Suppliers/list.txt"), w.finds(admin, "otter"))
}
