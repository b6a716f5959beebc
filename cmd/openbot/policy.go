package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"openbot/gateway/policy"
)

type policyCommand struct {
	Test policyTestCommand `cmd:"" help:"Check a policy file's rules, and its verdicts on example actions."`
}

type policyTestCommand struct {
	Policy string `arg:"" help:"The policy's JSON."`
	Cases  string `arg:"" optional:"" help:"A JSON list of example actions and the verdicts that they should get."`
}

func (c *policyTestCommand) Run(ctx context.Context, cli *kong.Context) error {
	rules, err := parseFile(c.Policy, policy.Load)
	if err != nil {
		return err
	}
	var cases []policy.Case
	if c.Cases != "" {
		if cases, err = parseFile(c.Cases, policy.ParseCases); err != nil {
			return err
		}
	}
	notes, _ := policy.Checker{Accepted: rules}.Review(rules)
	for _, note := range notes {
		fmt.Fprintln(cli.Stdout, "note ", note)
	}
	failed := 0
	for _, example := range cases {
		if failure := example.Failure(ctx, rules); failure != "" {
			failed++
			fmt.Fprintf(cli.Stdout, "FAIL  %s: %s\n", example.Name, failure)
		} else {
			fmt.Fprintln(cli.Stdout, "ok   ", example.Name)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d cases failed", failed, len(cases))
	}
	_, err = policy.Checker{}.Review(rules)
	return err
}

func parseFile[T any](path string, parse func([]byte) (T, error)) (parsed T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return parsed, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, policy.MaxBytes+1))
	if err == nil {
		parsed, err = parse(data)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return parsed, err
}
