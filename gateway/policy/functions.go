package policy

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // rules name zones on machines that have no zone files

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// Function is an entry in the reference of functions.
type Function struct{ Signature, Meaning, Example string }

// Functions is the reference of what rules have beyond standard CEL, and of the most used parts of it.
var Functions = []Function{
	{
		"under(host, domain)",
		"The host, whatever its port, is the domain or below it.",
		`under(page.host, "shop.example")`,
	},
	{
		"contains(text, part)",
		"The text has the part in it, in any letter case.",
		`contains(element.name, "delete")`,
	},
	{
		"matches(text, regex)",
		"The regular expression matches somewhere in the text, in any letter case.",
		`matches(file.name, "^salar(y|ies)")`,
	},
	{
		"count(name, duration)",
		"This coworker's permitted calls of a tool, an intent or submit in the last while. Add @domain for one site.",
		`count("submit@shop.example", "24h") >= 3`,
	},
	{
		"list.exists(x, test)",
		"Some item of the list passes the test.",
		`seen.hosts.exists(h, under(h, "payroll.example"))`,
	},
	{
		"now.getHours(zone)",
		"The hour, 0 to 23, in a time zone. getDayOfWeek gives 0 for Sunday.",
		`now.getHours("Europe/Berlin") >= 18`,
	},
}

// The global contains() and matches() ignore case, unlike CEL's methods of the same names, so macros rename them.
const (
	containsFunction = "@contains"
	matchesFunction  = "@matches"
)

func functionDeclarations() []cel.EnvOption {
	declare := func(name string, a, b, result *cel.Type) cel.EnvOption {
		return cel.Function(name, cel.Overload(name+"_"+b.String(), []*cel.Type{a, b}, result))
	}
	rename := func(from, to string) cel.Macro {
		expand := func(build cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
			return build.NewCall(to, args...), nil
		}
		return cel.GlobalMacro(from, 2, expand)
	}
	return []cel.EnvOption{
		cel.Macros(rename("contains", containsFunction), rename("matches", matchesFunction)),
		cel.Macros(cel.GlobalMacro("has", 1, expandHas)),
		declare(containsFunction, cel.DynType, cel.DynType, cel.BoolType),
		declare(matchesFunction, cel.DynType, cel.DynType, cel.BoolType),
		declare("under", cel.StringType, cel.StringType, cel.BoolType),
		declare("count", cel.StringType, cel.DurationType, cel.IntType),
		declare("count", cel.StringType, cel.StringType, cel.IntType),
	}
}

// expandHas is CEL's has(), and for a field such as mcp.server asks whether it is not empty.
func expandHas(build cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
	if args[0].Kind() != ast.SelectKind {
		return nil, build.NewError(args[0].ID(), "has() takes a field, as in has(args.url).")
	}
	selection := args[0].AsSelect()
	if _, known := fieldIndex[selection.Operand().AsIdent()+"."+selection.FieldName()]; known {
		return build.NewCall(operators.Greater, build.NewCall("size", args[0]), build.NewLiteral(types.IntZero)), nil
	}
	return build.NewPresenceTest(selection.Operand(), selection.FieldName()), nil
}

// binary is the body of a function of two arguments.
type binary func(s *scope, a, b ref.Val) ref.Val

// A function is prepared from its second argument: once if that is a literal, else at each call.
type function func(second ref.Val) (binary, error)

func functionNamed(call ast.CallExpr) function {
	name := call.FunctionName()
	switch {
	case name == containsFunction:
		return containsPart
	case name == matchesFunction:
		return matchesPattern
	case name == "under":
		return underDomain
	case name == "count":
		return countWithin
	case call.IsMemberFunction() && len(call.Args()) == 1 && strings.HasPrefix(name, "get"):
		return func(zone ref.Val) (binary, error) { return timePartIn(name, zone) }
	}
	return nil
}

func containsPart(part ref.Val) (binary, error) {
	lower := strings.ToLower(stringify(part))
	return func(s *scope, text, _ ref.Val) ref.Val {
		return types.Bool(strings.Contains(s.lower(stringify(text)), lower))
	}, nil
}

func matchesPattern(pattern ref.Val) (binary, error) {
	regex, err := compileRegex(stringify(pattern))
	return func(_ *scope, text, _ ref.Val) ref.Val { return types.Bool(regex.MatchString(stringify(text))) }, err
}

func underDomain(value ref.Val) (binary, error) {
	domain, err := Domain(stringify(value))
	return func(s *scope, host, _ ref.Val) ref.Val {
		return types.Bool(under(s.hostname(stringify(host)), domain))
	}, err
}

var wholeDays = regexp.MustCompile(`^(\d{1,4})d$`)

func countWithin(value ref.Val) (binary, error) {
	window, isDuration := value.Value().(time.Duration)
	if days := wholeDays.FindStringSubmatch(stringify(value)); days != nil {
		n, _ := strconv.Atoi(days[1])
		window = time.Duration(n) * 24 * time.Hour
	} else if !isDuration {
		window, _ = time.ParseDuration(stringify(value))
	}
	if window <= 0 {
		return nil, errors.New(`count() needs a length of time such as "30m", "24h" or "7d"`)
	}
	return func(s *scope, name, _ ref.Val) ref.Val { return s.count(stringify(name), window) }, nil
}

// timePartIn is CEL's getHours and its kin, without loading the zone at every call.
func timePartIn(method string, zone ref.Val) (binary, error) {
	name := stringify(zone)
	location, err := time.LoadLocation(name)
	if offset, notOffset := time.Parse("-07:00", name); notOffset == nil {
		_, seconds := offset.Zone()
		location = time.FixedZone(name, seconds)
	} else if err != nil || name == "Local" {
		return nil, fmt.Errorf("%q is not a time zone; use a name such as Europe/Berlin or UTC", name)
	}
	return func(_ *scope, value, _ ref.Val) ref.Val {
		at, ok := value.(types.Timestamp)
		if !ok {
			return types.MaybeNoSuchOverloadErr(value)
		}
		return types.Timestamp{Time: at.In(location)}.Receive(method, "", nil)
	}, nil
}

// stringify gives text as it is, a list as its items between commas, and a map as JSON.
func stringify(value ref.Val) string {
	if text, ok := value.(types.String); ok {
		return string(text)
	}
	switch native := value.Value().(type) {
	case []string:
		return strings.Join(native, ",")
	case map[string]any, []any:
		text, _ := marshal(native)
		return string(bytes.TrimSpace(text))
	case float64:
		return strconv.FormatFloat(native, 'f', -1, 64)
	default:
		if value == types.NullValue {
			return ""
		}
		return fmt.Sprint(native)
	}
}
