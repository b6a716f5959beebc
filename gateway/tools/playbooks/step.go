package playbooks

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"openbot/gateway/base/toolname"
	"openbot/gateway/desktop"
)

// Step is one action of a playbook. Its Verb says which of the other fields count.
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

	// says is the step's sentence, with %[1]s for its control and %[2]s for its value.
	says string
	tool toolname.Name
	args func(ref, value string) args
}

type args = map[string]any

func on(more args) func(ref, _ string) args {
	return func(ref, _ string) args {
		all := args{"ref": ref}
		maps.Copy(all, more)
		return all
	}
}

func login(field string) func(ref, label string) args {
	return func(ref, label string) args { return args{field: ref, "login": label} }
}

func saving(what string) func(pager, path string) args {
	return func(pager, path string) args { return args{"what": what, "next": pager, "path": path} }
}

const whichLogin = "Which login, if there are several"

// Verbs are all the kinds of step.
var Verbs = []Verb{{
	Key: "open", Label: "Open a page", Value: "Address", Needs: true,
	says: "Open %[2]s", tool: toolname.Navigate, args: func(_, v string) args { return args{"url": v} },
}, {
	Key: "click", Label: "Click", On: "control",
	says: "Click %[1]s", tool: toolname.Click, args: on(nil),
}, {
	Key: "fill", Label: "Fill in", On: "control", Value: "Text, an option, or true or false",
	says: "Set %[1]s to “%[2]s”", tool: toolname.FillForm,
	args: func(ref, v string) args { return args{"fields": []args{{"ref": ref, "value": v}}} },
}, {
	Key: "type", Label: "Type", On: "control", Value: "Text",
	says: "Type “%[2]s” into %[1]s", tool: toolname.Type,
	args: func(ref, v string) args { return args{"ref": ref, "text": v} },
}, {
	Key: "type-end", Label: "Type at the end", On: "control", Value: "Text",
	says: "Add “%[2]s” at the end of %[1]s", tool: toolname.Type,
	args: func(ref, v string) args { return args{"ref": ref, "text": v, "mode": "append"} },
}, {
	Key: "type-here", Label: "Type at the cursor", On: "focus", Value: "Text",
	says: "Type “%[2]s” at the cursor in %[1]s", tool: toolname.Type,
	args: func(ref, v string) args { return args{"ref": ref, "text": v, "mode": "insert"} },
}, {
	Key: "select-text", Label: "Select text", On: "focus", Value: "Text; for its second occurrence, a last line #2",
	Needs: true, says: "Select “%[2]s” in %[1]s", tool: toolname.Select, args: passageArgs,
}, {
	Key: "choose", Label: "Choose several", On: "control", Value: "Options, one to a line", Needs: true,
	says: "Choose “%[2]s” in %[1]s", tool: toolname.Select,
	args: func(ref, v string) args { return args{"ref": ref, "values": strings.Split(v, "\n")} },
}, {
	Key: "key", Label: "Press a key", On: "focus", Value: "Key, such as Enter", Needs: true,
	says: "Press %[2]s on %[1]s", tool: toolname.Key,
	args: func(ref, v string) args { return args{"ref": ref, "key": v} },
}, {
	Key: "username", Label: "Enter the saved username", On: "control", Value: whichLogin,
	says: "Enter the saved username into %[1]s", tool: toolname.SignIn, args: login("usernameRef"),
}, {
	Key: "password", Label: "Enter the saved password", On: "control", Value: whichLogin,
	says: "Enter the saved password into %[1]s", tool: toolname.SignIn, args: login("passwordRef"),
}, {
	Key: "code", Label: "Enter the one-time code", On: "control", Value: whichLogin,
	says: "Enter the saved login's one-time code into %[1]s", tool: toolname.SignIn, args: login("codeRef"),
}, {
	Key: "authenticate", Label: "Answer HTTP authentication", Value: whichLogin,
	says: "Answer the site's request for a password with the saved login", tool: toolname.SignIn,
	args: func(_, v string) args { return args{"login": v} },
}, {
	Key: "upload", Label: "Upload", On: "control", Value: "Workspace files, one to a line", Needs: true,
	says: "Upload %[2]s with %[1]s", tool: toolname.Upload,
	args: func(ref, v string) args { return args{"ref": ref, "paths": strings.Split(v, "\n")} },
}, {
	Key: "wait", Label: "Wait for text", Value: "Text", Needs: true,
	says: "Wait until the page says “%[2]s”", tool: toolname.Wait,
	args: func(_, v string) args { return args{"text": v} },
}, {
	Key: "wait-gone", Label: "Wait for text to go", Value: "Text", Needs: true,
	says: "Wait until “%[2]s” is gone", tool: toolname.Wait,
	args: func(_, v string) args { return args{"text": v, "gone": true} },
}, {
	Key: "wait-time", Label: "Wait for some time", Value: "Milliseconds", Needs: true,
	says: "Wait %[2]s ms", tool: toolname.Wait, args: func(_, v string) args { return args{"ms": number(v)} },
}, {
	Key: "click-with", Label: "Click with keys, or at a point", On: "focus", Needs: true,
	Value: "A point such as 310, 240 or keys such as Control, one to a line",
	says:  "Click %[1]s: %[2]s", tool: toolname.Click, args: pointerArgs,
}, {
	Key: "drag", Label: "Drag", On: "focus", Needs: true,
	Value: `Where to, such as button "Done" or 310, 240; with no control, where from on a line before`,
	says:  "Drag %[1]s: %[2]s", tool: toolname.Drag, args: pointerArgs,
}, {
	Key: "hover-at", Label: "Point at a place", Value: "A point, such as 310, 240", Needs: true,
	says: "Point at %[2]s", tool: toolname.Hover, args: pointerArgs,
}, {
	Key: "double-click", Label: "Double-click", On: "control",
	says: "Double-click %[1]s", tool: toolname.Click, args: on(args{"double": true}),
}, {
	Key: "right-click", Label: "Right-click", On: "control",
	says: "Right-click %[1]s", tool: toolname.Click, args: on(args{"button": "right"}),
}, {
	Key: "hover", Label: "Point at", On: "control",
	says: "Point at %[1]s", tool: toolname.Hover, args: on(nil),
}, {
	Key: "scroll", Label: "Scroll", Value: "Pixels down", Needs: true,
	says: "Scroll by %[2]s pixels", tool: toolname.Scroll,
	args: func(_, v string) args { return args{"deltaY": number(v)} },
}, {
	Key: "accept", Label: "Accept the dialog", Value: "Answer, if it asks for one",
	says: "Accept the dialog", tool: toolname.Dialog,
	args: func(_, v string) args { return args{"accept": true, "text": v} },
}, {
	Key: "dismiss", Label: "Dismiss the dialog",
	says: "Dismiss the dialog", tool: toolname.Dialog, args: func(_, _ string) args { return args{"accept": false} },
}, {
	Key: "back", Label: "Go back",
	says: "Go back", tool: toolname.Back, args: func(_, _ string) args { return args{} },
}, {
	Key: "close-tab", Label: "Close the tab",
	says: "Close the tab", tool: toolname.Tabs, args: func(_, _ string) args { return args{"action": "close"} },
}, {
	Key: "pdf", Label: "Save as PDF", Value: "Path in the workspace",
	says: "Save the page as a PDF %[2]s", tool: toolname.SavePDF,
	args: func(_, v string) args { return args{"path": v} },
}, {
	Key: "save-table", Label: "Save the table", Value: "Path in the workspace",
	says: "Save the page's table %[2]s", tool: toolname.SaveData, args: saving("table"),
}, {
	Key: "save-pages", Label: "Save the table's pages", On: "control", Value: "Path in the workspace",
	says: "Save the table's pages %[2]s, turning them with %[1]s", tool: toolname.SaveData, args: saving("table"),
}, {
	Key: "save-text", Label: "Save the text", Value: "Path in the workspace",
	says: "Save the page's text %[2]s", tool: toolname.SaveData, args: saving("text"),
}, {
	Key: "save-links", Label: "Save the links", Value: "Path in the workspace",
	says: "Save the page's links %[2]s", tool: toolname.SaveData, args: saving("links"),
}, {
	Key: "help", Label: "Ask me for help", Value: "What to do", Needs: true,
	says: "Ask for help: %[2]s", tool: toolname.RequestHelp, args: func(_, v string) args { return args{"reason": v} },
}, {
	Key: "write", Label: "Write a file", On: "file", Value: "Contents",
	says: "Write the file %[1]s", tool: toolname.WriteFile,
	args: func(path, v string) args { return args{"path": path, "contents": v} },
}, {
	Key: "append", Label: "Add to a file", On: "file", Value: "Contents",
	says: "Add “%[2]s” to the file %[1]s", tool: toolname.WriteFile,
	args: func(path, v string) args { return args{"path": path, "contents": v, "append": true} },
}, {
	Key: "give", Label: "Give me a file", Value: "Path in the workspace", Needs: true,
	says: "Give the file %[2]s", tool: toolname.GiveFile, args: func(_, v string) args { return args{"path": v} },
}, {
	Key: "run", Label: "Run a command", Value: "Command", Needs: true,
	says: "Run %[2]s", tool: toolname.RunCommand, args: func(_, v string) args { return args{"command": v} },
}}

// number parses a whole number. Other text is passed on for the tool to refuse.
func number(text string) any {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return text
}

// Verb returns the step's kind, or the zero Verb if it is unknown.
func (s Step) Verb() Verb {
	if at := slices.IndexFunc(Verbs, func(v Verb) bool { return v.Key == s.Do }); at >= 0 {
		return Verbs[at]
	}
	return Verb{}
}

// String describes the step in plain words.
func (s Step) String() string {
	verb := s.Verb()
	control := fmt.Sprintf("the %s “%s”", s.Role, s.Name)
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
