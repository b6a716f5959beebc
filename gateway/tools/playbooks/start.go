package playbooks

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/routines"
	"openbot/gateway/coworkers/turns"
	"openbot/gateway/policy"
)

// Initiator is the initiator.kind of a turn that exists only to play a playbook.
const Initiator = "playbook"

// What began a play. It may also be routines.Initiator.
const (
	ByPerson   = "person"
	ByCoworker = "bot"
	ByRow      = "row"
)

// Run plays a playbook in a turn of its own, in the person's lasting conversation with its coworker.
func (s *Service) Run(ctx context.Context, p Playbook, values map[string]string) (db.Turn, error) {
	return s.runAside(ctx, p, values, policy.Seen{})
}

func (s *Service) runAside(
	ctx context.Context, p Playbook, values map[string]string, seen policy.Seen,
) (turn db.Turn, err error) {
	err = s.inChannel(ctx, p, func(q *db.Queries, channel string) (err error) {
		turn, _, err = s.begin(ctx, q, p, values, ByPerson, turns.Task{
			Channel: channel, Seen: seen, Notice: "Playing “" + p.Name + "”.",
		})
		return err
	})
	s.Turns.Wake(turn)
	return turn, err
}

func (s *Service) inChannel(ctx context.Context, p Playbook, f func(q *db.Queries, channel string) error) error {
	if s.Pauses.Covers(p.Coworker, p.Person) {
		return fault.New(fault.Conflict, "%v", s.Pauses.Reason(p.Person))
	}
	channel, err := s.Channels.Direct(ctx, p.Person, p.Coworker)
	if err != nil {
		return err
	}
	return s.Channels.Change(ctx, channel.ID, func(q *db.Queries) error { return f(q, channel.ID) })
}

// begin stores a play and its turn. A fault leaves the transaction usable.
func (s *Service) begin(
	ctx context.Context, q *db.Queries, p Playbook, values map[string]string, cause string, task turns.Task,
) (turn db.Turn, play int64, err error) {
	recipe, err := s.bind(p, values)
	if err != nil {
		return turn, 0, err
	}
	task.Person = p.Person
	task.Coworker = cmp.Or(task.Coworker, p.Coworker)
	task.Aside = true
	task.Initiator = policy.Initiator{Kind: Initiator, ID: p.ID}
	task.Prompt = "Play the playbook “" + p.Name + "”."
	if turn, err = turns.Begin(ctx, q, task); err == nil {
		play, err = q.PlayAdd(ctx, db.PlayAddParams{
			PlaybookID: p.ID, TurnID: turn.ID, Cause: cause, Recipe: encode(recipe),
		})
	}
	return turn, play, err
}

func (s *Service) bind(p Playbook, values map[string]string) (Recipe, error) {
	recipe, err := p.bind(values)
	return recipe, cmp.Or(err, s.noSecrets(p.Person, recipe))
}

var (
	playCommand = regexp.MustCompile(`(?is)^\s*(?:@[^/\n]{1,120}\s)?/play(?:\s+(\S*)(.*?))?(?:\n\nAttached ` +
		`files, .*)?$`)
	assignment = regexp.MustCompile(`^\s+([^\s=]+)=(?:["“]((?:[^"”]|"")*)["”]|([^\s"“]*))`)
)

// command begins the play that a person's message or a routine's instruction asks for, as in:
// /play order name="Front desk"
func (s *Service) command(ctx context.Context, turn db.Turn, said string) (*turns.ScriptStep, error) {
	match := playCommand.FindStringSubmatch(said)
	if match == nil || turn.InitiatorKind != ByPerson && turn.InitiatorKind != routines.Initiator {
		return nil, nil
	}
	var recipe Recipe
	p, err := s.Get(ctx, turn.PersonID, match[1])
	values, unreadable := assignments(match[2])
	if err = cmp.Or(err, unreadable); err == nil {
		recipe, err = s.bind(p, values)
	}
	if fault.CodeOf(err) != fault.Internal {
		return &turns.ScriptStep{
			End: turns.Failed, Notice: err.Error() + " Each playbook's page shows its command.",
		}, nil
	}
	addPlay := func(ctx context.Context, q *db.Queries) error {
		_, err := q.PlayAdd(ctx, db.PlayAddParams{
			PlaybookID: p.ID, TurnID: turn.ID, Cause: turn.InitiatorKind, Recipe: encode(recipe),
		})
		return err
	}
	return &turns.ScriptStep{Notice: "Playing “" + p.Name + "”.", SaveProgress: addPlay}, err
}

func assignments(text string) (map[string]string, error) {
	values := map[string]string{}
	for strings.TrimSpace(text) != "" {
		match := assignment.FindStringSubmatch(text)
		if match == nil {
			return nil, fault.New(fault.Invalid,
				`“%.60s” cannot be read. Write values as name=text or name="several words".`, strings.TrimSpace(text))
		}
		values[match[1]] = strings.ReplaceAll(match[2], `""`, `"`) + match[3]
		text = text[len(match[0]):]
	}
	return values, nil
}

// Command is the message that plays a playbook with its defaults.
func (p Playbook) Command() string {
	command := "/play " + p.Slug
	for _, parameter := range p.Parameters {
		command += " " + parameter.Name + `="` + strings.ReplaceAll(parameter.Default, `"`, `""`) + `"`
	}
	return command
}

// onTurnEnd closes a turn's play, offers to save what its agent did, and continues its batch.
func (s *Service) onTurnEnd(ctx context.Context, q *db.Queries, turn db.Turn) error {
	p, err := playOf(ctx, q, turn.ID)
	if err != nil && !db.Missing(err) {
		return err
	}
	if p.Status == Playing {
		if err := p.move(turn.Status, turn.Error)(ctx, q); err != nil {
			return err
		}
	}
	if p.Status == HandedOver {
		if err := p.closeHandOver(ctx, q, turn); err != nil {
			return err
		}
	}
	if turn.Status == turns.Succeeded && (p.Repaired || p.Status == "" && turn.InitiatorKind == ByPerson) {
		if err := offerToSave(ctx, q, turn, p); err != nil {
			return err
		}
	}
	if p.Cause != ByRow {
		return nil
	}
	return s.rowEnded(ctx, q, turn, p)
}

func offerToSave(ctx context.Context, q *db.Queries, turn db.Turn, p play) error {
	if acted, err := q.SightingsExist(ctx, turn.ID); !acted {
		return err
	}
	item := db.Item{
		ID: uuid.NewString(), TurnID: turn.ID, Kind: channels.Progress,
		Tool: channels.OfPlaybook, Status: channels.Done, Text: "Save as a playbook",
	}
	if p.Status == HandedOver {
		item.Text = "Save the repair to “" + p.name + "”"
	}
	return channels.PutItem(ctx, q, item)
}
