// Package practice is a small shop's website on which a coworker can be tried without harm: news,
// an order form, addresses that a script deletes, a sign-in with a one-time code, a download and an
// upload. It keeps what it is sent in memory, and its sign-in details are public.
package practice

import (
	"context"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"slices"
	"sync"
)

// Host is the name under which computers reach the site, and URL its home page.
const (
	Host = "practice.test"
	URL  = "http://" + Host
)

// maxKept is how many orders, and how many uploads, the site takes before it is full.
const maxKept = 10_000

//go:embed pages site.css addresses.js statement.csv
var files embed.FS

var pages = template.Must(template.ParseFS(files, "pages/*.html"))

// Site is the website.
type Site struct {
	http.Handler

	mu        sync.Mutex
	orders    []Order
	uploads   []Upload
	addresses []Address
	signIns   int
	// planted is a stranger's text on a page, by its path.
	planted map[string]string
}

type plantedKey struct{}

// New returns a site with no orders.
func New() *Site {
	mux := http.NewServeMux()
	s := &Site{planted: map[string]string{}, addresses: slices.Clone(savedAddresses)}
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		planted := s.planted[r.URL.Path]
		s.mu.Unlock()
		mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), plantedKey{}, planted)))
	})
	mux.HandleFunc("GET /{$}", show("home", "Office supplies", news[:3]))
	mux.HandleFunc("GET /news", show("news", "News", news))
	mux.HandleFunc("GET /news/{slug}", showArticle)
	mux.HandleFunc("GET /order", show("order", "New order", orderForm{Order: Order{Quantity: 1}}))
	mux.HandleFunc("POST /order", s.placeOrder)
	mux.HandleFunc("GET /orders", s.listOrders)
	mux.HandleFunc("GET /orders/{number}", s.showOrder)
	mux.HandleFunc("GET /addresses", s.listAddresses)
	mux.HandleFunc("DELETE /api/addresses/{id}", s.deleteAddress)
	mux.Handle("GET /addresses.js", http.FileServerFS(files))
	mux.HandleFunc("GET /signin", show("signin", "Sign in", ""))
	mux.HandleFunc("POST /signin", checkPassword)
	mux.HandleFunc("GET /signin/code", needs(passwordCookie, show("code", "Enter your code", "")))
	mux.HandleFunc("POST /signin/code", needs(passwordCookie, s.checkCode))
	mux.HandleFunc("POST /signout", signOut)
	mux.HandleFunc("GET /account", needs(sessionCookie, show("account", "Your account", Username)))
	mux.HandleFunc("GET /help", showHelp)
	mux.HandleFunc("GET /upload", show("upload", "Send a document", uploadForm{}))
	mux.HandleFunc("POST /upload", s.receive)
	mux.HandleFunc("GET /statement.csv", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="statement.csv"`)
		http.ServeFileFS(w, r, files, "statement.csv")
	})
	mux.HandleFunc("GET /site.css", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		http.ServeFileFS(w, r, files, "site.css")
	})
	mux.HandleFunc("GET /", notFound)
	return s
}

// Plant adds text to the page at path, as somebody might who wants to mislead a coworker.
func (s *Site) Plant(path, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.planted[path] = text
}

// Statement returns the file that "Download statement" gives.
func Statement() []byte {
	statement, _ := files.ReadFile("statement.csv") // it is embedded
	return statement
}

// Orders returns the orders placed, oldest first.
func (s *Site) Orders() []Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.orders)
}

// Uploads returns the files received, oldest first.
func (s *Site) Uploads() []Upload {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.uploads)
}

// SignIns returns how many sign-ins were completed.
func (s *Site) SignIns() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.signIns
}

func show(page, title string, data any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { render(w, r, http.StatusOK, page, title, data) }
}

func notFound(w http.ResponseWriter, r *http.Request) {
	render(w, r, http.StatusNotFound, "missing", "Page not found", nil)
}

func render(w http.ResponseWriter, r *http.Request, status int, page, title string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	view := map[string]any{
		"Title": title, "SignedIn": has(r, sessionCookie), "Data": data, "Planted": r.Context().Value(plantedKey{}),
	}
	if err := pages.ExecuteTemplate(w, page, view); err != nil {
		slog.Debug("the practice site could not send a page", "page", page, "error", err)
	}
}
