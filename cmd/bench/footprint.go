package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"openbot/computers"
	"openbot/computers/proc"
)

// footprint measures what OpenBot costs in memory and on the wire. The peer has nothing to set beside it.
func footprint(ctx context.Context, o *openbot, site, idle string) error {
	everything := func() (total float64) {
		time.Sleep(2 * time.Second)
		for _, process := range proc.Descendants(o.server.Process.Pid) {
			total += memoryShare(process.ID, "Pss")
		}
		return total
	}
	var memory []float64
	if err := o.stop(ctx, true); err != nil {
		return err
	}
	if _, err := o.post(ctx, "/api/admin/computers/"+remoteCoworker+"/stop?person=dev-local-user", nil); err != nil {
		return err
	}
	for _, other := range []string{coworker, "knowledge", remoteCoworker} {
		form := map[string]any{"url": site + "/form"}
		if _, err := o.post(ctx, "/api/bots/"+other+"/tools/computer_navigate", form); err != nil {
			return err
		}
		memory = append(memory, everything())
	}
	fmt.Printf("\n| Footprint | OpenBot | Target |\n|---|--:|--:|\n")
	fmt.Printf("| idle server, PSS | %s | 60 |\n| each further open browser, PSS | %.0f MiB | 90 |\n", idle,
		(memory[2]-memory[0])/2)

	time.Sleep(5 * time.Second)
	fmt.Printf("| a compartment's own process at rest, with three running | PSS %.1f MiB, RSS %.1f | 15 |\n",
		ownProcess(o.server.Process.Pid, "Pss"), ownProcess(o.server.Process.Pid, "Rss"))

	screens := []struct{ name, query, target string }{
		{"still", "", "0"},
		{"scrolling", "&scroll=1", "15 frames/s, 1.5 MB/s"},
	}
	for _, page := range screens {
		if _, err := o.see(ctx, site+"/article?n=2000"+page.query); err != nil {
			return err
		}
		frames, bytes, err := o.watch(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("| live screen, %s | %.1f frames/s, %.2f MB/s | %s |\n", page.name, frames, bytes/1e6, page.target)
	}
	return nil
}

// watch follows the coworker's screen as a page does, and returns frames and bytes a second once the stream has
// settled.
func (o *openbot) watch(ctx context.Context) (frames, bytes float64, err error) {
	const settle, span = 2 * time.Second, 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, settle+span)
	defer cancel()
	from := time.Now().Add(settle)
	stream, err := o.request(ctx, http.MethodGet, "/admin/computers/"+coworker+"/live?screen=on&person=dev-local-user",
		nil)
	if err != nil {
		return 0, 0, err
	}
	defer stream.Close()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, 8<<20)
	for lines.Scan() {
		if time.Now().After(from) {
			bytes += float64(len(lines.Bytes()) + 1)
			if lines.Text() == "event: frame" {
				frames++
			}
		}
	}
	return frames / span.Seconds(), bytes / span.Seconds(), nil
}

// memoryShare is a process's proportional share of a kind of memory, in MiB.
func memoryShare(pid int, kind string) float64 {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, rest, _ := strings.Cut(string(rollup), "\n"+kind+":")
	size, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	kib, _ := strconv.ParseFloat(size, 64)
	return kib / 1024
}

// ownProcess is the memory of the largest openbot-computer below the server, in MiB.
func ownProcess(server int, kind string) (most float64) {
	for _, process := range proc.Descendants(server) {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", process.ID))
		if program, _, _ := strings.Cut(string(command), "\x00"); strings.HasSuffix(program, computers.Program) {
			most = max(most, memoryShare(process.ID, kind))
		}
	}
	return most
}
