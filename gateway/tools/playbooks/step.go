package playbooks

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
)

// Step is one thing to do. Its Verb says which of the rest count.
type Step struct {
	Do string `json:"do"`
	desktop.Spot
	Value string `json:"value,omitempty"`
}

// Verb is a kind of step.
type Verb struct {
	Key, Label string
	// On is "control" if the step needs one, "focus" if it may have one, and "file" if Name is a path.
	On string
	// Value says what the step's value is, if it has one. It may be empty unless Needs is set.
	Value string
	Needs bool

	// says words it, with %[1]s for its control and %[2]s for its value.
	says string
	tool toolname.Name
	args func(ref, value string) args
}

type args = map[string]any

func on(more args) func(ref, _ string) args {
	return func(ref, _ string) args {
		all := args{"ref": ref}
		for name, value := range more {
			all[name] = value
		}
		return all
	}
}

func login(field string) func(ref, label string) args {
	return func(ref, label string) args { return args{field: ref, "login": label} }
}

const whichLogin = "Which login, if there are several"

// Verbs are all the kinds of step.
var Verbs = []Verb{
	{"open", "Open a page", "", "Address", true, "Open %[2]s", toolname.Navigate, func(_, v string) args { return args{"url": v} }},
	{"click", "Click", "control", "", false, "Click %[1]s", toolname.Click, on(nil)},
	{"fill", "Fill in", "control", "Text, an option, or true or false", false, "Set %[1]s to “%[2]s”", toolname.FillForm,
		func(ref, v string) args { return args{"fields": []args{{"ref": ref, "value": v}}} }},
	{"type", "Type", "control", "Text", false, "Type “%[2]s” into %[1]s", toolname.Type, func(ref, v string) args { return args{"ref": ref, "text": v} }},
	{"choose", "Choose several", "control", "Options, one to a line", true, "Choose “%[2]s” in %[1]s", toolname.Select,
		func(ref, v string) args { return args{"ref": ref, "values": strings.Split(v, "\n")} }},
	{"key", "Press a key", "focus", "Key, such as Enter", true, "Press %[2]s on %[1]s", toolname.Key, func(ref, v string) args { return args{"ref": ref, "key": v} }},
	{"username", "Enter the saved username", "control", whichLogin, false, "Enter the saved username into %[1]s", toolname.SignIn, login("usernameRef")},
	{"password", "Enter the saved password", "control", whichLogin, false, "Enter the saved password into %[1]s", toolname.SignIn, login("passwordRef")},
	{"code", "Enter the one-time code", "control", whichLogin, false, "Enter the saved login's one-time code into %[1]s", toolname.SignIn, login("codeRef")},
	{"upload", "Upload", "control", "Workspace files, one to a line", true, "Upload %[2]s with %[1]s", toolname.Upload,
		func(ref, v string) args { return args{"ref": ref, "paths": strings.Split(v, "\n")} }},
	{"wait", "Wait for text", "", "Text", true, "Wait until the page says “%[2]s”", toolname.Wait, func(_, v string) args { return args{"text": v} }},
	{"wait-gone", "Wait for text to go", "", "Text", true, "Wait until “%[2]s” is gone", toolname.Wait, func(_, v string) args { return args{"text": v, "gone": true} }},
	{"double-click", "Double-click", "control", "", false, "Double-click %[1]s", toolname.Click, on(args{"double": true})},
	{"right-click", "Right-click", "control", "", false, "Right-click %[1]s", toolname.Click, on(args{"button": "right"})},
	{"hover", "Point at", "control", "", false, "Point at %[1]s", toolname.Hover, on(nil)},
	{"scroll", "Scroll", "", "Pixels down", true, "Scroll by %[2]s pixels", toolname.Scroll, func(_, v string) args { return args{"deltaY": number(v)} }},
	{"accept", "Accept the dialog", "", "Answer, if it asks for one", false, "Accept the dialog", toolname.Dialog, func(_, v string) args { return args{"accept": true, "text": v} }},
	{"dismiss", "Dismiss the dialog", "", "", false, "Dismiss the dialog", toolname.Dialog, func(_, _ string) args { return args{"accept": false} }},
	{"back", "Go back", "", "", false, "Go back", toolname.Back, func(_, _ string) args { return args{} }},
	{"close-tab", "Close the tab", "", "", false, "Close the tab", toolname.Tabs, func(_, _ string) args { return args{"action": "close"} }},
	{"pdf", "Save as PDF", "", "Path in the workspace", false, "Save the page as a PDF %[2]s", toolname.SavePDF, func(_, v string) args { return args{"path": v} }},
	{"help", "Ask me for help", "", "What to do", true, "Ask for help: %[2]s", toolname.RequestHelp, func(_, v string) args { return args{"reason": v} }},
	{"write", "Write a file", "file", "Contents", false, "Write the file %[1]s", toolname.WriteFile, func(path, v string) args { return args{"path": path, "contents": v} }},
	{"append", "Add to a file", "file", "Contents", false, "Add “%[2]s” to the file %[1]s", toolname.WriteFile,
		func(path, v string) args { return args{"path": path, "contents": v, "append": true} }},
	{"run", "Run a command", "", "Command", true, "Run %[2]s", toolname.RunCommand, func(_, v string) args { return args{"command": v} }},
}

