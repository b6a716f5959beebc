package practice

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
)

// maxUpload leaves room for the form around the largest file that a coworker can send.
const maxUpload = 201 << 20

// Upload describes a file that was received. Its contents are not kept.
type Upload struct {
	Name   string
	Bytes  int64
	SHA256 string
}

type uploadForm struct {
	Received []Upload
	Problem  string
}

func (s *Site) receive(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxUpload)
	received, err := measure(r)
	if err != nil || len(received) == 0 || !s.keepUploads(received) {
		render(w, r, http.StatusUnprocessableEntity, "upload", "Send a document", uploadForm{
			Problem: "Choose one or more files, of 200 MB at most in all.",
		})
		return
	}
	render(w, r, http.StatusOK, "upload", "Document received", uploadForm{Received: received})
}

func (s *Site) keepUploads(received []Upload) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.uploads)+len(received) > maxKept {
		return false
	}
	s.uploads = append(s.uploads, received...)
	return true
}

func measure(r *http.Request) (received []Upload, _ error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return received, nil
		} else if err != nil {
			return nil, err
		}
		sum := sha256.New()
		size, err := io.Copy(sum, part)
		if err != nil {
			return nil, err
		}
		if part.FileName() != "" {
			received = append(received, Upload{part.FileName(), size, hex.EncodeToString(sum.Sum(nil))})
		}
	}
}
