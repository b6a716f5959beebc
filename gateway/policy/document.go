package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"openbot/gateway/base/fault"
)

// The limits of a policy.
const (
	MaxRules     = 2000
	MaxRuleBytes = 8 << 10
	// MaxBytes bounds a policy's JSON.
	MaxBytes = 20 << 20

	maxName    = 120
	maxMessage = 1000
)

// The modes of a policy. A dry run records refusals by rules and carries the actions out.
const (
	Enforce = "enforce"
	DryRun  = "dry-run"
)

// Lists names a document's lists in the order in which they are consulted.
var Lists = []string{Deny, Allow, Ask}

// Document is a policy as people write it.
type Document struct {
	Mode  string `json:"mode" enum:"enforce,dry-run"`
	Deny  []Rule `json:"deny" required:"false"`
	Allow []Rule `json:"allow" required:"false"`
	Ask   []Rule `json:"ask" required:"false"`
}

// List returns the list of that name, or nil if there is none.
func (d *Document) List(name string) *[]Rule {
	switch name {
	case Deny:
		return &d.Deny
	case Allow:
		return &d.Allow
	case Ask:
		return &d.Ask
	}
	return nil
}

// MarshalJSON writes an empty list as [].
func (d Document) MarshalJSON() ([]byte, error) {
	type plain Document
	for _, name := range Lists {
		if list := d.List(name); *list == nil {
			*list = []Rule{}
		}
	}
	return marshal(plain(d))
}

// Rule is a condition in CEL, with what people are told when it decides.
type Rule struct {
	Name    string `json:"name,omitempty" maxLength:"120"`
	When    string `json:"when"`
	Message string `json:"message,omitempty" maxLength:"1000"`
	// Approver is "admin" in an ask rule that only an administrator may answer.
	Approver string `json:"approver,omitempty" doc:"admin, in an ask rule that only an administrator may answer."`
	// EveryTime forbids standing approvals for an ask rule.
	EveryTime bool `json:"everyTime,omitempty" doc:"In an ask rule, forbids standing approvals."`
}

// Label is how the audit log refers to the rule: by its name, or else its expression.
func (r Rule) Label() string { return cmp.Or(r.Name, r.When) }

// MarshalJSON writes a rule that has only a condition as a string.
func (r Rule) MarshalJSON() ([]byte, error) {
	if r == (Rule{When: r.When}) {
		return marshal(r.When)
	}
	type plain Rule
	return marshal(plain(r))
}

// marshal leaves && and < readable.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// Parse reads a policy's JSON. It refuses unknown and repeated keys, since either would drop rules unseen.
func Parse(data []byte) (Document, error) {
	var doc Document
	data, err := readJSON(data)
	if err == nil {
		err = doc.read(data)
	}
	if err != nil {
		return Document{}, fault.New(fault.Invalid, "The policy cannot be read: %v.", err)
	}
	return doc, nil
}

func (d *Document) read(data []byte) error {
	members, err := readObject(data, "mode", Deny, Allow, Ask)
	if err != nil {
		return err
	}
	if json.Unmarshal(members["mode"], &d.Mode) != nil {
		return fmt.Errorf(`it needs a "mode", %q or %q`, Enforce, DryRun)
	}
	for _, name := range Lists {
		var items []json.RawMessage
		if raw, given := members[name]; given && json.Unmarshal(raw, &items) != nil {
			return fmt.Errorf(`%q must be a list of rules, such as ["true"]`, name)
		}
		list := d.List(name)
		for i, item := range items {
			rule, err := readRule(item)
			if err != nil {
				return fmt.Errorf("%s rule %d: %w", name, i+1, err)
			}
			*list = append(*list, rule)
		}
	}
	return nil
}

func readRule(data json.RawMessage) (rule Rule, err error) {
	if data[0] == '"' {
		return rule, json.Unmarshal(data, &rule.When)
	}
	if data[0] != '{' {
		return rule, errors.New(`a rule is a string, or an object with "name" and "when"`)
	}
	if _, err := readObject(data, "name", "when", "message", "approver", "everyTime"); err != nil {
		return rule, err
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &rule)); ok {
		if wrong.Field == "everyTime" {
			return rule, errors.New(`"everyTime" must be true or false`)
		}
		return rule, fmt.Errorf("%q must be a string", wrong.Field)
	}
	return rule, nil
}

// readJSON returns a file's text as valid JSON in UTF-8, or says where it is not.
func readJSON(file []byte) ([]byte, error) {
	if len(file) > MaxBytes {
		return nil, fmt.Errorf("it is larger than %d MB", MaxBytes>>20)
	}
	data, err := io.ReadAll(transform.NewReader(bytes.NewReader(file), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty")
	}
	if !bytes.Equal(bytes.ToValidUTF8(data, nil), data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	if wrong, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		before := data[:max(wrong.Offset-1, 0)]
		line := bytes.Count(before, []byte("\n")) + 1
		column := len(before) - bytes.LastIndexByte(before, '\n')
		return nil, fmt.Errorf("it is not JSON at line %d, column %d: %w", line, column, wrong)
	}
	return data, nil
}

// readObject splits valid JSON into its members, each of which must be one of the keys and appear once.
func readObject(data []byte, keys ...string) (map[string]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil, fmt.Errorf("it must be an object with the keys %s", strings.Join(keys, ", "))
	}
	members := map[string]json.RawMessage{}
	for decoder.More() {
		token, _ := decoder.Token()
		key := fmt.Sprint(token)
		if !slices.Contains(keys, key) {
			return nil, fmt.Errorf("unknown key %q (%s)", key, suggest(key, keys))
		}
		if _, repeated := members[key]; repeated {
			return nil, fmt.Errorf("the key %q appears twice", key)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		members[key] = value
	}
	return members, nil
}
