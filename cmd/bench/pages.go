package main

import (
	"embed"
	"html/template"
	"net/http"
	"strconv"
)

//go:embed pages
var pageFiles embed.FS

// pages serves pages/NAME.html at /NAME. Its n parameter says how many controls a page has.
func pages() http.Handler {
	count := func(r *http.Request, perRow int) (rows []int) {
		n, _ := strconv.Atoi(r.FormValue("n"))
		for row := range n / perRow {
			rows = append(rows, row+1)
		}
		return rows
	}
	functions := template.FuncMap{"count": count}
	templates := template.Must(template.New("").Funcs(functions).ParseFS(pageFiles, "pages/*.html"))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if err := templates.ExecuteTemplate(w, r.URL.Path[1:]+".html", r); err != nil {
			http.NotFound(w, r)
		}
	})
}
