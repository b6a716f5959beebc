package charset

import (
	"bytes"
	"mime"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

var xmlDeclaration = regexp.MustCompile(`^<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]+)["']`)

// Declared returns the encoding that an XML or HTML file names at its beginning, or none.
// A text that only quotes markup further on declares nothing.
func Declared(head []byte) Charset {
	head = bytes.TrimSpace(head[:min(len(head), sampleBytes)])
	if !bytes.HasPrefix(head, []byte("<")) {
		return Charset{}
	}
	var name string
	if match := xmlDeclaration.FindSubmatch(head); match != nil {
		name = string(match[1])
	} else {
		name = metaCharset(head)
	}
	// A declaration that can be read as ASCII is not in the wide encoding that it names.
	declared, _ := Named(name)
	if declared.None() || declared.Wide() {
		return Charset{}
	}
	return declared
}

func metaCharset(page []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.Type == html.TextToken || token.Data != "meta" {
			continue
		}
		var content, header string
		for _, attribute := range token.Attr {
			switch attribute.Key {
			case "charset":
				return attribute.Val
			case "content":
				content = attribute.Val
			case "http-equiv":
				header = attribute.Val
			}
		}
		_, parameters, _ := mime.ParseMediaType(content)
		if strings.EqualFold(header, "content-type") && parameters["charset"] != "" {
			return parameters["charset"]
		}
	}
	return ""
}
