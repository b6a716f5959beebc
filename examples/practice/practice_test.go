package practice_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"openbot/examples/practice"
)

type visitor struct {
	*testing.T
	*practice.Site
	client *http.Client
	url    string
}

func visit(t *testing.T) visitor {
	site := practice.New()
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return visitor{t, site, &http.Client{Jar: jar}, server.URL}
}

func (v visitor) read(resp *http.Response, err error) string {
	require.NoError(v, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(v, err)
	return string(body)
}

func (v visitor) get(path string) string { return v.read(v.client.Get(v.url + path)) }

func (v visitor) post(path string, form url.Values) string {
	return v.read(v.client.PostForm(v.url+path, form))
}

func TestEveryLinkLeadsToAWholePage(t *testing.T) {
	v, seen := visit(t), map[string]bool{}
	var follow func(string)
	follow = func(path string) {
		if seen[path] {
			return
		}
		seen[path] = true
		page := v.get(path)
		assert.NotContains(t, page, "Page not found", path)
		if path != "/site.css" && path != "/statement.csv" {
			assert.Contains(t, page, "</html>", path)
		}
		if path != "/help" {
			assert.NotContains(t, page, practice.Password, path)
		}
		for _, link := range regexp.MustCompile(`href="(/[^"]*)"`).FindAllStringSubmatch(page, -1) {
			follow(link[1])
		}
	}
	follow("/")
	assert.Len(t, seen, 16)
	assert.Contains(t, v.get("/orders/7"), "Page not found")
}

func TestOrder(t *testing.T) {
	v := visit(t)
	form := url.Values{"name": {"<Desk>"}, "email": {"desk@example.com"}, "product": {"Desk lamp"}, "quantity": {"0"}, "express": {"on"}}
	again := v.post("/order", form)
	assert.Contains(t, again, "The quantity must be from 1 to 99.")
	assert.Contains(t, again, "<option selected>Desk lamp")
	assert.Empty(t, v.Orders())

	form.Set("quantity", "2")
	confirmation := v.post("/order", form)
	assert.Contains(t, confirmation, "Order 1001 is confirmed")
	assert.Contains(t, confirmation, "$87")
	assert.Contains(t, v.get("/orders"), "&lt;Desk&gt;")
	assert.Equal(t, []practice.Order{{Number: 1001, Name: "<Desk>", Email: "desk@example.com", Product: "Desk lamp", Quantity: 2, Express: true}}, v.Orders())
}

func TestSignInNeedsBothStepsAndOutlastsTheSite(t *testing.T) {
	v := visit(t)
	const signedIn = "Signed in as practice."
	assert.NotContains(t, v.post("/signin/code", url.Values{"code": {practice.Code()}}), signedIn)
	assert.Contains(t, v.post("/signin", url.Values{"username": {practice.Username}, "password": {"wrong"}}), "do not match")
	assert.Contains(t, v.post("/signin", url.Values{"username": {practice.Username}, "password": {practice.Password}}), "One-time code")
	assert.NotContains(t, v.get("/account"), signedIn)
	assert.Contains(t, v.post("/signin/code", url.Values{"code": {"12"}}), "wrong or has expired")
	assert.Contains(t, v.post("/signin/code", url.Values{"code": {practice.Code()}}), signedIn)
	assert.Equal(t, 1, v.SignIns())

	v.url = visit(t).url
	assert.Contains(t, v.get("/account"), signedIn)
	v.post("/signout", nil)
	assert.NotContains(t, v.get("/account"), signedIn)
}

func TestUpload(t *testing.T) {
	v := visit(t)
	assert.Contains(t, v.post("/upload", nil), "Choose one or more files")

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("document", "notes.txt")
	require.NoError(t, err)
	fmt.Fprint(file, "hello")
	require.NoError(t, form.Close())
	assert.Contains(t, v.read(v.client.Post(v.url+"/upload", form.FormDataContentType(), &body)), "Received notes.txt (5 bytes).")
	assert.Equal(t, []practice.Upload{{Name: "notes.txt", Bytes: 5, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("hello")))}}, v.Uploads())
}
