package shell_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"openbot/computers/link"
	"openbot/computers/shell"
)

// open stores content as a file and reads it.
func (c *computer) open(content string) (shell.Text, error) {
	c.Helper()
	_, err := c.put("file", strings.NewReader(content), false)
	require.NoError(c, err)
	return c.read("file", 0)
}

func TestReadInPartsInAnyEncoding(t *testing.T) {
	c := plain(t)
	want := "a" + strings.Repeat("é€😀\r\n", 15_000)
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(want)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(want)
	for name, content := range map[string]string{"UTF-8": want, "BOM": "\ufeff" + want, "UTF-16LE": little, "UTF-16BE": big} {
		part, err := c.open(content)
		got := part.Text
		for err == nil && part.NextOffset > 0 {
			assert.InDelta(t, shell.MaxRead-2, len(part.Text), 2, name)
			part, err = c.read("file", part.NextOffset)
			got += part.Text
		}
		require.NoError(t, err, name)
		assert.True(t, got == want, name)
		assert.EqualValues(t, len(content), part.Bytes, name)

		past, err := c.read("file", 1<<30)
		require.NoError(t, err, name)
		assert.Contains(t, past.Note, "past the end", name)
	}
}

func TestReadText(t *testing.T) {
	c := plain(t)
	for content, want := range map[string]string{
		"":                              "",
		"\xff\xfe":                      "",
		"\xff\xfea\x00":                 "a",
		"\xff\xfe\x00\x00a\x00\x00\x00": "a",
		"Grüße, \xff and Grüße":         "Grüße, \ufffd and Grüße",
	} {
		text, err := c.open(content)
		require.NoError(t, err)
		assert.Equal(t, want, text.Text)
	}
}

func archive(t *testing.T, name, content string) string {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	part, err := writer.Create(name)
	require.NoError(t, err)
	_, _ = io.WriteString(part, content)
	require.NoError(t, writer.Close())
	return buffer.String()
}

func docx(t *testing.T, body string) string {
	return archive(t, "word/document.xml", `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>`+body+`</w:body></w:document>`)
}

func pdf(drawing string) string {
	return fmt.Sprintf(`%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
%%%%EOF`, len(drawing), drawing)
}

func TestReadDocuments(t *testing.T) {
	c := plain(t)
	text, err := c.open(pdf("BT /F 12 Tf 20 100 Td (Invoice 42) Tj ET"))
	require.NoError(t, err)
	assert.Contains(t, text.Text, "Invoice 42")
	text, err = c.open(pdf(""))
	require.NoError(t, err)
	assert.Contains(t, text.Note, "no text")

	book := excelize.NewFile()
	date, _ := book.NewStyle(&excelize.Style{NumFmt: 14})
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Tea, green", 3.5, time.Date(2026, 3, 9, 0, 0, 0, 0, time.UTC)}))
	require.NoError(t, book.SetCellStyle("Sheet1", "C1", "C1", date))
	_, _ = book.NewSheet("Totals")
	require.NoError(t, book.SetCellValue("Totals", "B2", 7))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	text, err = c.open(content.String())
	require.NoError(t, err)
	assert.Equal(t, "# Sheet: Sheet1\n\"Tea, green\",3.5,2026-03-09\n# Sheet: Totals\n\n,7\n", text.Text)
}

func TestReadCutsAnOverlongDocument(t *testing.T) {
	text, err := plain(t).open("From: a@example.com\nMIME-Version: 1.0\n\n" + strings.Repeat(strings.Repeat("x", 1<<20)+"\n", 17))
	require.NoError(t, err)
	assert.Contains(t, text.Note, "first 16 MiB")
	assert.EqualValues(t, shell.MaxRead, text.NextOffset)
}

func TestReadNamesWhatItCannotRead(t *testing.T) {
	c := plain(t)
	bomb := func(part string) string {
		var buffer bytes.Buffer
		writer := zip.NewWriter(&buffer)
		_, _ = writer.CreateRaw(&zip.FileHeader{Name: part, UncompressedSize64: 1 << 40})
		_, _ = writer.Create("word/document2.xml")
		require.NoError(t, writer.Close())
		return buffer.String()
	}

	for content, words := range map[string]string{
		"\x7fELF\x00\x00":                  "is not text",
		"\x89PNG\r\n\x1a\n\x00\x00":        "damaged",
		"%PDF-1.4 and nothing more":        "PDF is damaged",
		"PK\x03\x04 and nothing more":      "damaged zip",
		archive(t, "xl/workbook.xml", "<"): "XLSX file is damaged",
		docx(t, "<w:p>"):                   "damaged",
		docx(t, strings.Repeat("<w:p>", 2000)+strings.Repeat("</w:p>", 2000)): "damaged",
		bomb("xl/workbook.xml"):      "more than 16 MiB",
		bomb("word/document.xml"):    "more than 16 MiB",
		bomb("ppt/presentation.xml"): "more than 16 MiB",
		bomb("word/media/a.png"):     "more than 256 MiB",
	} {
		_, err := c.open(content)
		assertFails(t, err, link.Invalid, words)
	}
	_, err := c.read("missing.txt", 0)
	assertFails(t, err, link.Invalid, "does not exist")
	_, err = c.read("file", -1)
	assertFails(t, err, link.Invalid, "negative")
}
