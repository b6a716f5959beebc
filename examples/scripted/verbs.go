package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// verb is a kind of step: how it is written, and what it does with the parts that its pattern captures.
type verb struct {
	usage   string
	pattern *regexp.Regexp
	do      func(r *replay, parts []string) error
}

// as compiles a step's pattern. A space in it is any white space.
func as(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^` + strings.ReplaceAll(pattern, " ", `\s+`) + `$`)
}

// name captures a control's name or a path, without the full stop that may end the sentence.
const name = `(.+?)\.?`

var verbs = []verb{
	{"open URL", as(`(?:open|go to) (\S+?)\.?`), func(r *replay, p []string) error {
		if !strings.Contains(p[0], "://") {
			p[0] = "http://" + p[0]
		}
		return r.do("computer_navigate", args{"url": p[0]})
	}},
	{"type TEXT into FIELD", as(`type (.+) into ` + name), func(r *replay, p []string) error {
		return r.on(p[1], fields, "computer_type", args{"text": p[0]})
	}},
	{"select OPTION in FIELD", as(`select (.+) (?:in|from) ` + name), func(r *replay, p []string) error {
		return r.on(p[1], lists, "computer_select", args{"values": p[:1]})
	}},
	{"check FIELD", as(`(un)?check ` + name), func(r *replay, p []string) error {
		return r.fill([][2]string{{p[1], fmt.Sprint(p[0] == "")}}, "")
	}},
	{"fill FIELD = VALUE; FIELD = VALUE; click NAME", as(`fill (.+?=.*?)(?:;\s*click ` + name + `)?`),
		func(r *replay, p []string) error {
			var values [][2]string
			for pair := range strings.SplitSeq(strings.TrimSuffix(p[0], ";"), ";") {
				field, value, _ := strings.Cut(pair, "=")
				values = append(values, [2]string{unquote(field), unquote(value)})
			}
			return r.fill(values, p[1])
		}},
	{"click NAME", as(`click (?:on )?` + name), func(r *replay, p []string) error {
		return r.on(p[0], buttons, "computer_click", args{})
	}},
	{"press KEY", as(`press (\S+?)\.?`), func(r *replay, p []string) error {
		return r.do("computer_key", args{"key": p[0]})
	}},
	{"read", as(`read(?: it| the page)?\.?`), func(r *replay, _ []string) error {
		err := r.do("computer_read", args{})
		r.show("The page says:", withoutControls(r.last.Text))
		return err
	}},
	{"run COMMAND", as(`run (.+)`), func(r *replay, p []string) error {
		err := r.do("computer_run_command", args{"command": p[0]})
		r.show("The command printed:", r.last.Stdout+r.last.Stderr)
		if err == nil && r.last.ExitCode != 0 {
			return fmt.Errorf("the command ended with exit code %d", r.last.ExitCode)
		}
		return err
	}},
	{"write TEXT to PATH", as(`write (.+) to ` + name), func(r *replay, p []string) error {
		return r.do("computer_write_file", args{"path": p[1], "contents": p[0]})
	}},
	{"show PATH", as(`show ` + name), func(r *replay, p []string) error {
		err := r.do("computer_read_file", args{"path": p[0]})
		r.show(code(p[0])+" holds:", r.last.Text)
		return err
	}},
	{"give PATH", as(`give (\S+)`), func(r *replay, p []string) error {
		return r.do("computer_give_file", args{"path": p[0]})
	}},
	{"list files", as(`list (?:the )?files\.?`), func(r *replay, _ []string) error {
		err := r.do("computer_list_files", args{})
		var paths []string
		for _, entry := range r.last.Entries {
			paths = append(paths, entry.Path)
		}
		if err == nil {
			r.show("The workspace holds:", cmp.Or(strings.Join(paths, "\n"), "(nothing yet)"))
		}
		return err
	}},
	{"upload PATH to FIELD", as(`upload (.+) (?:to|into) ` + name), func(r *replay, p []string) error {
		return r.on(p[1], buttons, "computer_upload", args{"paths": p[:1]})
	}},
	{"sign in", as(`sign in\.?`), func(r *replay, _ []string) error { return r.signIn() }},
	{"ask for help: WHY", as(`ask for help\b[:.]?\s*(.*)`), func(r *replay, p []string) error {
		return r.do("computer_request_help", args{"reason": cmp.Or(p[0], "Please take over.")})
	}},
	{"ask for secret into FIELD", as(`ask for (?:a )?secret into ` + name), func(r *replay, p []string) error {
		return r.on(p[0], fields, "computer_request_secret", args{"label": p[0]})
	}},
	{"ask me QUESTION", as(`ask me:? (.+)`), func(r *replay, p []string) error {
		err := r.do("ask_person", args{"question": p[0]})
		r.show("You answered:", cmp.Or(r.last.Result, r.last.Text))
		return err
	}},
	{"say TEXT", as(`say (.+)`), func(r *replay, p []string) error {
		r.words = append(r.words, p[0])
		return nil
	}},
	{"call TOOL {JSON}", as(`call ([\w-]+)\s*(\{.*\})?`), func(r *replay, p []string) error {
		arguments := args{}
		if err := json.Unmarshal([]byte(cmp.Or(p[1], "{}")), &arguments); err != nil {
			return fmt.Errorf("its arguments are not JSON (%w)", err)
		}
		err := r.do(p[0], arguments)
		r.show(code(p[0])+" returned:", r.last.raw)
		return err
	}},
}
