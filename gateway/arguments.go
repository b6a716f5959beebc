package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

const maxArgs = 8 << 20

// parse checks arguments against the schema.
func (t *Tool) parse(raw json.RawMessage) (map[string]any, error) {
	if len(raw) > maxArgs {
		return nil, Stopf(Invalid, "The arguments are over the limit of %d MiB.", maxArgs>>20)
	}
	var args map[string]any
	if len(bytes.TrimSpace(raw)) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		err := decoder.Decode(&args)
		if err == nil && len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0 {
			err = errors.New("something follows it")
		}
		if err != nil {
			return nil, Stopf(Invalid, "The arguments of %s must be one JSON object: %v", t.Name, err)
		}
	}
	if args == nil {
		args = map[string]any{}
	}
	if _, err := exactNumbers(args); err != nil {
		return nil, Stopf(Invalid, "A number in the arguments is too large to pass on exactly. Give it as a string.")
	}
	// Models write null for a field that they leave out. To a connector, null or "" may also mean "clear this",
	// so there they are passed on, and the connector has the last word on one in an optional field.
	checked := args
	if t.Connector {
		checked = maps.Clone(args)
		maps.DeleteFunc(checked, func(name string, value any) bool {
			return (value == nil || value == "") && !slices.Contains(t.checker.Schema().Required, name)
		})
	} else {
		maps.DeleteFunc(args, func(_ string, value any) bool { return value == nil })
	}
	if err := t.checker.Validate(checked); err != nil {
		return nil, Stopf(Invalid, "The arguments do not fit %s: %.300s", t.Name, strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return args, nil
}

// exactNumbers turns each json.Number into a float64, or into an int64 where that would round it, as it would a long id.
func exactNumbers(value any) (_ any, err error) {
	switch value := value.(type) {
	case json.Number:
		number, err := value.Float64()
		if math.Abs(number) >= 1<<53 && !strings.ContainsAny(string(value), ".eE") {
			return value.Int64()
		}
		return number, err
	case map[string]any:
		for name := range value {
			if value[name], err = exactNumbers(value[name]); err != nil {
				break
			}
		}
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			value[i], err = exactNumbers(value[i])
		}
	}
	return value, err
}

// texts returns every string and number in a JSON value and, with names, the names in its objects.
func texts(value any, names bool) (found []string) {
	var walk func(any)
	walk = func(value any) {
		switch value := value.(type) {
		case string:
			found = append(found, value)
		case float64:
			found = append(found, strconv.FormatFloat(value, 'f', -1, 64))
		case int64:
			found = append(found, strconv.FormatInt(value, 10))
		case map[string]any:
			for name, member := range value {
				if walk(member); names {
					found = append(found, name)
				}
			}
		case []any:
			for _, item := range value {
				walk(item)
			}
		}
	}
	walk(value)
	return found
}
