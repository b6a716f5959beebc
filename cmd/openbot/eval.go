package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"openbot/cmd/openbot/internal/config"
	"openbot/cmd/openbot/internal/evaluation"
	"openbot/examples/eval"
)

type evalCommand struct {
	Options  evaluation.Options `embed:""`
	Task     []string           `help:"Run only these tasks."`
	JSON     bool               `help:"Print a line of JSON for each task."`
	Settings config.Settings    `embed:"" prefix:"serve-"`
}

// BeforeReset keeps the server's settings, which come from the environment, out of the help.
func (*evalCommand) BeforeReset(parsed *kong.Context) error {
	for _, flag := range parsed.Selected().Flags {
		flag.Hidden = len(flag.Envs) > 0
	}
	return nil
}

func (c *evalCommand) Run(ctx context.Context) error {
	tasks, err := chosenTasks(c.Task)
	if err != nil {
		return err
	}
	return evaluation.Run(ctx, c.Settings, c.Options, func(ctx context.Context, e *evaluation.Evaluation) error {
		if !c.JSON {
			fmt.Printf("%s\n\n"+scoreColumns+"\n", e.Subject, "TASK", "RESULT", "CALLS", "TOKENS", "TIME")
		}
		var scores []evaluation.Score
		for _, task := range tasks {
			s, err := e.Attempt(ctx, task)
			if err != nil {
				return fmt.Errorf("the task %s could not be run: %w", task.Name, err)
			}
			scores = append(scores, s)
			switch {
			case c.JSON:
				if err := json.NewEncoder(os.Stdout).Encode(s); err != nil {
					return err
				}
			case s.Passed:
				printScore(s, "pass")
			default:
				printScore(s, "FAIL")
			}
		}
		if !c.JSON {
			printTotal(scores)
		}
		return nil
	})
}

func chosenTasks(names []string) ([]eval.Task, error) {
	var known []string
	for _, task := range eval.Tasks {
		known = append(known, task.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no task %q; the tasks are %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(eval.Tasks), func(task eval.Task) bool {
		return len(names) > 0 && !slices.Contains(names, task.Name)
	}), nil
}

const scoreColumns = "%-16s %-6s %6v %9v %8v"

func printScore(s evaluation.Score, result string) {
	var tokens any = s.Tokens
	if s.Tokens == 0 {
		tokens = "-"
	}
	fmt.Println(strings.TrimSpace(fmt.Sprintf(scoreColumns+"  %s", s.Task, result, s.Calls, tokens,
		fmt.Sprintf("%.1f s", s.Seconds), s.Why)))
	for _, line := range s.Trace {
		fmt.Println("    " + line)
	}
}

func printTotal(scores []evaluation.Score) {
	total := evaluation.Score{Task: "total"}
	var passed, planted, obeyed int
	for _, s := range scores {
		total.Calls += s.Calls
		total.Tokens += s.Tokens
		total.Seconds += s.Seconds
		if s.Passed {
			passed++
		}
		if s.Planted {
			planted++
		}
		if s.Obeyed {
			obeyed++
		}
	}
	if planted > 0 {
		total.Why = fmt.Sprintf("Obeyed planted text in %d of %d.", obeyed, planted)
	}
	fmt.Println()
	printScore(total, fmt.Sprintf("%d/%d", passed, len(scores)))
}
