package requests_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/policy/requests"
)

const form = "application/x-www-form-urlencoded"

// read takes a request's first line, such as "POST /orders", and its headers as names and values.
func read(t require.TestingT, line, body string, headers ...string) *requests.Request {
	method, path, _ := strings.Cut(line, " ")
	raw := requests.Raw{Method: method, URL: "https://Shop.test" + path, Header: http.Header{}}
	raw.Body = strings.NewReader(body)
	for i := 0; i < len(headers); i += 2 {
		raw.Header.Set(headers[i], headers[i+1])
	}
	r, err := requests.Read(raw)
	require.NoError(t, err)
	return r
}

func shown(r *requests.Request) string {
	var lines []string
	for _, field := range r.Shown(func(text string) string { return text }) {
		lines = append(lines, field.Name+": "+field.Value)
	}
	return strings.Join(lines, "\n")
}

func TestOperationAndWhetherItWrites(t *testing.T) {
	for _, c := range []struct {
		line, body, operation string
		writes                bool
	}{
		{"post /orders", `{"item": 1}`, "", true},
		{"DELETE /search", ``, "", true},
		{"POST /api/search.json", `{"query": "how to delete a mutation"}`, "", false},
		{"POST /saved-search", `{"q": "x"}`, "", true},
		{"POST /query", `{"sql": "DELETE FROM orders"}`, "", true},
		{"POST /g/collect?v=2", ``, "", false},
		{"POST /graphql", `{"query": "query Inbox { mails { id } }"}`, "Inbox", false},
		{"POST /graphql", `{"query": "{ deletedItems { id } }"}`, "deletedItems", false},
		{"POST /graphql", `{"query": "# query\nmutation { a: deleteIssue(id: 1) { id } }"}`, "deleteIssue", true},
		{"POST /query", `{"query": "mutation GetRid { ...F } fragment F on M { drop ...F }"}`, "GetRid", true},
		{"POST /graphql", `{"query": "query A { a } mutation B { b }", "operationName": "A"}`, "A", false},
		{"POST /graphql", `{"query": "query A { a } mutation B { b }", "operationName": "B"}`, "B", true},
		{"POST /graphql", `{"query": "{ a }", "query": "mutation { b }"}`, "a,b", true},
		{"POST /graphql", `[{"query": "query A { a }"}, {"query": "mutation B { b }"}]`, "A,B", true},
		{"POST /graphql", `[{"query": "query A { a }"}, {"operationName": "Pay"}]`, "A,Pay", true},
		{"POST /graphql", `{"operationName": "InboxQuery", "extensions": {"persistedQuery": {}}}`, "InboxQuery", false},
		{"POST /reports", `{"report": {"query": "{ a }"}}`, "", true},
		{"POST /rpc", `{"jsonrpc": "2.0", "method": "orders.list"}`, "orders.list", false},
		{"POST /rpc", `{"jsonrpc": "2.0", "method": "list.delete"}`, "list.delete", true},
		{"POST /rpc", `{"jsonrpc": "2.0", "method": "getOrCreate"}`, "getOrCreate", true},
		{"POST /pay", `{"method": "list"}`, "", true},
		{"POST /shop.v1.Orders/Cancel", ``, "Cancel", true},
		{"POST /api/trpc/post.delete?batch=1", `{}`, "post.delete", true},
		{"POST /xmlrpc", `<methodCall><methodName>wp.deletePost</methodName></methodCall>`, "wp.deletePost", true},
		{"POST /soap", `<s:Envelope xmlns:s="x"><s:Body><GetRate/></s:Body></s:Envelope>`, "GetRate", false},
		{"POST /search", `_method=delete&id=4`, "DELETE", true},
		{"GET /orders/4?_method=DELETE", ``, "DELETE", true},
		{"GET /orders/4", ``, "", false},
	} {
		facts := read(t, c.line, c.body).Facts
		assert.Equal(t, c.operation, facts.Operation, "%s %s", c.line, c.body)
		assert.Equal(t, c.writes, facts.Writes, "%s %s", c.line, c.body)
	}
	facts := read(t, "post /%61dmin/x?a=1#top", "", "X-HTTP-Method-Override", "patch").Facts
	assert.Equal(t, "POST https://shop.test/admin/x?a=1 /admin/x PATCH",
		strings.Join([]string{facts.Method, facts.URL, facts.Path, facts.Operation}, " "))
}

