package policy

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"openbot/gateway/base/fault"
)

// Operator is a way to compare a field, for people who do not know CEL.
type Operator struct {
	Name string
	// Forms are its expressions by type of field, with %[1]s for the field and %[2]s for the value.
	Forms map[string]string
}

// Operators are what the rule builder offers.
var Operators = []Operator{
	{"is", map[string]string{Text: "%s == %s", Number: "%s == %s", Flag: "%s == %s"}},
	{"is not", map[string]string{Text: "%s != %s", Number: "%s != %s"}},
	{"contains", map[string]string{Text: "contains(%s, %s)", Map: "contains(%s, %s)", List: "%[2]s in %[1]s"}},
	{
		"does not contain",
		map[string]string{Text: "!contains(%s, %s)", Map: "!contains(%s, %s)", List: "!(%[2]s in %[1]s)"},
	},
	{"is under", map[string]string{hostType: "%[2]s", hostsType: "%s.exists(h, %s)"}},
	{"is not under", map[string]string{hostType: `(%s != "" && !%s)`}},
	{"matches", map[string]string{Text: "matches(%s, %s)", Map: "matches(%s, %s)"}},
	{"is more than", map[string]string{Number: "%s > %s"}},
	{"is less than", map[string]string{Number: "%s < %s"}},
}

// The fields that hold hosts have tests of their own.
const hostType, hostsType = "page.host", "seen.hosts"

// Suits reports whether the test applies to the field.
func (t Operator) Suits(field Field) bool {
	return t.Forms[field.Name] != "" || t.Forms[field.Type] != ""
}

// Clause is one line of the rule builder.
type Clause struct{ Field, Operator, Value string }

// Build returns the expression that holds when all the clauses do, or else when any does. Clauses with no field
// are skipped. A value that names a thing is one of the field's Choices, or the label of one.
func (n Names) Build(clauses []Clause, all bool) (string, error) {
	var parts []string
	for _, clause := range clauses {
		if clause.Field == "" {
			continue
		}
		part, err := clause.expression(n)
		if err != nil {
			return "", fault.New(fault.Invalid, "%s: %v.", clause.Field, err)
		}
		parts = append(parts, part)
	}
	if parts == nil {
		return "", fault.New(fault.Invalid, "Choose a field for at least one condition.")
	}
	if all {
		return strings.Join(parts, " && "), nil
	}
	return strings.Join(parts, " || "), nil
}

// Exact reports whether the test compares the field, or one of its items, with a whole value.
func (t Operator) Exact(field Field) bool {
	form := t.Forms[field.Type]
	return strings.Contains(form, "= %s") || strings.Contains(form, " in ")
}

func (c Clause) expression(names Names) (string, error) {
	at := slices.IndexFunc(Operators, func(t Operator) bool { return t.Name == c.Operator })
	field := fieldNamed(c.Field)
	if field == nil || at < 0 || !Operators[at].Suits(*field) {
		return "", fmt.Errorf("“%s” does not apply to it", c.Operator)
	}
	forms := Operators[at].Forms
	value := strings.TrimSpace(c.Value)
	if form := forms[field.Name]; form != "" {
		host := field.Name
		if field.Type == List {
			host = "h"
		}
		sites, err := sitesIn(value)
		return fmt.Sprintf(form, field.Name, underAny(host, sites)), err
	}
	if names != nil && field.names != "" && Operators[at].Exact(*field) {
		var err error
		if value, err = choose(value, names.Choices(*field)); err != nil {
			return "", err
		}
	}
	var err error
	switch field.Type {
	case Number:
		var n uint64
		n, err = wholeNumber(value)
		value = fmt.Sprint(n)
	case Flag:
		value = cmp.Or(strings.ToLower(value), "true")
		if value != "true" && value != "false" {
			err = errors.New("the value must be true or false")
		}
	default:
		if value == "" && !strings.HasPrefix(c.Operator, "is") {
			err = errors.New("give a value")
		}
		value = strconv.Quote(value)
	}
	return fmt.Sprintf(forms[field.Type], field.Name, value), err
}

// choose returns the value of the one choice that was written, by its value or by its label.
func choose(written string, choices []Choice) (string, error) {
	values := valuesOf(choices)
	if slices.Contains(values, written) {
		return written, nil
	}
	switch found := matchingChoices(written, choices); {
	case written == "":
		return "", errors.New("choose a value")
	case len(found) == 1:
		return found[0].Value, nil
	case len(found) > 1:
		return "", fmt.Errorf("several are called %q; choose one from the list", written)
	}
	if near := nearest(written, values); near != "" {
		return "", fmt.Errorf("there is no %q; the nearest is %s", clip(written, 60), near)
	}
	return "", fmt.Errorf("there is no %q; choose one from the list", clip(written, 60))
}

func underAny(host string, domains []string) string {
	tests := make([]string, len(domains))
	for i, domain := range domains {
		tests[i] = fmt.Sprintf("under(%s, %q)", host, domain)
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return "(" + strings.Join(tests, " || ") + ")"
}

var thousands = regexp.MustCompile(`^\d{1,3}([, _]\d{3})+$`)

func wholeNumber(written string) (uint64, error) {
	digits := written
	if thousands.MatchString(written) {
		digits = strings.NewReplacer(",", "", " ", "", "_", "").Replace(written)
	}
	n, err := strconv.ParseUint(digits, 10, 63)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number", written)
	}
	return n, nil
}
