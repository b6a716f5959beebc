package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"openbot/db"
	"openbot/gateway/coworkers/routines"
	"openbot/gateway/policy"
	"openbot/handlers"
)

// Signed is the rule of a route whose requests carry a signature made with a routine's secret.
const Signed handlers.Access = "signed delivery"

// Routines serves a person's routines, and takes their webhooks' deliveries.
type Routines struct {
	Routines *routines.Service
	// PublicURL starts the address of each webhook.
	PublicURL string
}

func (h Routines) operations(r *registry) {
	r.tag = "Routines"
	add(r, r.SignedIn, h.list, operation{ID: "listRoutines", Route: "GET /api/routines", Summary: "List your routines"})
	add(r, r.SignedIn, h.create, operation{
		ID: "createRoutine", Route: "POST /api/routines", Status: 201, Summary: "Make a routine",
		Example: `{"agentId": "risk-analyst", "instruction": "Sum up the news.", "cron": "0 9 * * 1-5",
			"timezone": "Europe/Paris"}`,
	})
	add(r, r.SignedIn, h.get, operation{ID: "getRoutine", Route: "GET /api/routines/{id}", Summary: "Read a routine"})
	add(r, r.SignedIn, h.save, operation{
		ID: "changeRoutine", Route: "PATCH /api/routines/{id}", Summary: "Change a routine",
		Example: `{"enabled": false}`,
	})
	add(r, r.SignedIn, h.delete, operation{
		ID: "deleteRoutine", Route: "DELETE /api/routines/{id}", Summary: "Delete a routine",
	})
	add(r, r.SignedIn, h.run, operation{
		ID: "runRoutine", Route: "POST /api/routines/{id}/run", Status: 202, Summary: "Run it now",
		Statuses: map[int]string{409: "It is running."},
	})
	add(r, r.SignedIn, h.history, operation{
		ID: "listRoutineHistory", Route: "GET /api/routines/{id}/history",
		Summary: "List its runs and missed slots, newest first",
	})
	add(r, r.SignedIn, h.setWebhook, operation{
		ID: "createWebhook", Route: "POST /api/routines/{id}/webhook", Status: 201,
		Summary: "Give it a webhook, in place of any earlier one",
	})
	add(r, r.SignedIn, h.removeWebhook, operation{
		ID: "deleteWebhook", Route: "DELETE /api/routines/{id}/webhook", Summary: "Remove its webhook",
	})
	add(r, r.Guarded(Signed, h.verify).CrossSite(), h.deliver, operation{
		ID: "deliverWebhook", Route: "POST /api/hooks/{routine}", Status: 202, Summary: "Deliver a signed event",
		Description: "The body has at most 1 MiB. The same delivery again gets the same run.",
		Takes:       []string{"*/*"}, Example: `{"order": 1001}`,
		Statuses: map[int]string{
			204: "GitHub's `ping`, which starts nothing.",
			401: "A wrong signature or time, or no such webhook.",
			409: "The routine or its work is paused.",
			429: "Over 5 runs at once, or 60 in an hour.",
		},
	})
}

type routine struct {
	ID          string      `json:"id"`
	Coworker    string      `json:"agentId"`
	ChannelID   string      `json:"channelId"`
	Instruction string      `json:"instruction"`
	Cron        string      `json:"cron"`
	TimeZone    string      `json:"timezone"`
	Schedule    string      `json:"schedule" doc:"In words."`
	Next        []time.Time `json:"next"`
	Enabled     bool        `json:"enabled"`
	CatchUp     bool        `json:"catchUp"`
	OffReason   string      `json:"offReason" doc:"Why the server switched it off, if it did."`
	Version     string      `json:"version" doc:"Send it back with a change, for a 409 if that would undo a later one."`
	Failures    int32       `json:"failures" doc:"In a row."`
	Webhook     bool        `json:"webhook"`
	ByCoworker  bool        `json:"writtenByBot"`
	Seen        policy.Seen `json:"seen" doc:"What the thread that wrote it had read. Each run starts with it."`
}

func routineOf(r routines.Routine) routine {
	return routine{
		ID: r.ID, Coworker: r.CoworkerID, ChannelID: r.ChannelID, Instruction: r.Instruction, Cron: r.Cron,
		TimeZone: r.TimeZone, Schedule: r.Schedule.String(), Next: listed(r.Upcoming), Enabled: r.Enabled,
		CatchUp: r.CatchUp, Failures: r.Failures, Webhook: r.Sealed != nil, ByCoworker: r.ByCoworker, Seen: r.Seen(),
		OffReason: r.WhyOff(), Version: r.Version(),
	}
}

type routineList struct {
	Routines []routine `json:"routines" maxItems:"200"`
}

