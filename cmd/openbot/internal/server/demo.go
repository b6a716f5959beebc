package server

import (
	"context"
	"errors"
	"iter"
	"time"

	"openbot/examples/practice"
	"openbot/examples/scripted"
	"openbot/gateway/coworkers/agui"
	"openbot/gateway/coworkers/builtin"
)

// addDemoHosts serves the practice site and the scripted agent.
func (s *Server) addDemoHosts() error {
	if err := s.AddHost(practice.Host, practice.New()); err != nil {
		return err
	}
	return s.AddHost(scripted.Host, scripted.Agent{Pace: 25 * time.Millisecond})
}

// demoBuiltin runs built-in coworkers in the demo, where Knowledge quotes its search for as long as there is no model.
type demoBuiltin struct{ models *builtin.Models }

func (d demoBuiltin) Run(ctx context.Context, in agui.Input) iter.Seq2[agui.Event, error] {
	events := d.models.Run(ctx, in)
	if in.ForwardedProps["openbotBotId"] != "knowledge" {
		return events
	}
	return func(yield func(agui.Event, error) bool) {
		for event, err := range events {
			if errors.Is(err, builtin.ErrNoModel) {
				for event := range scripted.Quote(in.Messages).Events(in) {
					if !yield(event, nil) {
						return
					}
				}
			} else if !yield(event, err) {
				return
			}
		}
	}
}
