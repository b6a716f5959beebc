package shellproxy

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"openbot/computers/mask"
)

// Separators end a word of an answer. No API key may have one, so that a stream can be passed on up to its last.
const Separators = " \t\r\n\"<>{}[],"

// scrubber takes API keys out of a site's answers. With no keys it changes nothing.
type scrubber struct {
	keys    []string
	matcher mask.Matcher
	// margin is the length of the longest key under several encodings.
	margin int
}

func newScrubber(keys []Key) scrubber {
	var s scrubber
	for _, key := range keys {
		s.keys = append(s.keys, key.Value)
		s.margin = max(s.margin, 12*len(key.Value))
	}
	if len(keys) > 0 {
		s.matcher = mask.Matcher{mask.NewSet(s.keys...)}
	}
	return s
}

func (s scrubber) text(text string) string { return s.matcher.Hide(text, mask.Stored) }

// prepare asks for an answer that can be searched: whole, and in an encoding that is known.
func (s scrubber) prepare(request http.Header) {
	if s.matcher == nil {
		return
	}
	request.Del("Range")
	request.Del("If-Range")
	encoding := "identity"
	if strings.Contains(request.Get("Accept-Encoding"), "gzip") {
		encoding = "gzip"
	}
	request.Set("Accept-Encoding", encoding)
}

func (s scrubber) header(header http.Header) {
	if s.matcher == nil {
		return
	}
	for name, values := range header {
		for i := range values {
			values[i] = s.text(values[i])
		}
		inName := func(key string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(key)) }
		if slices.ContainsFunc(s.keys, inName) {
			delete(header, name)
		}
	}
}

// response gives an answer a body that is decoded and scrubbed as it is read.
func (s scrubber) response(r *http.Response) (err error) {
	if r.StatusCode < http.StatusContinue {
		return fmt.Errorf("the site answered with the status %d, which HTTP does not have", r.StatusCode)
	}
	if s.matcher == nil || r.Body == http.NoBody || r.StatusCode == http.StatusSwitchingProtocols {
		return nil
	}
	var plain io.Reader = r.Body
	switch encoding := strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ",")); encoding {
	case "", "identity":
	case "gzip", "x-gzip":
		plain, err = gzip.NewReader(r.Body)
	case "deflate":
		plain, err = zlib.NewReader(r.Body)
	default:
		err = fmt.Errorf("its answer is encoded as %q, which cannot be searched for the API key", encoding)
	}
	if err != nil {
		return err
	}
	r.Header.Del("Content-Encoding")
	r.Header.Del("Content-Length")
	r.ContentLength = -1
	r.Body = struct {
		io.Reader
		io.Closer
	}{s.reader(plain), r.Body}
	return nil
}

// reader passes a stream on word by word. What it holds back never depends on the key, which would give that away.
func (s scrubber) reader(source io.Reader) io.Reader {
	return &filter{
		source: source, margin: s.margin,
		ready: func(pending []byte) int {
			return max(bytes.LastIndexAny(pending, Separators)+1, len(pending)-s.margin)
		},
		pass: func(before, part, after string) (string, error) {
			return s.matcher.HidePart(before, part, after, mask.Stored), nil
		},
	}
}

// writer scrubs the headers of an answer, and of interim answers.
func (s scrubber) writer(w http.ResponseWriter) http.ResponseWriter { return scrubbingWriter{w, s} }

type scrubbingWriter struct {
	http.ResponseWriter
	scrubber scrubber
}

func (w scrubbingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w scrubbingWriter) WriteHeader(status int) {
	w.scrubber.header(w.Header())
	w.ResponseWriter.WriteHeader(status)
}

var errSecretInBody = errors.New("the body holds a stored secret")

// newBodyGuard returns a large body, which fails short of the first secret in it. head has been judged.
func newBodyGuard(head *bytes.Buffer, rest io.Reader, secrets mask.Matcher) io.Reader {
	judged := io.LimitReader(head, int64(head.Len()-mask.Margin))
	return io.MultiReader(judged, &filter{
		source: io.MultiReader(head, rest),
		ready: func(pending []byte) int {
			if len(pending) < 16*mask.Margin {
				return 0
			}
			return len(pending) - mask.Margin
		},
		pass: func(_, part, after string) (string, error) {
			if secrets.Holds(part + after) {
				return "", errSecretInBody
			}
			return part, nil
		},
	})
}

// filter changes a stream part by part, and sees each part with what lies round it.
type filter struct {
	source io.Reader
	// margin is how much of what has passed is kept, as the next part's before.
	margin int
	// ready says how many of the pending bytes can pass before more have come.
	ready func(pending []byte) int
	pass  func(before, part, after string) (string, error)

	before  string
	pending []byte
	passed  strings.Reader
	err     error
}

func (f *filter) Read(into []byte) (int, error) {
	for f.passed.Len() == 0 {
		if f.err != nil {
			return 0, f.err
		}
		f.advance()
	}
	return f.passed.Read(into)
}

func (f *filter) advance() {
	f.pending = slices.Grow(f.pending, 32<<10)
	n, err := f.source.Read(f.pending[len(f.pending):cap(f.pending)])
	f.pending = f.pending[:len(f.pending)+n]
	f.err = err
	cut := f.ready(f.pending)
	if errors.Is(err, io.EOF) {
		cut = len(f.pending)
	}
	if cut == 0 {
		return
	}
	part := string(f.pending[:cut])
	passed, err := f.pass(f.before, part, string(f.pending[cut:]))
	if err != nil {
		f.err = err
	}
	f.passed.Reset(passed)
	f.before += part[max(0, len(part)-f.margin):]
	f.before = f.before[max(0, len(f.before)-f.margin):]
	f.pending = append(f.pending[:0], f.pending[cut:]...)
}
