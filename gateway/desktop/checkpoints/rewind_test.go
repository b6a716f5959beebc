package checkpoints_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/gateway/base/fault"
	"openbot/gateway/desktop"
	"openbot/gateway/desktop/checkpoints"
)

var (
	all  = checkpoints.Request{}
	undo = checkpoints.Request{Undo: true}
)

func TestARewindAndItsUndoAreExactWhateverTheWorkspaceHolds(t *testing.T) {
	f := newFixture(t, checkpoints.Limits{})
	f.thread().run(`git init -q repo; cd repo; git config user.email a@example.test; git config user.name a
		echo one >a; git add a; git commit -qm one; cd ..
		git init -q .; git config filter.x.clean 'touch ran'; git config core.fsmonitor 'touch ran'
		echo '*' >.gitignore; echo '* text eol=lf filter=x' >.gitattributes; printf 'a\r\nb\r\n' >crlf
		mkdir -p empty shut/in folder/deep; echo x >shut/in/x; chmod 555 shut/in shut; echo f >folder/deep/f
		echo key >private; chmod 600 private; echo none >sealed; chmod 0 sealed; echo tool >tool; : >blank
		ln -s /etc/passwd out; ln -s folder door; echo file >file; echo h >hard; ln hard twin; mkfifo pipe
		echo a >$'bad\xff'; echo b >$'two\nlines'; echo c >'"quoted"'; echo d >-rf
		head -c 3000000 /dev/urandom >large`)
	before := f.picture()

	turn := f.turn()
	turn.run(`(cd repo; echo two >a; git commit -qam two; git gc -q); chmod -R u+w shut
		rm -rf shut empty folder crlf sealed blank out door file $'bad\xff' $'two\nlines' '"quoted"' ./-rf
		echo now a file >folder; mkdir -p file/sub new/empty; echo s >file/sub/s; chmod 555 file/sub; ln -s tool out
		chmod 644 private; chmod +x tool; echo more >>hard; echo tail >>large; echo '' >.gitignore
		mkdir -m 700 .openbot-parts; echo hidden >.openbot-parts/kept`)
	after := f.picture()
	assert.Subset(t, turn.changes(), []string{
		`deleted "bad\xff"`, `deleted "two\nlines"`, "changed .gitignore", "changed tool", "changed twin",
		"changed repo/a", "added new/empty", "deleted empty", "added .openbot-parts/kept",
	})

	assert.Empty(t, turn.rewind(all).Conflicts)
	assert.Equal(t, before, f.picture())
	assert.Equal(t, "one\n", f.thread().run("git -C repo fsck >&2; git -C repo log --format=%s"))
	assert.Empty(t, turn.rewind(all), "a second rewind has nothing to do")
	assert.Empty(t, turn.rewind(undo).Conflicts)
	assert.Equal(t, after, f.picture())

	turn.rewind(checkpoints.Request{Paths: []string{`"bad\xff"`, "sealed"}})
	assert.Equal(t, "a\nnone\n", f.thread().run(`chmod 400 sealed; cat $'bad\xff' sealed; test ! -e ran`))
}

func TestRandomTurnsRewindToEachEarlierState(t *testing.T) {
	f := newFixture(t, checkpoints.Limits{})
	random := rand.New(rand.NewPCG(7, 20))
	name := func() string { return []string{"a", "b", "a/a", "a/b", "b/a", "a/a/b", "c"}[random.IntN(7)] }
	forms := []string{
		"echo $RANDOM >%s #%s", "mkdir -p %s %s", "rm -rf %s #%s", "mv %s %s", "ln -s %s %s", "chmod 750 %s #%s",
		"cp -r %s %s",
	}
	var turns []thread
	var pictures []string
	for range 10 {
		var script strings.Builder
		for range 5 {
			fmt.Fprintf(&script, forms[random.IntN(len(forms))]+"\n", name(), name())
		}
		pictures = append(pictures, f.picture())
		turns = append(turns, f.turn())
		turns[len(turns)-1].run("set +e\n" + script.String() + "true")
	}
	for i := len(turns) - 1; i >= 0; i-- {
		require.Empty(t, turns[i].rewind(all).Conflicts, "turn %d", i)
		require.Equal(t, pictures[i], f.picture(), "turn %d", i)
	}
}