func (h Routines) list(r request, _ none) (routineList, error) {
	list, err := h.Routines.List(r, r.person.ID)
	return routineList{handlers.Map(list, routineOf)}, err
}

func (h Routines) get(r request, _ none) (routine, error) {
	found, err := h.Routines.Get(r, r.person.ID, r.param("id"))
	if err != nil {
		return routine{}, err
	}
	return routineOf(found), nil
}

type routineChange struct {
	Coworker    string  `json:"agentId,omitempty"`
	Instruction *string `json:"instruction,omitempty" maxLength:"2000"`
	Cron        *string `json:"cron,omitempty" doc:"Five fields, or words such as 'weekdays at 9am' or 'never'."`
	ChannelID   *string `json:"channelId,omitempty"`
	TimeZone    *string `json:"timezone,omitempty" doc:"Yours by default."`
	Enabled     *bool   `json:"enabled,omitempty"`
	CatchUp     *bool   `json:"catchUp,omitempty"`
	Version     string  `json:"version,omitempty" doc:"That of the routine as you read it."`
}

type newRoutine routineChange

func (newRoutine) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	return asRequest(s, "agentId", "instruction", "cron")
}

func (h Routines) create(r request, in newRoutine) (routine, error) {
	in.TimeZone = cmp.Or(in.TimeZone, &r.person.TimeZone)
	return h.save(r, routineChange(in))
}

func (h Routines) save(r request, in routineChange) (routine, error) {
	saved, err := h.Routines.Save(r, r.person.ID, routines.Edit{
		ID: r.param("id"), Coworker: in.Coworker, Channel: in.ChannelID, Instruction: in.Instruction,
		Schedule: in.Cron, Zone: in.TimeZone, Enabled: in.Enabled, CatchUp: in.CatchUp, Version: in.Version,
	})
	if err != nil {
		return routine{}, err
	}
	return routineOf(saved), nil
}

func (h Routines) delete(r request, _ none) (none, error) {
	return none{}, h.Routines.Delete(r, r.person.ID, r.param("id"))
}

func (h Routines) run(r request, _ none) (started, error) {
	run, err := h.Routines.RunNow(r, r.person.ID, r.param("id"))
	return started{run.ID}, err
}

type routineHistory struct {
	Entries []routineEntry `json:"entries"`
	More
}

type routineEntry struct {
	At     time.Time `json:"at"`
	Cause  string    `json:"cause" enum:"schedule,late,person,webhook,mail"`
	Status string    `json:"status" enum:"queued,running,waiting,succeeded,failed,stopped,missed,skipped"`
	Slots  int32     `json:"slots"`
	Reason string    `json:"reason"`
	Turn   string    `json:"runId"`
}

func (h Routines) history(r request, in Part) (routineHistory, error) {
	found, err := h.Routines.Get(r, r.person.ID, r.param("id"))
	if err != nil {
		return routineHistory{}, err
	}
	before, err := in.place()
	if err != nil {
		return routineHistory{}, err
	}
	entries, older, err := h.Routines.History(r, found, before)
	return routineHistory{handlers.Map(entries, func(e db.RoutineHistory) routineEntry {
		return routineEntry{
			At: e.DueAt, Cause: e.Cause, Status: e.Status, Slots: e.Slots, Reason: e.Reason, Turn: e.TurnID,
		}
	}), moreAt(older)}, err
}

type webhook struct {
	URL    string `json:"url"`
	Secret string `json:"secret" doc:"Shown only now."`
}

func (h Routines) setWebhook(r request, _ none) (webhook, error) {
	secret, err := h.Routines.SetWebhook(r, r.person.ID, r.param("id"))
	return webhook{URL: routines.WebhookURL(h.PublicURL, r.param("id")), Secret: secret}, err
}

func (h Routines) removeWebhook(r request, _ none) (none, error) {
	return none{}, h.Routines.RemoveWebhook(r, r.person.ID, r.param("id"))
}

const deliveryKey = "delivery"

func (h Routines) verify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		sent := c.Request()
		sent.Body = http.MaxBytesReader(c.Response(), sent.Body, routines.MaxDelivery)
		body, err := handlers.ReadBody(c)
		if err != nil {
			return err
		}
		delivery, err := h.Routines.Verify(sent.Context(), c.Param("routine"), sent.Header, body)
		if err != nil {
			return err
		}
		c.Set(deliveryKey, delivery)
		return next(c)
	}
}

func (h Routines) deliver(r request, _ none) (started, error) {
	delivery := r.echo.Get(deliveryKey).(routines.Delivery)
	if delivery.Ping {
		return started{}, r.echo.NoContent(http.StatusNoContent)
	}
	run, err := h.Routines.Deliver(r, delivery)
	return started{run.ID}, err
}
