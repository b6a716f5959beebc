package components

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"openbot/gateway/base/fault"
)

// MaxDescription is short because a description is sent with every call of a model.
const MaxDescription = 1000

//go:embed starter.json
var starter []byte

// Starter is the example from which a new custom component begins.
func Starter() (d Definition, err error) {
	err = json.Unmarshal(starter, &d)
	return d, err
}

// Normalize trims each field and its line ends, and refuses what cannot be stored.
func (d *Definition) Normalize() error {
	for _, field := range []struct {
		name string
		text *string
		most int
	}{
		{"title", &d.Title, 80}, {"description", &d.Description, MaxDescription},
		{"HTML", &d.HTML, 100_000}, {"CSS", &d.CSS, 100_000}, {"script", &d.JSFunctions, 200_000},
		{"argument schema", &d.ArgumentSchema, 10_000}, {"sample arguments", &d.SampleArguments, 50_000},
	} {
		*field.text = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(*field.text, "\uFEFF"), "\r\n", "\n"))
		if strings.ContainsRune(*field.text, 0) {
			return fault.New(fault.Invalid, "The %s cannot hold a NUL character.", field.name)
		}
		if err := fault.Length(field.name, *field.text, false, field.most); err != nil {
			return err
		}
	}
	return nil
}

// schema returns the argument schema as it is offered to models.
func (d *Definition) schema() (json.RawMessage, error) {
	var schema map[string]any
	if err := json.Unmarshal([]byte(cmp.Or(d.ArgumentSchema, `{"type":"object"}`)), &schema); err != nil {
		return nil, fault.New(fault.Invalid, "The argument schema is not a JSON object: %v.", err)
	}
	if schema["type"] != "object" {
		return nil, fault.New(fault.Invalid, `The argument schema needs "type": "object".`)
	}
	if err := checkPortable(schema); err != nil {
		return nil, fault.New(fault.Invalid, "The argument schema %v.", err)
	}
	if schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}
	return json.Marshal(schema)
}

// checkPortable refuses a schema for which some providers reject the whole request, which would stop every coworker.
func checkPortable(node any) (err error) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			err = cmp.Or(err, checkPortable(child))
		}
	case map[string]any:
		if node["$ref"] != nil || node["$dynamicRef"] != nil {
			return errors.New("cannot use $ref: write the part out")
		}
		if node["type"] == "array" && node["items"] == nil {
			return errors.New(`needs "items" for each array`)
		}
		for _, child := range node {
			err = cmp.Or(err, checkPortable(child))
		}
	}
	return err
}

// Sample returns the sample arguments, once they and the schema are sound and fit each other.
func (d *Definition) Sample() (json.RawMessage, error) {
	encoded, err := d.schema()
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	var checker *jsonschema.Resolved
	if err = json.Unmarshal(encoded, &schema); err == nil {
		checker, err = schema.Resolve(nil)
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "The argument schema cannot be used: %.300v.", err)
	}
	sample := json.RawMessage(cmp.Or(d.SampleArguments, "{}"))
	var args map[string]any
	if err := json.Unmarshal(sample, &args); err != nil {
		return nil, fault.New(fault.Invalid, "The sample arguments are not a JSON object: %v.", err)
	}
	if err := checker.Validate(args); err != nil {
		return nil, fault.New(fault.Invalid,
			"The sample arguments do not fit the schema: %.300s.", strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return sample, nil
}

// checkPublishable returns what keeps a custom component from being published. A draft may be unfinished.
func (d *Definition) checkPublishable() error {
	_, err := d.Sample()
	if d.HTML == "" && d.JSFunctions == "" {
		err = fault.New(fault.Invalid, "Write some HTML or a script, or there is nothing to show.")
	}
	return cmp.Or(fault.Length("title", d.Title, true, 80),
		fault.Length("description", d.Description, true, MaxDescription), err)
}

// Calls returns the data functions that the component's code names. Each is still subject to its grant.
func (d *Definition) Calls() (names []string) {
	for _, function := range Functions {
		if strings.Contains(d.JSFunctions, function.Name) || strings.Contains(d.HTML, function.Name) {
			names = append(names, function.Name)
		}
	}
	return names
}
