package main

import (
	"context"
	"net/http"
	"strings"
)

// pagesIn serves a folder at /folder/, beside the benchmark's own pages.
func pagesIn(folder string) http.Handler {
	site := http.NewServeMux()
	site.Handle("/", pages())
	site.Handle("/folder/", http.StripPrefix("/folder", http.FileServer(http.Dir(folder))))
	return site
}

// tasksIn makes tasks on the pages that pagesIn serves. FILE=TEXT opens one, which must show the text.
// FILE=@NAME types into its text box of that name.
func tasksIn(arguments []string) (list []task) {
	for _, each := range arguments {
		file, text, _ := strings.Cut(each, "=")
		if name, ok := strings.CutPrefix(text, "@"); ok {
			list = append(list, typing(file, name))
			continue
		}
		list = append(list, task{
			name:        "open and see " + file,
			target:      "3.5x",
			bytesTarget: "3x",
			prepare:     opens("/folder/"+file+"?", subject.seeAll),
			check:       answers(text),
		})
	}
	return list
}

func typing(file, name string) task {
	const text = "Line of ordinary text"
	return task{
		name:   "type in " + file,
		target: "7x",
		prepare: func(ctx context.Context, s subject, site string, _ int) (timed, error) {
			page, err := s.seeAll(ctx, site+"/folder/"+file)
			ref := s.ref(page, "textbox", name)
			return func() (string, error) { return s.enter(ctx, ref, text) }, err
		},
		check: shows(text),
	}
}
