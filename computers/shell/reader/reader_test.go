package reader_test

import (
	"bytes"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/computers"
	"openbot/computers/computertest"
	"openbot/computers/link"
	"openbot/computers/shell"
	"openbot/computers/shell/reader"
	"openbot/computers/shell/toolkit"
)

func TestMain(m *testing.M) { computertest.Main(func() { os.Exit(m.Run()) }) }

// computer is a real shell compartment, with no network.
type computer struct {
	*testing.T
	conn *link.Conn
}

func start(t *testing.T) computer {
	t.Parallel()
	supervisor := computertest.Supervisor(t, computers.Config{
		Driver: computertest.Driver(t), Settings: computertest.Settings(computers.Settings{}),
	})
	return computer{t, computertest.Use(t, supervisor, computers.Key{Coworker: "clerk"}, computers.Shell)}
}

func at(path string) shell.Place { return shell.Place{Path: path, Real: path} }

func (c computer) run(line string) string {
	c.Helper()
	exit, err := shell.Run.Call(c.Context(), c.conn, shell.Command{Line: line, Timeout: shell.MaxTimeout})
	require.NoError(c, err)
	require.Zero(c, exit.Code, exit.Stderr)
	return exit.Stdout
}

// put copies a file into the workspace.
func (c computer) put(path string) {
	c.Helper()
	content, err := os.ReadFile(path)
	require.NoError(c, err)
	_, err = shell.Put(c.Context(), c.conn, shell.Upload{Place: at(filepath.Base(path))}, bytes.NewReader(content))
	require.NoError(c, err)
}

func (c computer) make(what string) {
	c.Helper()
	c.put("testdata/make_files.py")
	c.run("python3 make_files.py " + what)
}

// read returns all of a file's text, and the note that came with its last part.
func (c computer) read(path string) (text, note string) {
	c.Helper()
	for offset := int64(0); ; {
		part, err := shell.Read.Call(c.Context(), c.conn, shell.Reading{Place: at(path), Offset: offset})
		require.NoError(c, err)
		text += part.Text
		offset = part.NextOffset
		if offset == 0 {
			return text, part.Note
		}
	}
}

// reads checks that a file is read whole, and that its text matches a pattern.
func (c computer) reads(path, pattern string) {
	c.Helper()
	text, note := c.read(path)
	assert.Regexp(c, "(?s)"+pattern, text, path)
	assert.Empty(c, note, path)
}

func (c computer) refuses(path, words string) {
	c.Helper()
	_, err := shell.Read.Call(c.Context(), c.conn, shell.Reading{Place: at(path)})
	assert.ErrorContains(c, err, words, path)
	assert.Equal(c, link.Invalid, link.CodeOf(err), path)
}

func (c computer) sheets(path string, rows int) []reader.Sheet {
	c.Helper()
	sheets, err := shell.Sheets.Call(c.Context(), c.conn, shell.Preview{Place: at(path), Number: rows})
	require.NoError(c, err)
	return sheets
}

func TestTheSkillsExamplesWorkAndAreReadBack(t *testing.T) {
	c := start(t)
	c.run(toolkit.Check)
	c.run("cat $SKILLS/{workbook,letter,deck}.md | sed -n '/^```python/,/^```$/{/```/!p}' | python3 -")
	c.reads("costs.xlsx", "^# Sheet: Costs\nItem,Cost \\(EUR\\)\nPaper,120.50\nToner,310.00\nTotal,430.50\n$")
	c.reads("letter.docx", "^## Invoice 42 is overdue\n\nDear Ms Dvořák,")
	c.reads("letter.pdf", "Dear Ms Dvořák,.*€310.00")
	c.reads("costs.pptx", `^# Slide 1: Office costs\nSecond quarter\n\n# Slide 2: Toner costs most\n`+
		`\| Chart \| Paper \| Toner \|\n(\| --- )+\|\n\| Cost \(EUR\) \| 120.5 \| 310 \|.*Notes: Source: the ledger.*# Slide 3`)
}

func TestTheToolkitIsReadOnlyAndGivesWayToACoworkersOwn(t *testing.T) {
	c := start(t)
	c.run("! touch " + toolkit.Folder + "/x")
	c.run("python3 -m venv --without-pip env && ! env/bin/python -c 'import docx'")
	c.run(`python3 -c 'import docx; d = docx.Document(); d.add_paragraph("Real"); d.save("a.docx")'`)
	c.run(`own=$(python3 -m site --user-site); mkdir -p $own; echo 'print("own")' | tee $own/mammoth.py >mammoth.py`)
	assert.Equal(t, "own\n", c.run("cd / && python3 -c 'import mammoth'"))
	c.reads("a.docx", "^Real\n$")
}

func TestDocumentsKeepTheirStructure(t *testing.T) {
	c := start(t)
	c.make("documents")
	c.reads("policy.docx", `^# Travel policy\n\n## Trains\n\nBook second_class, früh\n\n\* Keep the receipt\n\n`+
		`\| Team \| Limit \|.*\| Sales \| 80 \|\n\|  \| 90 \|\n\n# Headers and footers\nConfidential\n$`)
	c.reads("stock.ods", "^# Sheet: Stock\nItem,,Count\n\"Tea, green\",,7\n\n\nEnd\n$")
	c.reads("sales.odp", "^# Slide 1\nSales rose")
	text, note := c.read("formulas.xlsx")
	assert.Contains(t, text, "\n30,=A30*2\n")
	assert.Contains(t, note, "formulas have no value")

	assert.Equal(t, []reader.Sheet{{Name: "Sheet", Rows: [][]string{{"1", "=A1*2"}}, More: true}},
		c.sheets("formulas.xlsx", 1))
	assert.False(t, c.sheets("formulas.xlsx", 30)[0].More)
	stock := reader.Sheet{Name: "Stock", Rows: [][]string{{"Item", "", "Count"}, {"Tea, green", "", "7"}}, More: true}
	assert.Equal(t, []reader.Sheet{stock}, c.sheets("stock.ods", 3))
}

