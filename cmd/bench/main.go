// Command bench times OpenBot's browser tools through its JSON API, with policy,
// confinement and durable audit on, beside Playwright MCP on the same browser
// binary and pages, and beside that browser alone. They take turns, and each result is checked.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"openbot/computers/browser"
	"openbot/gateway/coworkers/builtin"
)

func main() {
	rounds := flag.Int("rounds", 15, "timed rounds of each task")
	only := flag.String("only", "", "run only the tasks whose name contains this")
	peerFlags := flag.String("peer", "", "further flags for Playwright MCP")
	folder := flag.String("folder", "", "time pages of this folder instead: an argument FILE=TEXT opens one "+
		"that has the text near its end, and FILE=@NAME types in its text box")
	flag.Parse()
	log.SetFlags(0)
	site, chosen := pages(), tasks
	if *folder != "" {
		site = pagesIn(*folder)
		chosen = tasksIn(flag.Args())
	}
	chosen = slices.DeleteFunc(chosen, func(t task) bool { return !strings.Contains(t.name, *only) })
	withFootprint := *folder == "" && strings.Contains("footprint", *only)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, site, chosen, *rounds, withFootprint, strings.Fields(*peerFlags))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// run times the tasks. The footprint is memory and the live screen.
func run(
	ctx context.Context, pages http.Handler, tasks []task, rounds int, withFootprint bool, peerFlags []string,
) error {
	executable, err := browser.Find(os.Getenv("COMPUTER_BROWSER"), false)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "openbot-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	site := httptest.NewServer(pages)
	defer site.Close()
	ours, err := startOpenBot(dir, executable)
	if err != nil {
		return err
	}
	defer ours.close()
	idle := fmt.Sprintf("%.0f MiB, of which %.0f is not the mapped binary", memoryShare(ours.server.Process.Pid, "Pss"),
		memoryShare(ours.server.Process.Pid, "Pss_Anon"))
	peer, err := newPlaywright(dir, executable, peerFlags)
	if err != nil {
		return err
	}
	defer peer.close()
	floor := newBare(dir, executable, site.Listener.Addr().String())
	defer floor.close()

	fmt.Printf("Medians of %d rounds on %s\n\n", rounds, executable)
	fmt.Print("| Task | OpenBot | Playwright MCP | Ratio | Target | Chromium alone | Its ratio |\n",
		"|---|--:|--:|--:|--:|--:|--:|\n")
	for _, task := range tasks {
		if err := compare(ctx, task, site.URL, rounds, ours, peer, floor); err != nil {
			return fmt.Errorf("%s: %w", task.name, err)
		}
	}
	if withFootprint {
		return footprint(ctx, ours, site.URL, idle)
	}
	return nil
}

func compare(ctx context.Context, task task, site string, rounds int, subjects ...subject) error {
	const warmUp = 2
	if task.alone {
		subjects = subjects[:1]
	}
	rounds = min(rounds, cmp.Or(task.mostRounds, rounds))
	times := make([][]time.Duration, len(subjects))
	answers := make([]string, len(subjects))
	for round := range warmUp + rounds {
		for i, subject := range subjects {
			timed, err := task.prepare(ctx, subject, site, round)
			if err != nil {
				return err
			}
			// What the last call left to do in the background is not this one's cost.
			time.Sleep(50 * time.Millisecond)
			began := time.Now()
			answer, err := timed()
			took := time.Since(began)
			if err != nil {
				return err
			}
			if err := task.check(ctx, subject, answer, round); err != nil {
				return fmt.Errorf("%T: %w", subject, err)
			}
			answers[i] = answer
			if round >= warmUp {
				times[i] = append(times[i], took)
			}
		}
	}
	if task.alone {
		fmt.Printf("| %s | %.1f ms | not run | | | | |\n", task.name, median(times[0]))
		return nil
	}
	a := median(times[0])
	b := median(times[1])
	floor := median(times[2])
	fmt.Printf("| %s | %.1f ms | %.1f ms | %.1fx | %s | %.1f ms | %.1fx |\n",
		task.name, a, b, b/a, task.target, floor, b/floor)
	if task.bytesTarget != "" {
		printBytes("bytes to "+task.name, answers[0], answers[1], task.bytesTarget)
		// The peer's answer is plain text, and ours is JSON until a built-in coworker's model is sent it.
		// An answer in several parts is left as it is.
		if plain := builtin.PlainResult(answers[0]); plain != answers[0] {
			printBytes("the same, without JSON's escapes", plain, answers[1], task.bytesTarget)
		}
	}
	return nil
}

func printBytes(name, ours, peer, target string) {
	ratio := float64(len(peer)) / float64(len(ours))
	fmt.Printf("| %s | %d | %d | %.1fx | %s | | |\n", name, len(ours), len(peer), ratio, target)
}

func median(times []time.Duration) (ms float64) {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
