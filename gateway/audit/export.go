package audit

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
)

// All yields every row that the filter selects, newest first, holding one page at a time.
func (l *Log) All(ctx context.Context, f Filter) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for q := (Query{Filter: f, Limit: 500, TimeBudget: time.Second}); ; {
			page, err := l.List(ctx, q)
			if err != nil {
				yield(Event{}, err)
				return
			}
			for _, e := range page.Events {
				if !yield(e, nil) {
					return
				}
			}
			q.Before = page.Next
			if page.Next == 0 {
				return
			}
		}
	}
}

// RecordExport records that a person (or, with no actor, the command line) takes a copy of the audit log.
func (l *Log) RecordExport(ctx context.Context, actor, format string) error {
	_, err := l.Record(ctx, Entry{Type: Exported, Actor: actor, TargetType: "audit",
		Payload: Payload{Says: "Exported the audit log as " + format, Format: format}})
	return err
}

// WriteJSONLines streams the selected rows, one object on each line.
func (l *Log) WriteJSONLines(ctx context.Context, w io.Writer, f Filter) error {
	return writeJSONLines(w, l.All(ctx, f))
}

func writeJSONLines(w io.Writer, rows iter.Seq2[Event, error]) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for e, err := range rows {
		if err == nil {
			err = encoder.Encode(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// WriteCSV streams the selected rows for a spreadsheet, which will take no cell for a formula.
func (l *Log) WriteCSV(ctx context.Context, w io.Writer, f Filter) error {
	return l.writeCSV(ctx, w, l.All(ctx, f))
}

func (l *Log) writeCSV(ctx context.Context, w io.Writer, rows iter.Seq2[Event, error]) error {
	known, err := l.store.AuditNames(ctx)
	if err != nil {
		return err
	}
	names := map[[2]string]string{}
	for _, n := range known {
		names[[2]string{n.Kind, n.ID}] = n.Name
	}
	// Without a byte order mark Excel misreads UTF-8.
	const header = "\uFEFFid,time,event_type,says,outcome,person,bot,tool,host,rule," +
		"target_type,target_id,thread,run,payload,person_name,bot_name\n"
	if _, err := io.WriteString(w, header); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	for e, err := range rows {
		if err != nil {
			return err
		}
		cells := []string{
			strconv.FormatInt(e.ID, 10), e.CreatedAt.UTC().Format(time.RFC3339Nano),
			string(e.EventType), e.Says(), e.Outcome(),
			e.ActorID, e.CoworkerID, e.Tool, e.Host, e.Rule, e.TargetType,
			e.TargetID, e.ThreadID, e.TurnID, string(e.Payload),
			names[[2]string{"person", e.ActorID}], names[[2]string{"bot", e.CoworkerID}],
		}
		for i, cell := range cells {
			cells[i] = EscapeFormula(cell)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// EscapeFormula returns a CSV cell that a spreadsheet takes for text.
func EscapeFormula(cell string) string {
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 || strings.IndexAny(cell, "\t\r\n") == 0 {
		return "'" + cell
	}
	return cell
}