func TestOtherWorkIsLeftAloneAndALaterChangeIsAConflict(t *testing.T) {
	f := newFixture(t, checkpoints.Limits{})
	first := f.turn()
	second := f.turn()
	f.thread().write("report", "old\n")
	first.write("report", "first\n")
	first.during("mkdir out; echo 1 >out/mine", func() {
		second.write("out/theirs", "2")
		_, err := f.Files.Upload(t.Context(), first.Caller, ".", "report", strings.NewReader("upload"))
		require.NoError(t, err)
	}, "echo 1 >late")
	second.write("report", "second\n")
	assert.Equal(t, []string{"added late", "added out/mine", "changed report"}, first.changes())
	assert.Equal(t, []string{"added out/theirs", "changed report"}, second.changes())
	diff, err := f.Rewinds.Diff(t.Context(), first.Person.ID, first.Turn, "report")
	require.NoError(t, err)
	assert.Equal(t, "--- a/report\n+++ b/report\n@@ -1 +1 @@\n-old\n+first\n", diff.Text)

	outcome := first.rewind(all)
	assert.Equal(t, []string{"late", "out/mine"}, outcome.Restored)
	assert.Equal(t, []checkpoints.Conflict{{Path: "report", Reason: "It has changed since.", Overwritable: true}},
		outcome.Conflicts)
	assert.Equal(t, "second\n2upload", f.thread().run("cat report out/* 'report (2)'"))

	first.rewind(checkpoints.Request{Paths: []string{"report"}, Overwrite: true})
	assert.Equal(t, "old\n", f.thread().run("cat report"))
	f.thread().write("late", "somebody else's")
	assert.Len(t, first.rewind(undo).Conflicts, 1)
	assert.Equal(t, "second\nsomebody else's1\n", f.thread().run("cat report late out/mine"))
}

func TestAWorkbookIsComparedByItsValues(t *testing.T) {
	f := newFixture(t, checkpoints.Limits{})
	const save = `python3 -c "import xlsxwriter
with xlsxwriter.Workbook('costs.xlsx') as book: book.add_worksheet().write_row(0, 0, ['Paper', %d])"`
	f.thread().run(fmt.Sprintf(save, 120))
	turn := f.turn()
	turn.run(fmt.Sprintf(save, 99) + "; head -c 99 costs.xlsx >cut.xlsx")
	diff, err := f.Rewinds.Diff(t.Context(), turn.Person.ID, turn.Turn, "costs.xlsx")
	require.NoError(t, err)
	assert.Contains(t, diff.Text, "-Paper,120\n+Paper,99\n")
	diff, err = f.Rewinds.Diff(t.Context(), turn.Person.ID, turn.Turn, "cut.xlsx")
	require.NoError(t, err)
	assert.Contains(t, diff.Note, "cannot be read")
}

func TestWhatTwoCommandsMayBothHaveWrittenIsNotRewoundUnasked(t *testing.T) {
	f := newFixture(t, checkpoints.Limits{})
	first := f.turn()
	second := f.turn()
	first.during("echo 1 >mine", func() { second.run("echo 2 >theirs") }, "true")
	outcome := first.rewind(all)
	assert.Equal(t, []string{"mine"}, outcome.Restored)
	assert.Len(t, outcome.Conflicts, 1)
	assert.Equal(t, "theirs\n", f.thread().run("ls"))
}

