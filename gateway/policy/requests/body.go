package requests

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"regexp"
	"strings"
)

// These bound the work on one body. What lies beyond them is still searched as text.
const (
	maxFields = 2000
	maxDepth  = 32
	maxName   = 500
)

var (
	errTooMuch = errors.New("the body has too many fields, or they are nested too deeply")
	formBody   = regexp.MustCompile(`^[\w.%\[\]$:+-]+=\S*$`)
)

// readBody goes by the body more than by its type, since pages send JSON as text/plain and as forms.
func (r *Request) readBody(header http.Header, body []byte) {
	body = decompress(header.Get("Content-Encoding"), body)
	if len(body) == 0 {
		return
	}
	mediaType, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	text := string(body)
	err := errTooMuch
	switch {
	case len(body) > MaxParsed:
	case strings.HasPrefix(mediaType, "multipart/"):
		err = r.readMultipart(multipart.NewReader(bytes.NewReader(body), params["boundary"]))
	case mediaType == "application/graphql":
		err = r.add("query", text, 0)
	case isJSON(text) || strings.Contains(mediaType, "json"):
		err = r.readJSON("", text, 0)
	case strings.HasPrefix(strings.TrimSpace(text), "<") && mediaType != "text/html":
		err = r.readXML(text)
	case mediaType == "application/x-www-form-urlencoded" || formBody.MatchString(text):
		err = r.readForm(text)
	}
	if err != nil {
		r.unread = true
		r.texts = append(r.texts, text)
	}
}

func decompress(encoding string, body []byte) []byte {
	var reader io.Reader
	var err error
	switch {
	case bytes.HasPrefix(body, []byte{0x1f, 0x8b}):
		reader, err = gzip.NewReader(bytes.NewReader(body))
	case strings.EqualFold(encoding, "deflate"):
		reader, err = zlib.NewReader(bytes.NewReader(body))
	default:
		return body
	}
	if err != nil {
		return body
	}
	plain, _ := io.ReadAll(io.LimitReader(reader, MaxParsed+1)) // what comes before a fault is still read
	if len(plain) == 0 {
		return body
	}
	return plain
}

func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.Valid([]byte(text))
}

// add adds a field, or the fields of the JSON that it holds.
func (r *Request) add(name, value string, depth int) error {
	switch {
	case len(r.Fields) >= maxFields || len(name) > maxName:
		return errTooMuch
	case isJSON(value):
		return r.readJSON(name, value, depth+1)
	}
	r.Fields = append(r.Fields, Field{Name: name, Value: value})
	return nil
}

func (r *Request) readForm(text string) error {
	if strings.Count(text, "&") >= 10*maxFields {
		return errTooMuch
	}
	for _, field := range formFields(text) {
		if err := r.add(field.Name, field.Value, 0); err != nil {
			return err
		}
	}
	return nil
}

// readJSON reads one value or several, in the order in which they are written. A name that is repeated is kept.
func (r *Request) readJSON(name, text string, depth int) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		if err := r.readJSONValue(decoder, name, depth); err != nil {
			return err
		}
	}
	return nil
}

func (r *Request) readJSONValue(decoder *json.Decoder, name string, depth int) error {
	if depth > maxDepth || len(name) > maxName {
		return errTooMuch
	}
	token, err := decoder.Token()
	if err != nil {
		return err
	}
	opening, nested := token.(json.Delim)
	switch {
	case token == nil:
		return r.add(name, "null", depth)
	case !nested:
		return r.add(name, fmt.Sprint(token), depth)
	}
	for i := 0; decoder.More(); i++ {
		member := fmt.Sprintf("%s[%d]", name, i)
		if opening == '{' {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			member = strings.TrimPrefix(fmt.Sprintf("%s.%s", name, key), ".")
		}
		if err := r.readJSONValue(decoder, member, depth+1); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

func (r *Request) readMultipart(parts *multipart.Reader) error {
	for len(r.Fields) < maxFields {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the body is cut short
			return nil
		}
		if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if part.FileName() == "" {
			if err := r.add(part.FormName(), string(content), 0); err != nil {
				return err
			}
			continue
		}
		file := Field{Name: part.FormName(), Value: "the file " + part.FileName()}
		if len(content) > 0 {
			file.Value += fmt.Sprintf(" (%d bytes)", len(content))
			file.digest = fmt.Sprintf("%x", sha256.Sum256(content))
			r.texts = append(r.texts, string(content))
		}
		r.Fields = append(r.Fields, file)
	}
	return errTooMuch
}

// readXML names each text and attribute by its element.
func (r *Request) readXML(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	var open []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) == 2 && open[0] == "Envelope" && open[1] == "Body" {
				r.operations = append(r.operations, token.Name.Local)
			}
			open = append(open, token.Name.Local)
			err = r.addAttributes(token)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if value := strings.TrimSpace(string(token)); value != "" {
				err = r.add(strings.Join(open[max(0, len(open)-1):], ""), value, 0)
			}
		case xml.Comment:
			r.texts = append(r.texts, string(token))
		}
		if err != nil {
			return err
		}
	}
}

func (r *Request) addAttributes(element xml.StartElement) error {
	for _, attribute := range element.Attr {
		if attribute.Name.Space == "xmlns" || attribute.Name.Local == "xmlns" {
			continue
		}
		if err := r.add(element.Name.Local+"."+attribute.Name.Local, attribute.Value, 0); err != nil {
			return err
		}
	}
	return nil
}
