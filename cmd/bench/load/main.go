// Command load puts bin/openbot under load through its public routes, on loopback, with the shipped
// policy and durable audit: many turns streaming to many viewers, many open browsers, and one token's
// way to one viewer. It starts its own PostgreSQL, reads Linux's /proc, and fails if a target is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"time"
)

// sizes are the flags.
type sizes struct {
	turns, viewers, rate, reply, browsers, long int
	span                                        time.Duration
}

func main() {
	var size sizes
	flag.IntVar(&size.turns, "turns", 520, "channels in which one turn follows another")
	flag.IntVar(&size.viewers, "viewers", 2080, "people who watch, spread over those channels")
	flag.IntVar(&size.rate, "rate", 30, "tokens a second in each turn")
	flag.IntVar(&size.reply, "reply", 600, "tokens in a reply")
	flag.DurationVar(&size.span, "for", time.Minute, "how long the streams are timed")
	flag.IntVar(&size.browsers, "browsers", 50, "browsers to open")
	flag.IntVar(&size.long, "long", 4000, "tokens in the reply whose single tokens are timed")
	only := flag.String("only", "streams,browsers,token", "the parts to run")
	binary := flag.String("binary", "bin/openbot", "the server")
	flag.Parse()
	log.SetFlags(0)
	if min(size.turns, size.rate, size.reply, size.browsers, size.long) < 1 || size.viewers < size.turns ||
		size.span <= 0 {
		log.Fatal("each size must be positive, and each turn needs a viewer")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	ctx, cancel := context.WithTimeout(ctx, size.span+10*time.Minute)
	err := run(ctx, *binary, strings.Split(*only, ","), size)
	cancel()
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

var parts = map[string]func(context.Context, *deployment, sizes) error{
	"streams": streams, "browsers": browsers, "token": token,
}

// run gives each part a deployment of its own.
func run(ctx context.Context, binary string, names []string, size sizes) (failures error) {
	for _, name := range names {
		if parts[name] == nil {
			return fmt.Errorf("there is no part %q", name)
		}
		d, err := deploy(ctx, binary, size.browsers)
		if err == nil {
			err = parts[name](ctx, d, size)
		}
		d.close()
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return failures
}

func table(format string, args ...any) { fmt.Printf("\n| "+format+" | |\n|---|--:|\n", args...) }

func row(name, format string, args ...any) { fmt.Printf("| "+name+" | "+format+" |\n", args...) }
