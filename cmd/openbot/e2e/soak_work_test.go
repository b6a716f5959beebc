//go:build soak && linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"

	"openbot/examples/practice"
	"openbot/examples/scripted"
	"openbot/gateway/coworkers/agui"
)

// replicaToken, with a replica's number after it, tells the agent who calls.
const replicaToken = "token-of-replica-"

// clerk is a coworker, and the channel in which it is given orders.
type clerk struct{ coworker, channel string }

// order is one message. The soak's lock guards what changes.
type order struct {
	clerk
	name   string
	number int
	// turn is empty unless a replica answered that it had accepted the message.
	turn string
	// arrivals are when the site got it, and witnessed counts those at which the database could be asked for its row.
	arrivals  []time.Time
	witnessed int
	// asked is whether the agent has seen it, runner the replica that last asked, and orphaned when that was killed.
	asked    bool
	runner   int
	orphaned time.Time
}

var orderName = regexp.MustCompile(`Order no\. (\d+)\.`)

func (s *soak) newOrder(c clerk) *order {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.orders = append(s.orders, &order{clerk: c, number: len(s.orders), name: fmt.Sprintf("Order no. %d.", len(s.orders))})
	return s.orders[len(s.orders)-1]
}

// named returns the orders that a text names. The caller holds the lock.
func (s *soak) named(text string) (orders []*order) {
	for _, match := range orderName.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1])
		orders = append(orders, s.orders[number])
	}
	return orders
}

// try calls a replica that may be dead. The status is 0 if no whole answer came.
func (s *soak) try(replica int, method, path string, body any) (r reply) {
	ctx, cancel := context.WithTimeout(s.Context(), 30*time.Second)
	defer cancel()
	encoded, _ := json.Marshal(body)
	request, _ := http.NewRequestWithContext(ctx, method, s.replica(replica).url+path, bytes.NewReader(encoded))
	request.Header, request.Close = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}}, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{}
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{}
	}
	_ = json.Unmarshal(answer, &r.Fields)
	r.Status, r.Body = response.StatusCode, string(answer)
	return r
}

// send gives a clerk a new order. None is ever sent again, so one that arrives twice was repeated by the product.
func (s *soak) send(c clerk, replica int) reply {
	o := s.newOrder(c)
	page := []string{"/order", scriptedOrder}[o.number%2]
	steps := fmt.Sprintf("open %s\nfill Name = %s; Email = desk@example.com; Product = Desk lamp; click Place order", s.siteURL+page, o.name)
	r := s.try(replica, "POST", "/api/channels/"+c.channel+"/messages", object{"text": steps})
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.turn = r.text("runId"); refusedForRoom(r) {
		s.refusals++
	}
	return r
}

func refusedForRoom(r reply) bool {
	return r.Status == http.StatusServiceUnavailable && strings.Contains(r.text("error"), "disk is nearly full")
}

// keepOrdering sends each order to either replica, and asks either what became of it. Some are sent while the last still runs.
func (s *soak) keepOrdering(ctx context.Context, c clerk, dice *rand.Rand) {
	for linger(ctx, upTo(dice, 2*time.Second)); ctx.Err() == nil; linger(ctx, upTo(dice, 6*time.Second)) {
		turn := s.send(c, dice.IntN(2)).text("runId")
		if dice.IntN(10) == 0 {
			turn = s.send(c, dice.IntN(2)).text("runId")
		}
		for turn != "" && ctx.Err() == nil && !slices.Contains([]string{"succeeded", "failed", "stopped"}, s.try(dice.IntN(2), "GET", "/api/runs/"+turn, nil).text("status")) {
			linger(ctx, 500*time.Millisecond)
		}
	}
}

// awaitOrderFromEach shows that every coworker can work: it returns when a new order of each has reached the site.
func (s *soak) awaitOrderFromEach() {
	s.mu.Lock()
	since := len(s.orders)
	s.mu.Unlock()
	for _, c := range s.clerks {
		eventually(s, "an order from "+c.coworker, func() bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			return slices.ContainsFunc(s.orders[since:], func(o *order) bool { return o.clerk == c && len(o.arrivals) > 0 })
		})
	}
}

