package computertest

import (
	"fmt"
	"strings"
)

// ScannedPage draws a picture over a whole page of a PDF.
var ScannedPage = "q 612 0 0 792 0 0 cm BI /W 34 /H 44 /CS /G /BPC 8 ID " + strings.Repeat("x", 34*44) + " EI Q "

// TypedPage draws a line of text on a page of a PDF.
func TypedPage(text string) string { return "BT /F 12 Tf 50 700 Td (" + text + ") Tj ET " }

// PDF returns a document with a page for each drawing.
func PDF(drawings ...string) string {
	const resources = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
	var pages, kids strings.Builder
	for i, drawing := range drawings {
		id := 3 + 2*i
		fmt.Fprintf(&kids, "%d 0 R ", id)
		fmt.Fprintf(&pages, "%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]", id)
		fmt.Fprintf(&pages, "/Contents %d 0 R/Resources%s>> endobj\n", id+1, resources)
		fmt.Fprintf(&pages, "%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", id+1, len(drawing), drawing)
	}
	return fmt.Sprintf("%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"+
		"2 0 obj <</Type/Pages/Kids[%s]/Count %d>> endobj\n%strailer <</Root 1 0 R>>\n", &kids, len(drawings), &pages)
}