// number leaves what is not one for the tool to refuse.
func number(text string) any {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return text
}

// Verb returns the step's kind, or a zero one if there is no such.
func (s Step) Verb() Verb {
	if at := slices.IndexFunc(Verbs, func(v Verb) bool { return v.Key == s.Do }); at >= 0 {
		return Verbs[at]
	}
	return Verb{}
}

// String says the step in plain words.
func (s Step) String() string {
	verb, control := s.Verb(), fmt.Sprintf("the %s “%s”", s.Role, s.Name)
	for _, part := range [][2]string{{" in the row", s.Row}, {" in", s.Form}, {" under", s.Heading}} {
		if part[1] != "" {
			control += part[0] + " “" + part[1] + "”"
		}
	}
	if verb.On == "file" {
		control = s.Name
	} else if s.Role == "" {
		control = "the page"
	}
	return strings.NewReplacer("%[1]s", control, "%[2]s", s.Value).Replace(verb.says)
}

// texts are the parts that may hold parameters.
func (s *Step) texts() []*string { return []*string{&s.Name, &s.Row, &s.Heading, &s.Form, &s.Value} }

var role = regexp.MustCompile(`^[a-z]+$`)

// with returns the step with its parameters filled in, or says what is wrong with it.
func (s Step) with(values map[string]string) (_ Step, err error) {
	switch verb := s.Verb(); {
	case verb.Key == "":
		return s, fmt.Errorf("there is no kind of step called “%.40s”", s.Do)
	case (verb.On == "control" || verb.On == "focus" && s.Spot != desktop.Spot{}) && !role.MatchString(s.Role):
		return s, errors.New("give the control's role, such as button or textbox")
	case verb.On == "file" && s.Name == "":
		return s, errors.New("give the file's path")
	case verb.Needs && strings.TrimSpace(s.Value) == "":
		return s, fmt.Errorf("it needs a value (%s)", verb.Value)
	}
	for _, text := range s.texts()[:4] {
		// An empty part would fit any row, heading or form.
		filled := fill(*text, values, nil)
		if *text != "" && strings.TrimSpace(filled) == "" {
			return s, fmt.Errorf("%.100s cannot be empty", *text)
		}
		*text = filled
	}
	switch s.Do {
	case "open":
		s.Value, err = fillAddress(s.Value, values)
	case "run":
		s.Value, err = fillCommand(s.Value, values)
	default:
		s.Value = fill(s.Value, values, nil)
	}
	return s, err
}

// call is the tool and the arguments of a step that is filled in.
func (s Step) call() (tool string, arguments []byte) {
	verb, ref := s.Verb(), ""
	if verb.On == "file" {
		ref = s.Name
	} else if s.Role != "" {
		ref = s.Spot.String()
	}
	return string(verb.tool), encode(verb.args(ref, s.Value))
}
