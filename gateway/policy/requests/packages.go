package requests

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// npmAudit matches the paths to which npm sends the names of the packages that it installs.
var npmAudit = regexp.MustCompile(`/-/npm/v1/security/(advisories/bulk|audits|audits/quick)$`)

// onlyFetches reports whether a request is one of the POSTs by which git and npm read.
func (r *Request) onlyFetches(header http.Header) bool {
	if r.Facts.Method != http.MethodPost || len(r.operations) > 0 {
		return false
	}
	contentType := header.Get("Content-Type")
	switch {
	case strings.HasSuffix(r.Facts.Path, "/git-upload-pack"):
		return contentType == "application/x-git-upload-pack-request"
	case strings.HasSuffix(r.Facts.Path, "/git-receive-pack"):
		return header.Get("Content-Length") == "4" // an empty probe, which comes before a large push
	case strings.HasSuffix(r.Facts.Path, "/objects/batch"):
		return strings.HasPrefix(contentType, "application/vnd.git-lfs") &&
			slices.Contains(r.Fields, Field{Name: "operation", Value: "download"})
	}
	return npmAudit.MatchString(r.Facts.Path)
}

// packageOperation names the upload of a package by npm or twine, whose address says nothing of it.
func (r *Request) packageOperation(header http.Header) string {
	byNPM := r.Facts.Method == http.MethodPut && header.Get("Npm-Command") == "publish"
	if byNPM || slices.Contains(r.Fields, Field{Name: ":action", Value: "file_upload"}) {
		return "publish"
	}
	return ""
}
