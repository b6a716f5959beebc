package agui

import (
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// maxAttempts bounds the search for the failing ones among a document's patches.
const maxAttempts = 200

// document is JSON that an agent replaces and patches. Patches wait until the value is read and
// are then applied together, so that many small ones do not each cost the whole document.
type document struct {
	base    json.RawMessage
	patches []jsonpatch.Patch
	size    int
}

// set replaces the document, and returns by how many bytes it grew.
func (d *document) set(value json.RawMessage) int {
	if len(value) == 0 {
		value = json.RawMessage(`{}`)
	}
	grown := len(value) - d.size
	*d = document{base: storable(value), size: len(value)}
	return grown
}

// patch queues an RFC 6902 patch, and returns its size. One that fails changes nothing.
func (d *document) patch(raw json.RawMessage) int {
	patch, err := jsonpatch.DecodePatch(knownOperations(storable(raw)))
	if err != nil {
		return 0
	}
	d.patches = append(d.patches, patch)
	d.size += len(raw)
	return len(raw)
}

var operations = []string{"add", "remove", "replace", "move", "copy", "test"}

// knownOperations leaves out of a patch the operations that RFC 6902 does not define. AG-UI applies the rest.
func knownOperations(patch json.RawMessage) json.RawMessage {
	var steps []json.RawMessage
	if json.Unmarshal(patch, &steps) != nil {
		return patch
	}
	steps = slices.DeleteFunc(steps, func(step json.RawMessage) bool {
		var named struct{ Op string }
		return json.Unmarshal(step, &named) == nil && named.Op != "" && !slices.Contains(operations, named.Op)
	})
	known, _ := json.Marshal(steps)
	return known
}

func (d *document) value() json.RawMessage {
	if len(d.patches) == 0 {
		return d.base
	}
	if absent(d.base) {
		d.base = json.RawMessage(`{}`)
	}
	attempts := 0
	var apply func([]jsonpatch.Patch)
	apply = func(patches []jsonpatch.Patch) {
		attempts++
		if attempts > maxAttempts {
			return
		}
		if next, ok := applyPatch(d.base, slices.Concat(patches...)); ok {
			d.base = next
		} else if half := len(patches) / 2; half > 0 {
			apply(patches[:half])
			apply(patches[half:])
		}
	}
	apply(d.patches)
	d.patches = nil
	return d.base
}

// applyPatch treats a panic as a failed patch. The library panics on some, such as a test of a list with a null.
func applyPatch(base json.RawMessage, patch jsonpatch.Patch) (_ json.RawMessage, ok bool) {
	defer func() { _ = recover() }()
	next, err := patch.ApplyWithOptions(base, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: MaxEvent})
	return next, err == nil && len(next) <= MaxRun
}
