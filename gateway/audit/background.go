package audit

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"openbot/gateway/base/wait"
	"openbot/gateway/base/web"
)

const sealEvery = 200 * time.Millisecond

// Run seals rows and removes expired content until ctx ends. Every replica runs it.
func (l *Log) Run(ctx context.Context) error {
	var jobs sync.WaitGroup
	jobs.Go(func() { repeat(ctx, "seal the audit log", sealEvery, l.Seal) })
	jobs.Go(func() { repeat(ctx, "remove expired audit content", time.Hour, l.sweep) })
	jobs.Wait()
	return nil
}

// repeat runs step now and at each interval. It tries a failure again within a minute, and logs it once.
func repeat(ctx context.Context, job string, interval time.Duration, step func(context.Context) error) {
	failing := false
	for {
		pause := interval
		err := step(ctx)
		if err != nil && ctx.Err() == nil {
			pause = min(interval, time.Minute)
			if !failing {
				slog.Error("cannot "+job, "error", err)
			}
		}
		failing = err != nil
		if wait.For(ctx, pause) != nil {
			return
		}
	}
}

// PostCheckpoints sends the latest checkpoint to an address now and at each interval, until ctx ends.
func (l *Log) PostCheckpoints(ctx context.Context, client *http.Client, address string, interval time.Duration) {
	repeat(ctx, "post the audit checkpoint", interval, func(ctx context.Context) error {
		return l.post(ctx, client, address)
	})
}

func (l *Log) post(ctx context.Context, client *http.Client, address string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_, latest, err := l.signedTree(ctx, l.store.Queries)
	if err != nil || latest.Checkpoint == "" {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(latest.Checkpoint))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "text/plain; charset=utf-8")
	response, err := client.Do(request)
	if err != nil {
		return web.Cause(err) // The URL may hold a token, and this error is logged.
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	return nil
}
