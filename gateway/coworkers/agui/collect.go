package agui

import "iter"

// Collect reads a whole run and returns its result.
func Collect(in Input, events iter.Seq2[Event, error]) (Result, error) {
	reducer := NewReducer(in)
	for event, err := range events {
		if err != nil {
			return Result{}, err
		}
		if _, err := reducer.Apply(event); err != nil {
			break
		}
	}
	return reducer.Result()
}
