package calls

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"openbot/gateway/base/toolname"
)

const maxArgs = 8 << 20

// Args are a call's arguments, checked against its tool's schema.
type Args struct {
	Values map[string]any
	masked bool // they held a mask
	ofPart bool // they are taken from a larger call's, and masked is about all of those
}

// Parse reads and checks a request's arguments. Models write null for a field that they leave out, so such a
// field is dropped. With keepEmpty it is passed on, since to a connector null or "" may mean "clear this".
func (c Checker) Parse(request Request, keepEmpty bool) (Args, error) {
	if len(request.Args) > maxArgs {
		return Args{}, Stopf(Invalid, "The arguments are over the limit of %d MiB.", maxArgs>>20)
	}
	values, err := decodeObject(request.Args)
	if err != nil {
		return Args{}, Stopf(Invalid, "The arguments of %s must be one JSON object: %v", request.Tool, err)
	}
	if _, err := exactNumbers(values); err != nil {
		return Args{}, Stopf(Invalid, "A number in the arguments is too large to pass on exactly. Give it as a string.")
	}
	checked := values
	if keepEmpty {
		checked = maps.Clone(values)
		maps.DeleteFunc(checked, func(name string, value any) bool {
			return (value == nil || value == "") && !slices.Contains(c.schema.Schema().Required, name)
		})
	} else {
		maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
	}
	if err := c.validate(request.Tool, checked); err != nil {
		return Args{}, err
	}
	args := Args{Values: values, masked: holdsMask(values)}
	putLiteralMasks(values)
	return args, nil
}

func (c Checker) validate(tool toolname.Name, values map[string]any) error {
	if err := c.schema.Validate(values); err != nil {
		problem := strings.TrimPrefix(err.Error(), "validating root: ")
		return Stopf(Invalid, "The arguments do not fit %s: %.300s. Nothing was done. %s", tool, problem, c.usage())
	}
	return nil
}

// usage names the arguments that a tool takes, since a small model does not look back at its schema.
func (c Checker) usage() string {
	schema := c.schema.Schema()
	names := slices.Clone(schema.Required)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(schema.Required, name) {
			names = append(names, name+" (optional)")
		}
	}
	if len(names) == 0 {
		return "Call it again with no arguments."
	}
	return fmt.Sprintf("Call it again with: %.500s.", strings.Join(names, ", "))
}

func decodeObject(raw json.RawMessage) (map[string]any, error) {
	var values map[string]any
	if len(bytes.TrimSpace(raw)) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		if err := decoder.Decode(&values); err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0 {
			return nil, errors.New("something follows it")
		}
	}
	if values == nil {
		values = map[string]any{}
	}
	return values, nil
}

// JSON encodes the arguments as they were judged.
func (a Args) JSON() json.RawMessage { return must(json.Marshal(a.Values)) }

// Decode fills a tool's struct from the arguments as they were judged, not from a second reading of the caller's bytes.
func (a Args) Decode(tool toolname.Name, into any) error {
	if err := json.Unmarshal(a.JSON(), into); err != nil {
		return Stopf(Invalid, "The arguments do not fit %s: %v", tool, err)
	}
	return nil
}

// exactNumbers turns each json.Number into a float64, or into an int64 where that would round it, as it would a long
// id.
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
				return nil, err
			}
		}
	case []any:
		for i := range value {
			if value[i], err = exactNumbers(value[i]); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

// Texts returns every string and number in the arguments, and the names in their objects.
func (a Args) Texts() []string { return appendTexts(nil, a.Values, true) }

// ValueTexts is Texts without the names.
func (a Args) ValueTexts() []string { return appendTexts(nil, a.Values, false) }

func appendTexts(texts []string, value any, names bool) []string {
	switch value := value.(type) {
	case string:
		return append(texts, value)
	case float64:
		return append(texts, strconv.FormatFloat(value, 'f', -1, 64))
	case int64:
		return append(texts, strconv.FormatInt(value, 10))
	case map[string]any:
		for name, member := range value {
			texts = appendTexts(texts, member, names)
			if names {
				texts = append(texts, name)
			}
		}
	case []any:
		for _, item := range value {
			texts = appendTexts(texts, item, names)
		}
	}
	return texts
}
