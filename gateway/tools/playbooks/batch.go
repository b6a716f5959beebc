package playbooks

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"

	"openbot/db"
	"openbot/gateway/base/fault"
	"openbot/gateway/coworkers/channels"
	"openbot/gateway/coworkers/turns"
)

// Batch is a file's rows, and how many have been begun, are running and have finished.
type Batch = db.BatchListRow

// AddBatch stores the rows of a CSV or XLSX file without starting them. A row that an earlier
// batch has begun counts as begun, so that sending a corrected file repeats nothing.
func (s *Service) AddBatch(ctx context.Context, p Playbook, name string, file io.Reader) (Batch, error) {
	rows, err := s.readRows(ctx, file, p.Recipe)
	if err != nil {
		return Batch{}, err
	}
	var add db.BatchRowsAddParams
	for _, row := range rows {
		if _, err := s.bind(p, row.values); err != nil {
			return Batch{}, fault.New(fault.Invalid, "Line %d: %v", row.line, err)
		}
		add.Lines = append(add.Lines, int32(row.line))
		add.Inputs = append(add.Inputs, string(encode(row.values)))
	}
	err = s.change(ctx, p.Person, func(q *db.Queries) error {
		if _, err := lockPlaybook(ctx, q, p.Person, p.ID); err != nil {
			return err
		}
		known, err := q.BatchRowsKnown(ctx, p.ID)
		if err != nil {
			return err
		}
		if add.Keys, err = keysOf(rows, known); err != nil {
			return err
		}
		add.BatchID = digest(add.Keys, add.Inputs)
		params := db.BatchAddParams{ID: add.BatchID, PlaybookID: p.ID, FileName: db.Text(name, 200)}
		if added, err := q.BatchAdd(ctx, params); added == 0 {
			return err
		}
		if err := q.BatchRowsAdd(ctx, add); err != nil {
			return err
		}
		return q.BatchCatchUp(ctx, add.BatchID)
	})
	if err != nil {
		return Batch{}, err
	}
	return s.Batch(ctx, p, add.BatchID)
}

func digest(parts ...any) string { return fmt.Sprintf("%.16x", sha256.Sum256(encode(parts))) }

// Batches returns a playbook's newest batches.
func (s *Service) Batches(ctx context.Context, p Playbook) ([]Batch, error) {
	return s.Store.BatchList(ctx, db.BatchListParams{PlaybookID: p.ID})
}

// Batch returns one of a playbook's batches.
func (s *Service) Batch(ctx context.Context, p Playbook, id string) (Batch, error) {
	return batchOf(ctx, s.Store.Queries, p, id)
}

func batchOf(ctx context.Context, q *db.Queries, p Playbook, id string) (Batch, error) {
	found, err := q.BatchList(ctx, db.BatchListParams{PlaybookID: p.ID, ID: id})
	if err != nil {
		return Batch{}, err
	} else if id == "" || len(found) == 0 {
		return Batch{}, fault.New(fault.NotFound, "There is no such batch.")
	}
	return found[0], nil
}

// Rows returns a page of a batch's rows, from after a line of its file.
func (s *Service) Rows(ctx context.Context, b Batch, after int32) ([]db.BatchRowsRow, error) {
	return s.Store.BatchRows(ctx, db.BatchRowsParams{BatchID: b.Batch.ID, After: after, Most: PageSize})
}

// Start continues a batch with the first row that was never begun.
func (s *Service) Start(ctx context.Context, p Playbook, b Batch) error {
	turn := db.Turn{PersonID: p.Person}
	defer func() { s.Turns.Wake(turn) }()
	return s.inChannel(ctx, p, func(q *db.Queries, channel string) (err error) {
		if err := q.BatchSetGoing(ctx, db.BatchSetGoingParams{ID: b.Batch.ID, Going: true}); err != nil {
			return err
		}
		if err := q.BatchCatchUp(ctx, b.Batch.ID); err != nil {
			return err
		}
		if b, err = batchOf(ctx, q, p, b.Batch.ID); err != nil || b.Running > 0 {
			return err
		}
		if b.Begun == b.Total {
			return fault.New(fault.Conflict,
				"Every row has been run. To run them again, first forget each batch that has them.")
		}
		turn, err = s.nextRow(ctx, q, p, b.Batch, turns.Task{Channel: channel})
		return err
	})
}

