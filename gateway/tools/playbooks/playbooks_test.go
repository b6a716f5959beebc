package playbooks

import (
	"encoding/csv"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"openbot/computers/browser"
)

var awkward = rapid.StringOfN(rapid.RuneFrom([]rune("ab é'\"\\$`(){}x;,&|*#?/%+=\n")), 0, 12, -1)

func TestAValueStaysTextInACommand(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := awkward.Draw(t, "x")
		command, err := fillCommand(`v={{x}}; printf '[%s]' {{x}} "a {{x}} b" "$v" "$(printf %s. {{x}})"`,
			map[string]string{"x": x})
		require.NoError(t, err)
		printed, err := exec.Command("bash", "-c", command).CombinedOutput()
		require.NoError(t, err)
		require.Equal(t, "["+x+"][a "+x+" b]["+x+"]["+x+".]", string(printed))
	})
	for _, command := range []string{"{{x}}", "echo '{{x}}'",
		"echo `echo {{x}}`", "echo $(({{x}}))", `echo \{{x}}`, "echo ${{x}}",
		"cat <<E\n{{x}}\nE", "env bash -c {{x}}", "eval {{x}}", "true # {{x}}", "[[ {{x}} -eq 1 ]]"} {
		_, err := fillCommand(command, nil)
		assert.Error(t, err, command)
	}
}

func TestAValueStaysTextInAnAddress(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := awkward.Draw(t, "x")
		address, err := fillAddress("https://shop.test/a/{{x}}?q={{x}}", map[string]string{"x": x})
		require.NoError(t, err)
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		require.Equal(t, []any{"/a/" + x, 2, url.Values{"q": {x}}}, []any{
			parsed.Path, strings.Count(parsed.EscapedPath(), "/"), parsed.Query(),
		})
	})
	for _, address := range []string{"{{x}}", "https://{{x}}/", "https://shop.test{{x}}",
		"https://shop.test:{{x}}/", "https://shop.test/a/{{x}}/b"} {
		_, err := fillAddress(address, map[string]string{"x": ".."})
		assert.Error(t, err, address)
	}
}

func TestSpotsCommandsAndRowsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := awkward.Draw(t, "a")
		b := awkward.Draw(t, "b")
		spot := browser.Spot{Role: "button", Name: a, Row: b, Form: a}
		parsed, _ := browser.ParseSpot(spot.String())
		require.Equal(t, spot, parsed)

		p := Playbook{Slug: "p", Recipe: Recipe{Parameters: []Parameter{{"one", a}, {"two", "-" + b + "-"}}}}
		values, err := assignments(playCommand.FindStringSubmatch(p.Command())[2])
		require.NoError(t, err)
		require.Equal(t, p.values(), values)

		var file strings.Builder
		require.NoError(t, csv.NewWriter(&file).WriteAll([][]string{{"one", "two"}, {a, values["two"]}}))
		rows, err := textRows(file.String(), p.Recipe)
		require.NoError(t, err)
		require.Equal(t, []row{{2, map[string]string{"one": strings.TrimSpace(a), "two": values["two"]}}}, rows)
	})
}

func TestRowsAreReadAsPeopleSaveThem(t *testing.T) {
	recipe := Recipe{Parameters: []Parameter{{Name: "first_name"}, {Name: "qty"}}}
	read := func(file string) ([]row, error) {
		return new(Service).readRows(t.Context(), strings.NewReader(file), recipe)
	}
	for _, file := range []string{
		"first_name,qty\nZoë,007", "\ufeffFirst name;Other;QTY\r\nZoë;1,5;007\r\n;;\r\n",
		"sep=;\nqty;first_name\n007; \"Zoë\"\n",
		"Orders, \"May\"\r\rFirst Name\tQty\rZoë\t007\rFirst Name\tQty\r",
	} {
		rows, err := read(file)
		require.NoError(t, err, file)
		require.Len(t, rows, 1, file)
		assert.Equal(t, map[string]string{"first_name": "Zoë", "qty": "007"}, rows[0].values)
	}
	for file, why := range map[string]string{
		"name,qty\na,1":         "a column for each parameter: first_name, qty",
		"first_name,qty\na,1,5": "Line 2 has more cells", "first_name,qty\na,1\nTotal": "Line 3 has fewer cells",
		"first_name,qty\na,1\nTotal,1": "Line 3 looks like", "first_name,qty\n,kg\na,1": "Line 2 looks like",
		"first_name,qty,Qty\na,1,2": "two columns", "first_name,qty\n\"a,1": "not valid CSV",
		"first_name,qty\n": "no rows", "\x00\x01": "neither text",
		"first_name,qty\n" + strings.Repeat("a,1\n", maxRows+1): "at most 10,000",
	} {
		_, err := read(file)
		assert.ErrorContains(t, err, why)
	}
}

func TestAnEmptyValueCannotWidenAStep(t *testing.T) {
	recipe := Recipe{Steps: []Step{{Do: "click", Spot: browser.Spot{Role: "button", Name: "Delete", Row: "{{who}}"}}}}
	recipe.Parameters = recipe.Used()
	for why, values := range map[string]map[string]string{
		"cannot be empty": {"who": " "}, "Give a value": nil, "no parameter": {"who": "a", "whom": "b"},
	} {
		_, err := recipe.bind(values)
		assert.ErrorContains(t, err, why)
	}
}