// Office and OpenOffice wrote these files, which come with libraries that we use.
func TestFilesOfOfficePrograms(t *testing.T) {
	c := start(t)
	for module, files := range map[string]string{
		"github.com/richardlehane/mscfb": "test.xls test.msg test.doc",
		"github.com/xuri/excelize/v2":    "Book1.xlsx encryptAES.xlsx",
	} {
		folder, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
		require.NoError(t, err)
		for name := range strings.FieldsSeq(files) {
			c.put(filepath.Join(strings.TrimSpace(string(folder)), "test", name))
		}
	}
	c.run("cp " + toolkit.Folder + "/*/odfdo/templates/lpod_styles.odt .")
	c.reads("test.xls", "^# Sheet: Test sheet 1\nTest1,Lorem,Ipsum\nAvocado,1,2\n,3,5\n,4,7\n# Sheet: Test sheet 2")
	assert.Equal(t, reader.Sheet{Name: "Test sheet 1", Rows: [][]string{{"Test1", "Lorem", "Ipsum"}}, More: true},
		c.sheets("test.xls", 1)[0])
	c.reads("Book1.xlsx", "Total:,237.*# Sheet: Sheet2.*20-23 Inch,24,DELL,450")
	c.reads("lpod_styles.odt", "(?m)^# ")
	text, note := c.read("test.msg")
	assert.Regexp(t, "(?s)Subject: test\n\nTest\n.*# Attachment: test.doc.*# Attachment: image001.gif", text)
	assert.Contains(t, note, `Attachment "test.doc": It was not read: it is in an old format`)
	c.refuses("test.doc", "old format")
	c.refuses("encryptAES.xlsx", "password")
}

func TestScansAreRecognisedPageByPage(t *testing.T) {
	c := start(t)
	c.make("scans")
	first, err := shell.Read.Call(t.Context(), c.conn, shell.Reading{Place: at("scan.pdf"), Limit: 100})
	require.NoError(t, err)
	assert.Contains(t, first.Text, "Invoice 4711")
	assert.NotContains(t, first.After, "Total", "the second page waits until it is asked for")
	c.reads("scan.pdf", `^\[Page 1 was read by text recognition.*Invoice 4711.*\f\[Page 2 .*Total 1250.00`)
	typed, err := shell.Read.Call(t.Context(), c.conn, shell.Reading{Place: at("scan.pdf"), SkipScans: true})
	require.NoError(t, err)
	assert.Equal(t, "\f\f", typed.Text)
	c.reads("photo.jpg", `^\[The picture was read by text recognition.*Invoice 4711`)
	text, note := c.read("scan.tif")
	assert.Regexp(t, `(?s)Invoice 4711.*Page 2 was not read`, text)
	assert.Equal(t, "Page 2 was not read: no text could be recognised there.", note)
	c.refuses("huge.png", "50 megapixels")

	for path, pages := range map[string]int{"photo.jpg": 1, "scan.pdf": 2, "scan.tif": 2} {
		drawn, err := shell.Draw.Call(t.Context(), c.conn, shell.Preview{Place: at(path), Number: 1})
		require.NoError(t, err, path)
		size, err := jpeg.DecodeConfig(bytes.NewReader(drawn.JPEG))
		require.NoError(t, err, path)
		assert.Equal(t, []int{1568, 738, pages}, []int{size.Width, size.Height, drawn.Pages}, path)
		_, err = shell.Draw.Call(t.Context(), c.conn, shell.Preview{Place: at(path), Number: pages + 1})
		assert.ErrorContains(t, err, "its last page is", path)
	}
}

func TestMailIsReadWithItsAttachments(t *testing.T) {
	c := start(t)
	c.make("mail")
	text, note := c.read("order.eml")
	assert.Regexp(t, `(?s)^From: Jürgen <sales@example.com>\nSubject: Größere Bestellung\n\nGrüße\n`+
		`.*scan.pdf.*Invoice 4711.*terms.docx.*# Terms.*Übersicht.csv.*Мир;3.*program.*not read.*As agreed in May`, text)
	assert.Equal(t, `Attachment "program": It was not read: it is of no kind that can be read.`, note)

	source, err := shell.Read.Call(t.Context(), c.conn, shell.Reading{Place: at("order.eml"), Encoding: "utf-8"})
	require.NoError(t, err)
	assert.Contains(t, source.Text, "Content-Transfer-Encoding: base64")
	c.run("head -c 2000 order.eml >cut.eml")
	_, note = c.read("cut.eml")
	assert.Contains(t, note, "cut short")
}

func TestArchivesAreListedAndNotUnpacked(t *testing.T) {
	c := start(t)
	c.run(`mkdir in && echo secret >in/März.txt && for kind in zip 7z tar tar.gz tar.xz; do bsdtar -caf a.$kind in; done
		gzip -k in/März.txt && mv in/*.gz one.gz && echo 'BMW,3' >cars.csv
		python3 -c 'import zipfile
with zipfile.ZipFile("many.zip", "w") as z: [z.writestr(str(n), "") for n in range(10_001)]'`)
	for _, kind := range []string{"zip", "7z", "tar", "tar.gz", "tar.xz"} {
		c.reads("a."+kind, "^An archive.*in/März.txt")
	}
	c.refuses("one.gz", "one compressed file")
	c.reads("cars.csv", "^BMW,3\n$")
	_, note := c.read("many.zip")
	assert.Contains(t, note, "first files")
}