// Retry runs a row that did not finish once more, from its first step.
func (s *Service) Retry(ctx context.Context, p Playbook, b Batch, line int32) error {
	turn := db.Turn{PersonID: p.Person}
	defer func() { s.Turns.Wake(turn) }()
	return s.inChannel(ctx, p, func(q *db.Queries, channel string) (err error) {
		if p, err = lockPlaybook(ctx, q, p.Person, p.ID); err != nil {
			return err
		}
		if b, err = batchOf(ctx, q, p, b.Batch.ID); err != nil {
			return err
		}
		if b.Running > 0 {
			return fault.New(fault.Conflict, "A row is running. Wait for it, or pause the batch first.")
		}
		row, err := q.BatchRowToRetry(ctx, db.BatchRowToRetryParams{BatchID: b.Batch.ID, Line: line})
		if db.Missing(err) {
			return fault.New(fault.Conflict, "Only a row that ended without finishing can be run again.")
		} else if err != nil {
			return err
		}
		if err := q.BatchRowsFree(ctx, row.Key); err != nil {
			return err
		}
		turn, err = s.beginRow(ctx, q, p, b.Batch, row, turns.Task{Channel: channel})
		return err
	})
}

// Pause lets the current row end, and starts no other.
func (s *Service) Pause(ctx context.Context, p Playbook, b Batch) error {
	return s.change(ctx, p.Person, func(q *db.Queries) error { return pauseBatch(ctx, q, b.Batch) })
}

// DeleteBatch removes a batch, so that its rows can be run again.
func (s *Service) DeleteBatch(ctx context.Context, p Playbook, b Batch) error {
	if b.Running > 0 {
		return fault.New(fault.Conflict, "A row is running. Pause the batch first.")
	}
	return s.change(ctx, p.Person, func(q *db.Queries) error { return q.BatchDelete(ctx, b.Batch.ID) })
}

func pauseBatch(ctx context.Context, q *db.Queries, b db.Batch) error {
	return q.BatchSetGoing(ctx, db.BatchSetGoingParams{ID: b.ID})
}

func (s *Service) nextRow(
	ctx context.Context, q *db.Queries, p Playbook, b db.Batch, task turns.Task,
) (turn db.Turn, err error) {
	row, err := q.BatchNextRow(ctx, b.ID)
	if db.Missing(err) {
		return turn, fault.New(fault.Conflict, "Every row has been run.")
	} else if err != nil {
		return turn, err
	}
	return s.beginRow(ctx, q, p, b, row, task)
}

// beginRow marks a row as begun in the transaction that stores its turn, so that no crash can begin it twice.
func (s *Service) beginRow(
	ctx context.Context, q *db.Queries, p Playbook, b db.Batch, row db.BatchRow, task turns.Task,
) (turn db.Turn, err error) {
	var inputs map[string]string
	if err := json.Unmarshal(row.Inputs, &inputs); err != nil {
		return turn, err
	}
	// The file may be older than the playbook's parameters. A default never replaces a missing column.
	values := map[string]string{}
	for _, parameter := range p.Parameters {
		value, given := inputs[parameter.Name]
		if !given {
			return turn, fault.New(fault.Conflict, "Line %d has no value for the new parameter “%s”. "+
				"Send the file again with that column: rows that have run are not repeated.", row.Line, parameter.Name)
		}
		values[parameter.Name] = value
	}
	task.Notice = fmt.Sprintf("Playing “%s” for line %d of %s.", p.Name, row.Line, b.FileName)
	turn, play, err := s.begin(ctx, q, p, values, ByRow, task)
	if err != nil {
		return turn, err
	}
	return turn, q.BatchRowBegin(ctx, db.BatchRowBeginParams{BatchID: b.ID, Key: row.Key, PlayID: &play})
}

// rowEnded starts the next row after one that finished.
// Any other end pauses the batch, since the next row would probably fail in the same way.
func (s *Service) rowEnded(ctx context.Context, q *db.Queries, turn db.Turn, ended play) error {
	b, err := q.BatchOfPlay(ctx, &ended.ID)
	if db.Missing(err) || err == nil && !b.Going {
		return nil
	} else if err != nil {
		return err
	}
	p, err := get(ctx, q, turn.PersonID, b.PlaybookID)
	if err == nil && ended.Status != Finished {
		err = fault.New(fault.Conflict,
			"This row did not finish. Run it again, or go on with the rest, from the playbook's page.")
	} else if err == nil {
		_, err = s.nextRow(ctx, q, p, b, turns.Task{Channel: turn.ChannelID, Coworker: turn.CoworkerID})
	}
	if fault.CodeOf(err) == fault.Internal {
		return err
	}
	if err := turns.PostNotice(ctx, q, turn, channels.Done,
		fmt.Sprintf("The batch for %s has stopped. %v", b.FileName, err)); err != nil {
		return err
	}
	return pauseBatch(ctx, q, b)
}
