package toolschema_test

import (
	"encoding/json"
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/gateway/coworkers/builtin/toolschema"
)

func TestOlderDraftsAreUpgraded(t *testing.T) {
	for given, want := range map[string]string{
		`null`: `{}`,
		`{"$ref":"#/definitions/a~1b","definitions":{"a/b":{"properties":{"n":{}}}}}`: `{"n":{}}`,
		`{"properties":{"n":{"minimum":0,"exclusiveMinimum":true,"required":true}}}`:  `{"n":{"exclusiveMinimum":0}}`,
		`{"properties":{"items":{"default":{"items":[1]}}}}`:                          `{"items":{"default":{"items":[1]}}}`,
		`{"properties":{"n":{"anyOf":[{"items":[{}],"additionalItems":{"type":"null"}}]}}}`: `{"n":{"anyOf":[
			{"prefixItems":[{}],"items":{"type":"null"}}]}}`,
	} {
		got, err := json.Marshal(toolschema.Parse([]byte(given))["properties"])
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
	}
}

func anySchema(t *rapid.T, depth int) any {
	refs := []any{"#", "#/$defs/a", "#/properties/a", "#/properties/a/anyOf/0", "#/absent", "other.json", 1}
	schema := map[string]any{}
	if depth == 0 {
		return map[string]any{"$ref": rapid.SampledFrom(refs).Draw(t, "ref")}
	}
	keywords := rapid.SampledFrom([]string{"properties", "$defs", "items", "anyOf", "$ref", "type"})
	for _, keyword := range rapid.SliceOfN(keywords, 0, 4).Draw(t, "keywords") {
		switch keyword {
		case "properties", "$defs":
			schema[keyword] = map[string]any{"a": anySchema(t, depth-1), "b": anySchema(t, depth-1)}
		case "items", "anyOf":
			schema[keyword] = []any{anySchema(t, depth-1)}
		case "$ref":
			schema[keyword] = rapid.SampledFrom(refs).Draw(t, "ref")
		case "type":
			schema[keyword] = rapid.SampledFrom([]string{"array", "object"}).Draw(t, "type")
		}
	}
	return schema
}

func TestAnySchemaLosesItsTuplesAndSimplifiesToNoReference(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		raw, err := json.Marshal(anySchema(t, 3))
		require.NoError(t, err)
		schema := toolschema.Parse(raw)
		upgraded, err := json.Marshal(schema)
		require.NoError(t, err)
		assert.NotContains(t, string(upgraded), `"items":[`)

		toolschema.Simplify(schema)
		simple, err := json.Marshal(schema["properties"])
		require.NoError(t, err)
		assert.NotContains(t, string(simple), "$ref")
	})
}
