package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"openbot/computers/proc"
)

// histogram is a histogram. Its last bucket takes all that is longer.
type histogram struct{ buckets [500_000]atomic.Int64 }

const bucket = 10 * time.Microsecond

func (d *histogram) add(delay time.Duration) {
	d.buckets[min(int(delay/bucket), len(d.buckets)-1)].Add(1)
}

// within counts those up to a limit.
func (d *histogram) within(limit time.Duration) (n int64) {
	for i := range min(int(limit/bucket), len(d.buckets)) {
		n += d.buckets[i].Load()
	}
	return n
}

func (d *histogram) count() int64 { return d.within(time.Hour) }

func (d *histogram) percentile(p int64) (ms float64) {
	i := 0
	for left := (d.count()*p + 99) / 100; left > 0; i++ {
		left -= d.buckets[i].Load()
	}
	return (time.Duration(i) * bucket).Seconds() * 1000
}

func (d *histogram) String() string {
	return fmt.Sprintf("%.2f ms, %.2f ms", d.percentile(50), d.percentile(99))
}

// number is the number that follows a label in a file, or 0.
func number(path, label string) (n float64) {
	content, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(content), label)
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// peak is the most memory that a process has had resident, in MiB.
func peak(pid int) float64 { return number(fmt.Sprintf("/proc/%d/status", pid), "VmHWM:") / 1024 }

// memory is the proportional memory of a process and its descendants, in MiB.
func memory(pid int) (total float64) {
	for _, process := range append(proc.Descendants(pid), proc.Process{ID: pid}) {
		total += number(fmt.Sprintf("/proc/%d/smaps_rollup", process.ID), "\nPss:") / 1024
	}
	return total
}

// cpu is the seconds that a process has run, with its children that have ended.
func cpu(pid int) float64 {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var user, system, childUser, childSystem float64
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 14 {
		_, _ = fmt.Sscan(strings.Join(fields[11:15], " "), &user, &system, &childUser, &childSystem)
	}
	return (user + system + childUser + childSystem) / 100
}

func cpuBelow(pid int) (seconds float64) {
	for _, process := range proc.Descendants(pid) {
		seconds += cpu(process.ID)
	}
	return seconds
}

// reading is what a deployment has used so far.
type reading struct {
	at                                time.Time
	server, computers, postgres, load float64
	rows, bytes                       float64
}

func (d *deployment) read(ctx context.Context) (r reading, err error) {
	var count string
	err = d.store.Pool.QueryRow(ctx, `SELECT sum(pg_total_relation_size(relid))::float8,
		'SELECT ' || string_agg('(SELECT count(*) FROM ' || relid::regclass || ')', ' + ')
		FROM pg_stat_user_tables`).Scan(&r.bytes, &count)
	if err == nil {
		err = d.store.Pool.QueryRow(ctx, count+"::float8").Scan(&r.rows)
	}
	r.at = time.Now()
	r.server = cpu(d.pid)
	r.computers = cpuBelow(d.pid)
	r.postgres = cpu(d.postgres) + cpuBelow(d.postgres)
	r.load = cpu(os.Getpid())
	return r, err
}

func (r reading) since(before reading) (seconds float64, used reading) {
	return r.at.Sub(before.at).Seconds(), reading{
		server:    r.server - before.server,
		computers: r.computers - before.computers,
		postgres:  r.postgres - before.postgres,
		load:      r.load - before.load, rows: r.rows - before.rows, bytes: r.bytes - before.bytes,
	}
}

func pause(ctx context.Context, span time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(span):
	}
	return context.Cause(ctx)
}