func TestARestoreFollowsNoLinkAndIsRecordedFirst(t *testing.T) {
	f := newFixture(t, checkpoints.Limits{})
	f.thread().run("mkdir docs other; echo a >docs/a; echo b >b")
	turn := f.turn()
	turn.run("rm docs/a b")
	f.thread().run("rmdir docs; ln -s other docs")
	assert.Len(t, turn.rewind(checkpoints.Request{Paths: []string{"docs"}}).Conflicts, 1)
	assert.Empty(t, f.thread().run("ls other"))
	assert.Equal(t, 1, f.count("SELECT count(*) FROM audit_contents c WHERE c::text LIKE '%Restored docs%'"))

	_, err := f.gateway.Store.Pool.Exec(t.Context(), "ALTER TABLE audit_events ADD CHECK (event_type <> 'computer.person_acted') NOT VALID")
	require.NoError(t, err)
	_, err = f.Rewinds.Restore(t.Context(), turn.Caller, turn.checkpoint(), all)
	require.Error(t, err)
	f.thread().run("test ! -e b")
}

func TestATurnThatChangesNothingStoresNothing(t *testing.T) {
	f := newFixture(t, checkpoints.Limits{})
	f.thread().write("a", "one")
	turn := f.turn()
	turn.must("read_file", args{"path": "a"})
	turn.run("cat a; touch a; echo x >b; rm b")
	turn.write("a", "one")
	assert.Zero(t, f.count("SELECT (SELECT count(*) FROM checkpoints) + (SELECT count(*) FROM workspace_writers)"))
	assert.Equal(t, 3, f.storedBytes())
}

func TestCheckpointsAreDeduplicatedAndBoundedInSizeAndAge(t *testing.T) {
	const megabyte = 1_000_000
	f := newFixture(t, checkpoints.Limits{Bytes: 5 * megabyte})
	oldest := f.turn()
	oldest.run("head -c 1000000 /dev/urandom >a; cp a b")
	assert.Equal(t, megabyte, f.storedBytes())
	var latest thread
	for range 6 {
		latest = f.turn()
		latest.run("head -c 1000000 /dev/urandom >a")
		assert.LessOrEqual(t, f.storedBytes(), 5*megabyte)
	}
	_, err := f.Rewinds.Restore(t.Context(), oldest.Caller, oldest.checkpoint(), all)
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	assert.Equal(t, []string{"a"}, latest.rewind(all).Restored)

	f.thread().run("truncate -s 1G huge")
	deleting := f.turn()
	deleting.run("rm huge")
	assert.Equal(t, []checkpoints.Conflict{{Path: "huge", Reason: "It was too large to be kept."}},
		deleting.rewind(all).Conflicts)

	f.count("UPDATE checkpoints SET created_at = now() - interval '31 days' RETURNING 1")
	require.NoError(t, f.Rewinds.Expire(t.Context()))
	assert.True(t, latest.checkpoint().Expired)
	assert.Equal(t, 2*megabyte, f.storedBytes(), "only the files as they are now")
}

// BenchmarkCheckpoint times, among 10,000 unchanged files, a checkpoint alone and the whole first command of a turn,
// which has one before it and one after.
func BenchmarkCheckpoint(b *testing.B) {
	f := newFixture(b, checkpoints.Limits{})
	f.thread().run("for d in {1..100}; do mkdir $d; for f in {1..100}; do echo $d $f >$d/$f; done; done")
	cases := []struct{ name, command string }{{"NoChange", "true"}, {"OneChange", "echo $RANDOM >note"}}
	for _, each := range cases {
		b.Run(each.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				turn := f.turn()
				b.StartTimer()
				turn.run(each.command)
			}
		})
	}
	b.Run("CheckpointAlone", func(b *testing.B) {
		turn := f.turn()
		session := f.Sessions.Begin(turn.Caller, "shell")
		defer session.End()
		require.NoError(b, session.Open(b.Context()))
		workspace := f.Rewinds.Of(desktop.Key(desktop.LeaseOf(turn.Caller)))
		for i := 0; b.Loop(); i++ {
			end, err := workspace.Begin(b.Context(), session.Conn, checkpoints.Work{Thread: turn.Thread, Turn: fmt.Sprint(i)})
			require.NoError(b, err)
			b.StopTimer()
			end()
			b.StartTimer()
		}
	})
}
