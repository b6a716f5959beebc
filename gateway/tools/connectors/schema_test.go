package connectors

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func accepts(t require.TestingT, schema, value json.RawMessage) bool {
	var parsed jsonschema.Schema
	var instance any
	require.NoError(t, json.Unmarshal(schema, &parsed), "%s", schema)
	require.NoError(t, json.Unmarshal(value, &instance))
	resolved, err := parsed.Resolve(nil)
	require.NoError(t, err, "%s", schema)
	return resolved.Validate(instance) == nil
}

func TestSchemasOfEveryDraftAreChecked(t *testing.T) {
	for name, c := range map[string]struct{ schema, good, bad string }{
		"draft-04": {
			`{"$schema":"http://json-schema.org/draft-04/schema#",` +
				`"properties":{"n":{"minimum":1,"exclusiveMinimum":true,"required":true}}}`,
			`{"n":2}`, `{"n":0}`,
		},
		"draft-07": {
			`{"$schema":"http://json-schema.org/draft-07/schema","properties":{"p":{"$ref":"#/definitions/a~1b"}},` +
				`"definitions":{"a/b":{"type":"array","items":[{"type":"string"}]}}}`,
			`{"p":["a",1]}`, `{"p":1}`,
		},
		"2020-12": {
			`{"properties":{"p":{"prefixItems":[{"type":"string"}],"items":{"type":"number"},"maxItems":2}}}`,
			`{"p":["a",1]}`, `{"p":["a",1,2]}`,
		},
		"a lookahead": {
			`{"properties":{"to":{"type":"string","pattern":"^(?!\\.).+@.+$"}},"additionalProperties":false}`,
			`{"to":"a@b"}`, `{"cc":"a@b"}`,
		},
		"OpenAPI": {
			`{"properties":{"p":{"items":{"type":"string","nullable":true}}},"required":["p"]}`, `{"p":[null]}`, `{}`,
		},
		"recursive": {
			`{"properties":{"child":{"$ref":"#"},"n":{"type":"number"}},` +
				`"anyOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":{"$ref":"#/$defs/a"}}}`,
			`{"child":{"n":1}}`, `{"child":{"n":""}}`,
		},
		"remote": {`{"properties":{"p":{"$ref":"https://example.com/p.json"}},"required":["p"]}`, `{"p":1}`, `{}`},
	} {
		_, checked := schemas(json.RawMessage(c.schema))
		assert.True(t, accepts(t, checked, json.RawMessage(c.good)), name)
		assert.False(t, accepts(t, checked, json.RawMessage(c.bad)), name)
	}
}

func TestWhatAModelIsOfferedIsAPlainObject(t *testing.T) {
	offered, _ := schemas(json.RawMessage(`{"$schema":"x",` +
		`"oneOf":[{"properties":{"a":{"type":"array"}}},{"$ref":"#/$defs/b"}],"$defs":{"b":{"properties":{"b":{}}}}}`))
	assert.JSONEq(t,
		`{"type":"object","properties":{"a":{"type":"array","items":{}},"b":{}},"$defs":{"b":{"properties":{"b":{}}}}}`,
		string(offered))
}

func anyJSON(depth int) *rapid.Generator[any] {
	words := rapid.SampledFrom(strings.Fields(`type properties items required enum const anyOf oneOf allOf $ref pattern minLength minimum
		additionalProperties object array string # #/properties #/items (`))
	leaves := rapid.OneOf(words.AsAny(), rapid.Bool().AsAny(), rapid.Float64Range(-2, 2).AsAny(), rapid.Just[any](nil))
	if depth == 0 {
		return leaves
	}
	inner := anyJSON(depth - 1)
	return rapid.OneOf(rapid.MapOfN(words, inner, 0, 6).AsAny(), rapid.SliceOfN(inner, 0, 3).AsAny(), leaves)
}

func TestAnyJSONGivesSchemasThatCanBeUsed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		offered, checked := schemas(encode(anyJSON(4).Draw(t, "schema")))
		accepts(t, checked, encode(anyJSON(3).Draw(t, "arguments")))
		var top object
		require.NoError(t, json.Unmarshal(offered, &top))
		assert.Equal(t, "object", top["type"])
	})
}

func TestPartsAreWholeAndFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(rapid.StringN(0, 20, -1).Draw(t, "text"), rapid.IntRange(0, 4000).Draw(t, "times"))
		parts := split(text)
		require.True(t, strings.Join(parts, "") == text)
		for _, part := range parts {
			require.LessOrEqual(t, utf8.RuneCount(encode(part)), partSize+2)
		}
	})
}