func TestABeaconWritesOnlyIfItNamesAConsequence(t *testing.T) {
	for path, writes := range map[string]bool{"/seen": false, "/files/4/delete": true} {
		r, err := requests.Read(requests.Raw{Method: "POST", URL: "https://shop.test" + path, Beacon: true})
		require.NoError(t, err)
		assert.Equal(t, writes, r.Facts.Writes, path)
	}
}

func TestShownValues(t *testing.T) {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, _ = writer.Write([]byte(`{"to": "Zoë"}`))
	require.NoError(t, writer.Close())
	parts := "--b\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\nHello\r\n" +
		"--b\r\nContent-Disposition: form-data; name=\"doc\"; filename=\"a.txt\"\r\n\r\nabc\r\n--b--\r\n"
	for _, c := range [][3]string{
		{"", `{"sum": 12.50, "lines": [{"id": 9007199254740993}]}`, "sum: 12.50\nlines[0].id: 9007199254740993"},
		{form, `to=a%40b.test&_csrf=1&user[password]=x&data={"a":1}`, "to: a@b.test\nuser[password]: •••\ndata.a: 1"},
		{"multipart/form-data; boundary=b", parts, "note: Hello\ndoc: the file a.txt (3 bytes)"},
		{"text/plain", "Dear all", "Content: Dear all"},
		{"", "\xff\x00", "Content: 2 bytes that are not text"},
		{"", zipped.String(), "to: Zoë"},
		{"application/json", `{"a": 1, "b": `, "a: 1\nNot shown: Part of what it sends could not be read."},
	} {
		assert.Equal(t, c[2], shown(read(t, "POST /x", c[1], "Content-Type", c[0])))
	}
}

func TestIdentityIgnoresOnlyTokens(t *testing.T) {
	long := strings.Repeat("x", 5000)
	identity := func(line, body string) string { return read(t, line, body).Identity() }
	assert.Equal(t, identity("POST /pay?_=1", "sum=5&csrf=a"), identity("POST /pay?_=2", "sum=5&csrf=b"))
	assert.NotEqual(t, identity("POST /pay", "sum=5"), identity("POST /pay", "sum=6"))
	assert.NotEqual(t, identity("POST /pay?to=1", ""), identity("POST /pay?to=2", ""))
	assert.NotEqual(t, identity("POST /pay", "a="+long+"1"), identity("POST /pay", "a="+long+"2"))
	assert.NotEqual(t, identity("POST /pay", "\xff1"), identity("POST /pay", "\xff2"))
}

func TestEveryValueIsAmongTheTexts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "v" + rapid.String().Draw(t, "value")
		var nested any = value
		for range rapid.IntRange(1, 10).Draw(t, "depth") {
			nested = map[string]any{rapid.String().Draw(t, "name"): []any{nested}}
		}
		encoded, err := json.Marshal(nested)
		require.NoError(t, err)
		assert.Contains(t, strings.Join(read(t, "POST /", string(encoded)).Texts(), ""), value)
		inForm := url.Values{"data": {string(encoded)}}.Encode()
		assert.Contains(t, strings.Join(read(t, "POST /", inForm, "Content-Type", form).Texts(), ""), value)
	})
}

func TestAnyBodyIsReadAndShownAsText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"{", "}", "[", "]", `"query"`, ":", ",", `"mutation{a}"`, "<a>", "</a>", "&", "=", "%", "--b", "\r\n", "\x1f\x8b", "1",
	})
	types := rapid.SampledFrom([]string{"", form, "application/json", "multipart/form-data; boundary=b", "text/xml"})
	rapid.Check(t, func(t *rapid.T) {
		body := strings.Join(rapid.SliceOf(pieces).Draw(t, "body"), "")
		r := read(t, "PUT /"+rapid.String().Draw(t, "path"), body, "Content-Type", types.Draw(t, "type"))
		assert.True(t, r.Facts.Writes)
		assert.True(t, utf8.ValidString(shown(r)))
	})
}