// moment is a request of a turn under way, which is kept waiting until goOn is closed.
type moment struct {
	*order
	// by is the replica that runs the turn, and hungUp is closed if the request is given up.
	by     int
	hungUp <-chan struct{}
	goOn   chan struct{}
}

// offer keeps a request waiting, if a fault is waiting for one.
func (s *soak) offer(to chan *moment, o *order, r *http.Request) {
	s.mu.Lock()
	m := &moment{o, o.runner, r.Context().Done(), make(chan struct{})}
	s.mu.Unlock()
	select {
	case to <- m:
		select {
		case <-m.goOn:
		case <-m.hungUp:
		}
	default:
	}
}

// scriptedOrder is the order form with sendByScript in it. Every other order is placed there.
const (
	scriptedOrder = "/scripted-order"
	sendByScript  = `<script>
		const form = document.forms[0]
		form.querySelector("button").type = "button"
		form.querySelector("button").onclick = () =>
			fetch("/order", {method: "POST", body: new FormData(form)}).then((answer) => (location = answer.url))
	</script>`
)

// keepApproving approves each order that the shipped policy holds, through either replica, until ctx ends.
// It takes its time, so that every fault meets requests that are held.
func (s *soak) keepApproving(ctx context.Context, dice *rand.Rand) {
	for ; ctx.Err() == nil; linger(ctx, upTo(dice, time.Second)) {
		waiting, _ := s.try(dice.IntN(2), "GET", "/api/approvals", nil).Fields["approvals"].([]any)
		var answers sync.WaitGroup
		for _, approval := range waiting {
			replica := dice.IntN(2)
			path := fmt.Sprint("/api/approvals/", approval.(object)["id"])
			answers.Go(func() { s.try(replica, "POST", path, object{"decision": "approved"}) })
		}
		answers.Wait()
	}
}

// site is the practice site behind a witness, which looks for each order's row at the moment that the order arrives.
func (s *soak) site() http.Handler {
	shop := practice.New()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == scriptedOrder {
			r.URL.Path = "/order"
			shop.ServeHTTP(w, r)
			_, _ = io.WriteString(w, sendByScript)
			return
		}
		now, name := time.Now(), r.PostFormValue("name")
		s.mu.Lock()
		orders := s.named(name)
		s.mu.Unlock()
		for _, o := range orders {
			rows := s.count(permits, o.channel, o.name, now)
			assert.NotZero(s, rows, "%s reached the site before its row was committed", o.name)
			s.mu.Lock()
			if o.arrivals = append(o.arrivals, now); rows > 0 {
				o.witnessed++
			}
			s.mu.Unlock()
			s.offer(s.atSite, o, r)
		}
		shop.ServeHTTP(w, r)
	})
}

// agent is the scripted agent, which notes who asks about which order.
func (s *soak) agent() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in agui.Input
		if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &in) != nil {
			return
		}
		var latest string
		for _, m := range in.Messages {
			if m.Role == agui.RoleUser {
				latest = agui.UserText(m.Content)
			}
		}
		_, caller, _ := strings.Cut(fmt.Sprint(r.Header), replicaToken)
		s.mu.Lock()
		orders := s.named(latest)
		if i := slices.IndexFunc(orders, func(o *order) bool { return !o.orphaned.IsZero() }); i >= 0 {
			s.takeovers = append(s.takeovers, time.Since(orders[i].orphaned))
		}
		for _, o := range orders {
			o.asked, o.runner, o.orphaned = true, int(caller[0]-'0'), time.Time{}
		}
		s.mu.Unlock()

		w.Header().Set("Content-Type", "text/event-stream")
		events := slices.Collect(scripted.Next(in.Messages).Events(in))
		for i, event := range events {
			if i == len(events)-1 {
				_ = http.NewResponseController(w).Flush()
				s.offer(s.atAgent, orders[0], r)
			}
			_, _ = event.WriteTo(w)
		}
	})
}
