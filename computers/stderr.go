package computers

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// crash matches the line with which Go begins the report of a crash; a stack follows it.
var crash = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)

// StderrTail takes a compartment's stderr and keeps what explains its end.
type StderrTail struct {
	mu    sync.Mutex
	tail  []byte
	crash string
}

func (w *StderrTail) Write(p []byte) (int, error) {
	const kept = 2048
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(w.tail, p...)
	if line := crash.Find(w.tail); line != nil {
		w.crash = string(line)
	}
	w.tail = w.tail[max(0, len(w.tail)-kept):]
	return len(p), nil
}

// Exit is the Cause of a compartment that exited with status.
func (w *StderrTail) Exit(status int) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	words := w.crash
	if words == "" {
		words = strings.TrimSpace(string(w.tail))
		words = words[strings.LastIndexByte(words, '\n')+1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("it exited with status %d: %.500s", status, words), ": ")
}
